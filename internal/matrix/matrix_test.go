package matrix

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/syntax/tree"
)

// naive is the rule as GitHub's manual words it, with no index.
type naive struct {
	Comparison
	axes             []Axis
	include, exclude []*tree.Node
}

func (n naive) fits(axis string, value, wanted *tree.Node) bool {
	switch {
	case n.Lenient && (value.IsNull() || wanted.IsNull()):
		return value.IsNull() && wanted.IsNull()
	case value == nil, !n.Lenient && value.Kind != wanted.Kind:
		return false
	case wanted.IsMap():
		return !slices.ContainsFunc(wanted.Pairs, func(pair tree.Pair) bool { return !n.fits("", value.Get(pair.Key.Text), pair.Value) })
	case wanted.IsList():
		return slices.EqualFunc(value.Items, wanted.Items, func(a, b *tree.Node) bool { return n.fits("", a, b) })
	}
	return value.Kind == tree.Scalar && n.Scalar(axis, value) == n.Scalar(axis, wanted)
}

func (n naive) isAxis(key string) bool {
	return slices.ContainsFunc(n.axes, func(axis Axis) bool { return axis.Key.Text == key })
}

func (n naive) extends(entry, row *tree.Node) bool {
	return !slices.ContainsFunc(entry.Pairs, func(pair tree.Pair) bool {
		return n.isAxis(pair.Key.Text) && !n.fits(pair.Key.Text, row.Get(pair.Key.Text), pair.Value)
	})
}

func (n naive) product() (rows []*tree.Node) {
	if len(n.axes) > 0 {
		rows = []*tree.Node{tree.NewMap()}
	}
	for _, axis := range n.axes {
		var longer []*tree.Node
		for _, row := range rows {
			for _, value := range axis.Values {
				longer = append(longer, row.Without().Set(axis.Key.Text, value))
			}
		}
		rows = longer
	}
	return slices.DeleteFunc(rows, func(row *tree.Node) bool {
		return slices.ContainsFunc(n.exclude, func(entry *tree.Node) bool {
			return n.extends(entry, row) && !slices.ContainsFunc(entry.Pairs, func(pair tree.Pair) bool { return !n.isAxis(pair.Key.Text) })
		})
	})
}

func (n naive) rows() []*tree.Node {
	rows := n.product()
	var added []*tree.Node
	for _, entry := range n.include {
		extended := false
		for _, row := range rows {
			if !n.extends(entry, row) {
				continue
			}
			extended = true
			for _, pair := range entry.Pairs {
				if !n.isAxis(pair.Key.Text) {
					row.Set(pair.Key.Text, pair.Value)
				}
			}
		}
		if !extended {
			added = append(added, entry)
		}
	}
	return append(rows, added...)
}

func randomValue(r *rand.Rand, depth int) *tree.Node {
	switch kind := r.IntN(4 + 3*depth); {
	case kind < 4 || depth == 0:
		return tree.Literal([]string{"x", "X", "y", "z", "1", "2", "3", "4", "5", "null"}[r.IntN(10)])
	case kind == 4:
		list := tree.NewList()
		for range r.IntN(3) {
			list.Items = append(list.Items, randomValue(r, depth-1))
		}
		return list
	}
	mapping := tree.NewMap()
	for _, key := range r.Perm(3)[:r.IntN(3)] {
		mapping.Set(fmt.Sprint("k", key), randomValue(r, depth-1))
	}
	return mapping
}

func randomMatrix(seed uint64) naive {
	r := rand.New(rand.NewPCG(seed, 0))
	// Only the axis a ignores case, and only in its own scalars.
	n := naive{Comparison: Comparison{Lenient: seed%2 == 0, Scalar: func(axis string, scalar *tree.Node) string {
		if axis == "a" {
			return strings.ToLower(scalar.Text)
		}
		return scalar.Text
	}}}
	depth := r.IntN(3)
	for _, key := range []string{"a", "b", "c", "d"}[:r.IntN(5)] {
		axis := Axis{Key: tree.String(key)}
		for range 1 + r.IntN(4) {
			axis.Values = append(axis.Values, randomValue(r, depth))
		}
		n.axes = append(n.axes, axis)
	}
	entries := func(count, keys int) (all []*tree.Node) {
		for range count {
			entry := tree.NewMap()
			for _, key := range r.Perm(keys)[:min(keys, r.IntN(40), 1+r.IntN(3))] {
				value := randomValue(r, depth)
				if key < len(n.axes) && r.IntN(2) == 0 {
					value = n.axes[key].Values[r.IntN(len(n.axes[key].Values))]
				}
				entry.Set(string(rune('a'+key)), value)
			}
			all = append(all, entry)
		}
		return all
	}
	n.include, n.exclude = entries(r.IntN(1+r.IntN(40)), 7), entries(r.IntN(1+r.IntN(20)), len(n.axes)+r.IntN(2))
	return n
}

