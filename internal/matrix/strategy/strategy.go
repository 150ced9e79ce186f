// Package strategy expands a plain job's `strategy.matrix` as GitHub does.
package strategy

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"example.com/specc/internal/matrix"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
)

// These are far past any matrix that GitHub accepts.
const (
	maxRows   = 4096
	maxValues = 256 * maxRows
)

// asGitHub compares scalars as the text that they become, whatever its case.
var asGitHub = matrix.Comparison{Scalar: func(_ string, scalar *tree.Node) string { return fold(scalar.Seen()) }}

// fold gives the same text for all that strings.EqualFold takes for equal.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		least := r
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			least = min(least, other)
		}
		if least <= unicode.MaxASCII {
			return unicode.ToLower(least) // most text then needs no copy
		}
		return least
	}, text)
}

// Row is one job of a matrix.
type Row struct {
	*tree.Node
	// folded indexes the mappings that Fill has looked into.
	folded map[*tree.Node]map[string]*tree.Node
}

// Rows lists a matrix's combinations. They are not known when an expression
// computes the matrix, one of its axes or one of its rows.
func Rows(node *tree.Node) (rows []*Row, known bool) {
	include, exclude := node.Get("include").Each(), node.Get("exclude").Each()
	if !node.IsMap() || len(include)+len(exclude) > maxRows || slices.ContainsFunc(slices.Concat(include, exclude), (*tree.Node).IsScalar) {
		return nil, false
	}
	axes, known := axesOf(node)
	if !known {
		return nil, false
	}
	exclude = slices.DeleteFunc(slices.Clone(exclude), func(entry *tree.Node) bool { return !entry.IsMap() })
	m := matrix.New(axes, include, exclude, asGitHub)
	choices, _ := m.Product(nil, maxRows) // axesOf has bounded it
	expanded, known := m.Rows(choices, maxValues)
	folded := map[*tree.Node]map[string]*tree.Node{}
	for _, row := range expanded {
		rows = append(rows, &Row{cmp.Or(row.Entry, row.Values), folded})
	}
	return rows, known
}

func axesOf(node *tree.Node) (axes []matrix.Axis, known bool) {
	product := 1
	for i, pair := range node.Without("include", "exclude").Pairs {
		if product *= len(pair.Value.Items); !pair.Value.IsList() || product*(i+1) > 16*maxRows {
			return nil, false
		}
		axes = append(axes, matrix.Axis{Key: pair.Key, Values: pair.Value.Items})
	}
	return axes, product <= maxRows
}

// Fill puts a row's values in the place of each ${{ matrix.KEY }}. What other
// returns takes the place of any other expression.
func Fill(text string, row *Row, other func(source string) string) string {
	var filled strings.Builder
	for _, part := range expr.Split(text) {
		key, ofMatrix := strings.CutPrefix(part.Text, "matrix.")
		switch {
		case !part.Expression:
			filled.WriteString(part.Text)
		case ofMatrix && row != nil && !strings.ContainsAny(key, " []()|&=!<>*"):
			filled.WriteString(Fill(row.LookUp(key).Seen(), nil, other))
		default:
			filled.WriteString(other(part.Text))
		}
	}
	return filled.String()
}

// LookUp follows a dotted path whatever its case, as expressions do.
func (r *Row) LookUp(path string) *tree.Node {
	n := r.Node
	for key := range strings.SplitSeq(path, ".") {
		if r.folded[n] == nil {
			r.folded[n] = map[string]*tree.Node{}
			for _, pair := range slices.Backward(n.Entries()) {
				r.folded[n][fold(pair.Key.Text)] = pair.Value
			}
		}
		n = r.folded[n][fold(key)]
	}
	return n
}
