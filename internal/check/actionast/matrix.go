package actionast

import (
	"strings"
	"sync"

	"github.com/rhysd/actionlint"

	"example.com/specc/internal/syntax/tree"
)

func (w *Workflow) strategy(n *tree.Node) *actionlint.Strategy {
	if n == nil {
		return nil
	}
	return &actionlint.Strategy{Matrix: w.matrix(n.Get("matrix")), FailFast: w.boolean(n.Get("fail-fast")), MaxParallel: &actionlint.Int{Expression: w.positive(n, "max-parallel")}}
}

func (w *Workflow) matrix(n *tree.Node) *actionlint.Matrix {
	if n == nil {
		return nil
	}
	matrix := &actionlint.Matrix{Expression: w.expression(n, "a matrix"), Rows: map[string]*actionlint.MatrixRow{}}
	for name, pair := range w.names(n, "matrix") {
		switch name {
		case "include":
			matrix.Include = w.combinations(name, pair.Value)
		case "exclude":
			matrix.Exclude = w.combinations(name, pair.Value)
		default:
			matrix.Rows[name] = &actionlint.MatrixRow{Name: w.text(pair.Key), Expression: w.expression(pair.Value, "a list of values"), Values: w.values(pair.Value.Items)}
		}
	}
	return matrix
}

func (w *Workflow) combinations(section string, n *tree.Node) *actionlint.MatrixCombinations {
	all := &actionlint.MatrixCombinations{Expression: w.expression(n, "a list of combinations")}
	for _, entry := range n.Items {
		assigns := byName(w, entry, section, func(_, n *tree.Node) *actionlint.MatrixAssign { return &actionlint.MatrixAssign{Value: w.value(n)} })
		all.Combinations = append(all.Combinations, &actionlint.MatrixCombination{Expression: w.expression(entry, "a combination"), Assigns: assigns})
	}
	return all
}

func (w *Workflow) values(items []*tree.Node) (values []actionlint.RawYAMLValue) {
	for _, item := range items {
		values = append(values, w.value(item))
	}
	return values
}

func (w *Workflow) value(n *tree.Node) actionlint.RawYAMLValue {
	switch {
	case n.IsList():
		return &actionlint.RawYAMLArray{Elems: w.values(n.Items)}
	case n.IsMap():
		return &actionlint.RawYAMLObject{Props: byName(w, n, "matrix", func(_, n *tree.Node) actionlint.RawYAMLValue { return w.value(n) })}
	case !strings.Contains(n.Text, "${{"):
		literal := *anyValue() // no finding can be about it, so any place will do
		literal.Value = n.Text
		return &literal
	}
	s, computed := w.add(n), parsedValue()
	computed.Value, *computed.Pos(), s.value = n.Text, s.pos, &computed.Value
	return computed
}

var anyValue = sync.OnceValue(parsedValue)

// parsedValue makes a scalar of a matrix. The rules need its place, which only actionlint's parser can give one.
func parsedValue() *actionlint.RawYAMLString {
	workflow, _ := actionlint.Parse([]byte("jobs: {a: {strategy: {matrix: {a: [a]}}}}"))
	return workflow.Jobs["a"].Strategy.Matrix.Rows["a"].Values[0].(*actionlint.RawYAMLString)
}