func spell(nodes ...*tree.Node) (texts []string) {
	for _, node := range nodes {
		text := fmt.Sprint(node.Kind, node.Text, spell(node.Items...))
		for _, pair := range node.Pairs {
			text += fmt.Sprint(pair.Key.Text, spell(pair.Value))
		}
		texts = append(texts, text)
	}
	return texts
}

func TestRowsAreThoseOfTheNaiveRule(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3000) {
		n := randomMatrix(seed)
		m := New(n.axes, n.include, n.exclude, n.Comparison)
		choices, ok := m.Product(nil, MaxJobs)
		require.True(t, ok)
		rows, ok := m.Rows(choices, 1<<20)
		require.True(t, ok)
		var values []*tree.Node
		for _, row := range rows {
			values = append(values, row.Values)
		}
		require.Equal(t, spell(n.rows()...), spell(values...), "seed %d", seed)

		kept := 0
		New(n.axes, nil, nil, n.Comparison).Walk(m.EveryAxis(), nil, func(choice []int) bool {
			if !m.Excluded(choice) {
				kept++
			}
			return true
		})
		require.Len(t, choices, kept, "seed %d", seed)
	}
}

func TestFirstIsTheFirstRowThatTwoEntriesExtend(t *testing.T) {
	t.Parallel()
	for seed := range uint64(1000) {
		n := randomMatrix(seed)
		m, product := New(n.axes, n.include, n.exclude, n.Comparison), n.product()
		for i := 1; i < len(n.include); i++ {
			want := slices.IndexFunc(product, func(row *tree.Node) bool { return n.extends(n.include[i-1], row) && n.extends(n.include[i], row) })
			first := m.First(nil, m.GroupOf(i-1), m.GroupOf(i))
			require.Equal(t, want >= 0, first != nil, "seed %d", seed)
			if first != nil {
				require.Equal(t, spell(product[want]), spell(m.Values(first)), "seed %d", seed)
			}
		}
	}
}

func TestFoundAgreesWithComparingEachValue(t *testing.T) {
	t.Parallel()
	for seed := range uint64(500) {
		n, r := randomMatrix(seed), rand.New(rand.NewPCG(seed, 1))
		for _, axis := range n.axes {
			var wanted []*tree.Node
			var want []bool
			for i := range 30 {
				wanted = append(wanted, randomValue(r, i%3))
				want = append(want, slices.ContainsFunc(axis.Values, func(value *tree.Node) bool { return n.fits(axis.Key.Text, value, wanted[i]) }))
			}
			require.Equal(t, want, n.Found(axis, wanted), "seed %d", seed)
		}
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	var axes []Axis
	for i := range 30 {
		axes = append(axes, Axis{tree.String(fmt.Sprint("a", i)), []*tree.Node{tree.Literal("0"), tree.Literal("1")}})
	}
	compare := Comparison{Scalar: func(_ string, scalar *tree.Node) string { return scalar.Text }}
	m := New(axes, []*tree.Node{tree.NewMap().Set("extra", tree.Literal("x"))}, nil, compare)

	choices, ok := m.Product(nil, 9)
	assert.False(t, ok)
	_, ok = m.Rows(choices, 10)
	assert.True(t, ok)
	_, ok = m.Rows(choices, 9)
	assert.False(t, ok)
	_, ok = m.Product(func(choice []int) bool { return choice[29] == Unassigned }, MaxJobs)
	assert.False(t, ok, "a walk that finds nothing must end")
}
