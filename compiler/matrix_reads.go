package compiler

import (
	"maps"
	"slices"
	"strings"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/expression"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
)

// readKeys is the keys of the matrix that some expressions read.
type readKeys struct {
	keys map[string]bool // in lower case
	// all says that one takes the whole context, computes its key or cannot be parsed.
	all bool
}

func (r *readKeys) has(key string) bool { return r.all || r.keys[strings.ToLower(key)] }

func (r *readKeys) add(node *expr.Node) {
	if node == nil {
		r.all = true
		return
	}
	if path, ok := expression.Path(node, "matrix"); ok {
		if r.all = r.all || len(path) == 0; len(path) > 0 {
			r.keys[strings.ToLower(path[0])] = true
		}
		return
	}
	for _, arg := range node.Args {
		r.add(arg)
	}
}

// matrixReads sorts what a job reads of its matrix.
type matrixReads struct {
	*compiler
	// used can change what a cell does. What is only shown, in the name of the job or of a step, cannot.
	used, shown readKeys
	switches    []matrixSwitch
}

func newMatrixReads(c *compiler) *matrixReads {
	m := &matrixReads{compiler: c, used: readKeys{keys: map[string]bool{}}, shown: readKeys{keys: map[string]bool{}}}
	for _, axis := range typedAxes {
		m.used.keys[axis] = true
	}
	return m
}

// matrixReads reads the job, and the toolchains and targets that its rows use.
func (j *jobCompiler) matrixReads(rows []*row) *matrixReads {
	m := newMatrixReads(j.compiler)
	m.holder(j.node.Without("matrix"))
	seen := map[*tree.Node]bool{}
	for _, r := range rows {
		for _, layer := range slices.Concat(r.traits.target.layers, r.traits.toolchain.layers) {
			if !seen[layer] {
				seen[layer] = true
				m.holder(layer)
			}
		}
	}
	return m
}

// mendSpelling takes a near miss for the key that it means. The miss has a diagnostic of its own.
func (m *matrixReads) mendSpelling(names []string) {
	missing := maps.Clone(m.used.keys)
	for _, name := range slices.Concat(names, typedAxes) {
		delete(missing, strings.ToLower(name))
	}
	for key := range missing {
		// Any two short words are near each other.
		if meant, near := diag.Nearest(key, names); near && len(key) > 2 {
			m.used.keys[strings.ToLower(meant)] = true
		}
	}
}

// holder reads a job, a definition or a step.
func (m *matrixReads) holder(node *tree.Node) {
	if !node.IsMap() {
		m.expressions(node, &m.used)
	}
	for _, pair := range node.Entries() {
		switch key := pair.Key.Text; {
		case key == "name":
			m.expressions(pair.Value, &m.shown)
		case key == "if" && pair.Value.Str() != "":
			condition := m.parse(expr.Condition(pair.Value.Text))
			m.used.add(condition)
			m.switches = append(m.switches, switchesIn(pair.Value, condition, true)...)
		case key == "steps", key == "setup", key == "parallel", key == "snapshot":
			for _, step := range pair.Value.Each() {
				m.holder(step)
			}
		default:
			m.expressions(pair.Value, &m.used)
		}
	}
}

// expressions reads keys too, which may hold expressions in GitHub's mappings.
func (m *matrixReads) expressions(node *tree.Node, into *readKeys) {
	for scalar := range node.Scalars() {
		eachExpression(scalar, func(at *tree.Node, source string) {
			into.add(m.parse(source))
			m.switches = append(m.switches, switchesIn(at, m.parse(source), false)...)
		})
	}
}
