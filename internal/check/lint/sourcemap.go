package lint

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/rhysd/actionlint"
	"gopkg.in/yaml.v3"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/spec"
)

// sourceMap leads from a place in the emitted text to the node that was written there.
type sourceMap struct {
	spec    *spec.Spec
	entries []entry // in the order of the text
	text    []byte  // with the expressions that hide has dealt with made literal
	hidden  map[*yaml.Node]int
}

type entry struct {
	written *yaml.Node
	node    *tree.Node
	near    diag.Pos // the nearest of the user's places above the node
	job     spec.Job
}

// origin is what a finding is about.
type origin struct {
	pos  diag.Pos
	text string // the scalar that holds an expression
	word string // the name or path at pos
	job  spec.Job
	ours bool // specc wrote it
}

func newSourceMap(s *spec.Spec, emitted *tree.Node, text []byte) *sourceMap {
	m := &sourceMap{spec: s, text: slices.Clone(text), hidden: map[*yaml.Node]int{}}
	top := entry{written: &yaml.Node{}, node: tree.NewMap(), near: diag.Pos{File: s.Path, Line: 1, Column: 1}}
	m.entries = append(m.entries, top)
	var document yaml.Node
	if yaml.Unmarshal(text, &document) == nil && len(document.Content) == 1 {
		jobs := map[string]spec.Job{}
		for _, job := range s.Jobs {
			jobs[job.ID.Text] = job
		}
		m.add(document.Content[0], emitted, top, emitted.Get("jobs"), jobs)
	}
	return m
}

// add walks the text and the tree side by side. Section is the tree's `jobs`.
func (m *sourceMap) add(written *yaml.Node, node *tree.Node, parent entry, section *tree.Node, jobs map[string]spec.Job) {
	if node == nil || len(written.Content) != len(node.Items)+2*len(node.Pairs) {
		return
	}
	e := entry{written: written, node: node, near: cmp.Or(node.Pos, parent.near), job: parent.job}
	m.entries = append(m.entries, e)
	for i, item := range node.Items {
		m.add(written.Content[i], item, e, section, jobs)
	}
	for i, pair := range node.Pairs {
		inner := e
		if inner.near = cmp.Or(pair.Key.Pos, e.near); node == section {
			inner.job = jobs[pair.Key.Text]
		}
		m.add(written.Content[2*i], pair.Key, inner, section, jobs)
		m.add(written.Content[2*i+1], pair.Value, inner, section, jobs)
	}
}

// locate finds the node that a finding is about, and for an expression the offset in its text.
func (m *sourceMap) locate(finding *actionlint.Error) (e entry, offset int) {
	i := sort.Search(len(m.entries), func(i int) bool {
		at := m.entries[i].written
		return cmp.Or(cmp.Compare(at.Line, finding.Line), cmp.Compare(at.Column, finding.Column)) > 0
	})
	e = m.entries[max(i-1, 0)]
	offset = finding.Column - e.written.Column
	if e.written.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		offset--
	}
	return e, min(max(offset, 0), len(e.node.Text))
}

// hide spoils the opening of each expression up to a finding's, where more
// follow in its scalar. It reports whether it changed the text.
func (m *sourceMap) hide(findings []*actionlint.Error) (changed bool) {
	const opening = "${{"
	lines, starts := bytes.SplitAfter(m.text, []byte("\n")), map[int][]int{}
	for _, finding := range findings {
		e, offset := m.locate(finding)
		seen := strings.Count(e.node.Text[:offset], opening)
		if seen >= strings.Count(e.node.Text, opening) {
			continue
		}
		number := e.written.Line - 1
		if starts[number] == nil {
			starts[number] = tree.CharacterStarts(string(lines[number]))
		}
		rest := lines[number][starts[number][e.written.Column-1]:]
		for m.hidden[e.written] < seen {
			if i := bytes.Index(rest, []byte(opening)); i >= 0 {
				rest[i], changed = '_', true
				m.hidden[e.written]++
			} else {
				number++
				rest = lines[number]
			}
		}
	}
	return changed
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
