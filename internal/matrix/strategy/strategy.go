// Package strategy expands a plain job's `strategy.matrix` as GitHub does.
package strategy

import (
	"slices"
	"strings"

	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
)

// maxRows is past any matrix that GitHub accepts.
const maxRows = 4096

// Rows lists a matrix's combinations. They are not known when an expression
// computes the matrix, one of its axes or one of its rows.
func Rows(matrix *tree.Node) (rows []*tree.Node, known bool) {
	axes := matrix.Without("include", "exclude")
	include, exclude := matrix.Get("include").Each(), matrix.Get("exclude").Each()
	if !matrix.IsMap() || len(include)+len(exclude) > maxRows || slices.ContainsFunc(slices.Concat(include, exclude), (*tree.Node).IsScalar) {
		return nil, false
	}
	if rows, known = product(axes); !known {
		return nil, false
	}
	rows = slices.DeleteFunc(rows, func(row *tree.Node) bool {
		return slices.ContainsFunc(exclude, func(entry *tree.Node) bool { return covers(row, entry) })
	})
	var added []*tree.Node
	for _, entry := range include {
		if !extend(rows, entry, axes) {
			added = append(added, entry)
		}
	}
	return append(rows, added...), true
}

func product(axes *tree.Node) (rows []*tree.Node, known bool) {
	for i, axis := range axes.Pairs {
		if i == 0 {
			rows = []*tree.Node{tree.NewMap()}
		}
		if !axis.Value.IsList() || len(rows)*len(axis.Value.Items)*(i+1) > 16*maxRows {
			return nil, false
		}
		var longer []*tree.Node
		for _, row := range rows {
			for _, value := range axis.Value.Items {
				longer = append(longer, row.Without().Set(axis.Key.Text, value))
			}
		}
		rows = longer
	}
	return rows, len(rows) <= maxRows
}

// extend adds an include's values to each row whose axes it agrees with.
func extend(rows []*tree.Node, entry, axes *tree.Node) (extended bool) {
	for _, row := range rows {
		if slices.ContainsFunc(entry.Pairs, func(pair tree.Pair) bool {
			return axes.Get(pair.Key.Text) != nil && !covers(row.Get(pair.Key.Text), pair.Value)
		}) {
			continue
		}
		for _, pair := range entry.Pairs {
			if axes.Get(pair.Key.Text) == nil {
				row.Set(pair.Key.Text, pair.Value)
			}
		}
		extended = true
	}
	return extended
}

// covers reports whether value holds all that part does.
func covers(value, part *tree.Node) bool {
	if value == nil || value.Kind != part.Kind {
		return false
	}
	return strings.EqualFold(value.Seen(), part.Seen()) && slices.EqualFunc(value.Items, part.Items, covers) &&
		!slices.ContainsFunc(part.Pairs, func(pair tree.Pair) bool { return !covers(value.Get(pair.Key.Text), pair.Value) })
}

// Fill puts a row's values in the place of each ${{ matrix.KEY }}. What other
// returns takes the place of any other expression.
func Fill(text string, row *tree.Node, other func(source string) string) string {
	var filled strings.Builder
	for _, part := range expr.Split(text) {
		key, ofMatrix := strings.CutPrefix(part.Text, "matrix.")
		switch {
		case !part.Expression:
			filled.WriteString(part.Text)
		case ofMatrix && row != nil && !strings.ContainsAny(key, " []()|&=!<>*"):
			filled.WriteString(Fill(lookUp(row, key).Seen(), nil, other))
		default:
			filled.WriteString(other(part.Text))
		}
	}
	return filled.String()
}

// lookUp follows a dotted path whatever its case, as expressions do.
func lookUp(n *tree.Node, path string) *tree.Node {
	for key := range strings.SplitSeq(path, ".") {
		i := slices.IndexFunc(n.Entries(), func(pair tree.Pair) bool { return strings.EqualFold(pair.Key.Text, key) })
		if i < 0 {
			return nil
		}
		n = n.Pairs[i].Value
	}
	return n
}
