// Package actionast gives actionlint's rules a workflow that specc has already
// parsed. actionlint's own parser takes only text, and to write and read that
// again would cost more than all the rest of lint.
//
// The workflow has passed the schema, so a value of the wrong shape is passed
// over. Each scalar gets a line of its own, by which a finding leads back to it.
package actionast

import (
	"fmt"
	"iter"
	"sort"
	"strings"

	"github.com/rhysd/actionlint"

	"example.com/specc/internal/syntax/tree"
)

// Workflow is actionlint's syntax tree, with the way back to specc's.
type Workflow struct {
	Syntax *actionlint.Workflow
	// Faults are what actionlint's parser finds and the schema does not.
	Faults []*actionlint.Error

	scalars []*scalar // by line
	line    int
	job     string
}

type scalar struct {
	actionlint.String
	pos   actionlint.Pos
	node  *tree.Node
	job   string
	value *string // the text that the rules read
}

// Build converts a workflow.
func Build(root *tree.Node) *Workflow {
	w := &Workflow{line: 1}
	w.Syntax = &actionlint.Workflow{
		Name: w.text(root.Get("name")), RunName: w.text(root.Get("run-name")), On: w.events(root.Get("on")),
		Env: w.env(root.Get("env")), Defaults: w.defaults(root.Get("defaults")), Concurrency: w.concurrency(root.Get("concurrency")),
	}
	w.Syntax.Jobs = byName(w, root.Get("jobs"), "jobs", w.convertJob)
	regroupMatrices(w.Syntax)
	return w
}

// Locate finds the scalar that a finding is about, the offset in its text, and the id of its job, if any.
func (w *Workflow) Locate(finding *actionlint.Error) (node *tree.Node, offset int, job string) {
	s, offset := w.locate(finding)
	return s.node, offset, s.job
}

func (w *Workflow) locate(finding *actionlint.Error) (s *scalar, offset int) {
	after := sort.Search(len(w.scalars), func(i int) bool { return w.scalars[i].pos.Line > finding.Line })
	s = w.scalars[max(after-1, 0)]
	return s, min(max(finding.Column-1, 0), len(s.node.Text))
}

// Hide makes text of the expressions up to a finding's, so that the rules go on
// to those that follow in its scalar. It reports whether they will see a change.
func (w *Workflow) Hide(finding *actionlint.Error) bool {
	const opening = "${{"
	s, offset := w.locate(finding)
	before, after := (*s.value)[:offset], (*s.value)[offset:]
	if !strings.Contains(before, opening) || !strings.Contains(after, opening) {
		return false
	}
	*s.value = strings.ReplaceAll(before, opening, "_{{") + after
	return true
}

func (w *Workflow) add(n *tree.Node) *scalar {
	s := &scalar{String: actionlint.String{Value: n.Text}, pos: actionlint.Pos{Line: w.line, Col: 1}, node: n, job: w.job}
	s.Pos, s.value = &s.pos, &s.Value
	w.scalars, w.line = append(w.scalars, s), w.line+1+strings.Count(n.Text, "\n")
	return s
}

func (w *Workflow) faultf(at *tree.Node, format string, args ...any) {
	w.Faults = append(w.Faults, &actionlint.Error{Message: fmt.Sprintf(format, args...), Line: w.add(at).pos.Line, Column: 1, Kind: "syntax-check"})
}

// text is nil for an absent key.
func (w *Workflow) text(n *tree.Node) *actionlint.String {
	if n == nil {
		return nil
	}
	return &w.add(n).String
}

func (w *Workflow) texts(n *tree.Node) (list []*actionlint.String) {
	for _, item := range n.Each() {
		list = append(list, w.text(item))
	}
	return list
}

func isExpression(n *tree.Node) bool {
	return (&actionlint.String{Value: n.Str()}).IsExpressionAssigned()
}

// expression is for text that stands in the place of another kind of value.
func (w *Workflow) expression(n *tree.Node, instead string) *actionlint.String {
	if _, isText := n.Value().(string); !isText || !n.IsScalar() {
		return nil
	}
	if !isExpression(n) {
		w.faultf(n, "expecting a single ${{...}} expression or %s, but found other text", instead)
		return nil
	}
	return w.text(n)
}

func (w *Workflow) boolean(n *tree.Node) *actionlint.Bool {
	if n == nil {
		return nil
	}
	value, _ := n.Bool()
	return &actionlint.Bool{Value: value, Expression: w.expression(n, "true or false")}
}

// positive is the expression that stands for a number, if one does.
func (w *Workflow) positive(holder *tree.Node, key string) *actionlint.String {
	n := holder.Get(key)
	if n == nil {
		return nil
	}
	if number, isNumber := n.Value().(float64); isNumber && number <= 0 {
		w.faultf(n, "value at %q must be greater than zero: %v", key, number)
	}
	return w.expression(n, "a number")
}

// names yields the pairs of a mapping whose keys are the same in any case, each under its key in lower case.
func (w *Workflow) names(n *tree.Node, section string) iter.Seq2[string, tree.Pair] {
	return func(yield func(string, tree.Pair) bool) {
		seen := map[string]bool{}
		for _, pair := range n.Entries() {
			name := strings.ToLower(pair.Key.Text)
			if seen[name] {
				w.faultf(pair.Key, "key %q is duplicated in %q section. note that this key is case insensitive", pair.Key.Text, section)
				continue
			}
			seen[name] = true
			if !yield(name, pair) {
				return
			}
		}
	}
}

// byName converts the pairs of such a mapping. It is nil for an absent key.
func byName[T any](w *Workflow, n *tree.Node, section string, convert func(key, value *tree.Node) T) map[string]T {
	if n == nil {
		return nil
	}
	converted := make(map[string]T, len(n.Pairs))
	for name, pair := range w.names(n, section) {
		converted[name] = convert(pair.Key, pair.Value)
	}
	return converted
}
