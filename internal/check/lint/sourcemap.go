package lint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rhysd/actionlint"

	"example.com/specc/internal/check/actionast"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/spec"
)

// sourceMap leads from a finding in the emitted workflow to the place in the spec.
type sourceMap struct {
	spec    *spec.Spec
	emitted *tree.Node
	syntax  *actionast.Workflow
}

// origin is what a finding is about.
type origin struct {
	pos  diag.Pos
	text string // the scalar that holds an expression
	word string // the name or path at pos
	job  spec.Job
	ours bool // specc wrote it
}

// entry is a scalar of the emitted workflow.
type entry struct {
	node *tree.Node
	near diag.Pos // its place, or the nearest of the user's above it
	job  spec.Job
}

func (m *sourceMap) locate(finding *actionlint.Error) (e entry, offset int) {
	var id string
	e.node, offset, id = m.syntax.Locate(finding)
	if i := slices.IndexFunc(m.spec.Jobs, func(job spec.Job) bool { return job.ID.Text == id }); i >= 0 {
		e.job = m.spec.Jobs[i]
	}
	if e.near = e.node.Pos; e.near == (diag.Pos{}) {
		job := m.emitted.Get("jobs").Entry(id)
		near, _ := placeAbove(e.node, cmp.Or(job.Value, m.emitted))
		e.near = cmp.Or(near, cmp.Or(job.Key, m.emitted).Pos, diag.Pos{File: m.spec.Path, Line: 1, Column: 1})
	}
	return e, offset
}

// placeAbove looks for a node below another, and gives the last of the user's places on the way.
func placeAbove(wanted, n *tree.Node) (place diag.Pos, found bool) {
	for _, item := range n.Items {
		if place, found = placeAbove(wanted, item); found {
			return cmp.Or(place, n.Pos), true
		}
	}
	for _, pair := range n.Pairs {
		if place, found = placeAbove(wanted, pair.Value); found || pair.Key == wanted {
			return cmp.Or(place, pair.Key.Pos, n.Pos), true
		}
	}
	return diag.Pos{}, n == wanted
}

func (m *sourceMap) find(finding *actionlint.Error) origin {
	e, offset := m.locate(finding)
	if finding.Kind != "expression" {
		return origin{pos: e.near, job: e.job, ours: e.node.Pos == diag.Pos{}}
	}
	word := wordAt(e.node.Text, offset, finding.Message)
	found := origin{pos: e.near, text: e.node.Text, word: word, job: e.job}
	// The compiler moves and rewrites expressions, so the spec's own node is looked for.
	original := m.original(e, word)
	// A script may stand below the comments that show its settings.
	inner := offset - (len(e.node.Text) - len(original.Str()))
	switch {
	case original == nil:
		found.ours = e.node.Pos == diag.Pos{}
	case inner >= 0 && strings.HasSuffix(e.node.Text, original.Str()) && strings.HasPrefix(original.Text[inner:], word):
		found.pos = original.At(inner, inner+len(word))
	default:
		found.pos = original.Find(word)
	}
	return found
}

// original finds the scalar of the spec that an emitted one came from.
func (m *sourceMap) original(e entry, word string) *tree.Node {
	if e.node.Pos != (diag.Pos{}) && e.job.Node != nil && !e.job.Managed {
		return e.node
	}
	var first *tree.Node
	for scalar := range cmp.Or(e.job.Node, m.spec.Root).Scalars() {
		if scalar.Pos == e.node.Pos && scalar.Text != "" {
			return scalar
		}
		if first == nil && word != "" && strings.Contains(scalar.Text, word) && strings.Contains(e.node.Text, strings.Trim(scalar.Text, "${} ")) {
			first = scalar
		}
	}
	if first == nil && strings.Contains(word, ".") {
		return e.job.Node.Search(word)
	}
	return first
}

// wordAt is the name or path that starts at an offset. Where an expression
// spans lines actionlint's offset is wrong, and the name in its message serves.
func wordAt(text string, offset int, message string) string {
	inName := func(r rune) bool {
		return r == '.' || r == '_' || r == '-' || r == '*' || r >= '0' && r <= '9' || r|0x20 >= 'a' && r|0x20 <= 'z'
	}
	rest := text[offset:]
	word := rest[:len(rest)-len(strings.TrimLeftFunc(rest, inName))]
	names := quotedIn(message)
	holdsName := func(word string) bool { return strings.Contains(strings.ToLower(word), strings.ToLower(names[0])) }
	if len(names) == 0 || holdsName(word) || !strings.Contains(text, "\n") {
		return word
	}
	words := strings.FieldsFunc(text[max(strings.Index(text, "${{"), 0):], func(r rune) bool { return !inName(r) })
	if i := slices.IndexFunc(words, holdsName); i >= 0 {
		return words[i]
	}
	return word
}
