package pairwise

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func anything([]int) bool { return true }

func cover(sizes []int, allowed func([]int) bool) [][]int {
	rows, _ := Cover(sizes, allowed, MaxPairs)
	return rows
}

// excluding forbids the rows that hold all the values of any rule.
func excluding(rules ...[]value) func([]int) bool {
	return func(row []int) bool {
		return !slices.ContainsFunc(rules, func(rule []value) bool {
			return !slices.ContainsFunc(rule, func(v value) bool { return row[v.axis] != v.index })
		})
	}
}

func held(rows [][]int) map[pair]bool {
	pairs := map[pair]bool{}
	for _, row := range rows {
		for p := range pairsOf(row) {
			pairs[p] = true
		}
	}
	return pairs
}

func product(sizes []int) [][]int {
	rows := [][]int{nil}
	for _, size := range sizes {
		var longer [][]int
		for _, row := range rows {
			for index := range size {
				longer = append(longer, append(slices.Clone(row), index))
			}
		}
		rows = longer
	}
	return rows
}

var squares = []struct{ axes, values, most int }{{4, 3, 10}, {13, 3, 20}, {20, 10, 230}}

func TestCoversAreShort(t *testing.T) {
	t.Parallel()
	for _, c := range squares {
		sizes := slices.Repeat([]int{c.values}, c.axes)
		rows := cover(sizes, anything)
		assert.LessOrEqual(t, len(rows), c.most)
		assert.Equal(t, Pairs(sizes), len(held(rows)))
	}
}

func TestEveryFeasiblePairIsCovered(t *testing.T) {
	t.Parallel()
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		sizes := make([]int, 2+r.IntN(5))
		for axis := range sizes {
			sizes[axis] = 1 + r.IntN(4)
		}
		rules := make([][]value, r.IntN(14))
		for i := range rules {
			for _, axis := range r.Perm(len(sizes))[:min(2+r.IntN(3), len(sizes))] {
				rules[i] = append(rules[i], value{axis, r.IntN(sizes[axis])})
			}
		}
		allowed := excluding(rules...)
		forbidden := func(row []int) bool { return !allowed(row) }

		rows := cover(sizes, allowed)

		require.Equal(t, held(slices.DeleteFunc(product(sizes), forbidden)), held(rows), "seed %d", seed)
		require.False(t, slices.ContainsFunc(rows, forbidden), "seed %d", seed)
		require.True(t, slices.IsSortedFunc(rows, slices.Compare), "seed %d", seed)
	}
}

func TestARuleHiddenBehindManyAxesIsFound(t *testing.T) {
	t.Parallel()
	// The first values of axes 0 and 1 rule out every choice for the last two axes.
	sizes := append(slices.Repeat([]int{4}, 28), 2, 2)
	var rules [][]value
	for _, last := range product([]int{2, 2}) {
		rules = append(rules, []value{{0, 0}, {1, 0}, {28, last[0]}, {29, last[1]}})
	}
	pairs := held(cover(sizes, excluding(rules...)))
	assert.Equal(t, Pairs(sizes)-1, len(pairs))
	assert.False(t, pairs[pair{value{0, 0}, value{1, 0}}])
}

func TestAPuzzleEnds(t *testing.T) {
	t.Parallel()
	// Twelve pigeons in eleven holes take any backtracking search for ever.
	distinct := func(row []int) bool {
		taken := 0
		for _, index := range row {
			if index == Unassigned {
				continue
			}
			if taken&(1<<index) != 0 {
				return false
			}
			taken |= 1 << index
		}
		return true
	}
	assert.Empty(t, cover(slices.Repeat([]int{11}, 12), distinct))
}

func TestDegenerateMatrices(t *testing.T) {
	t.Parallel()
	assert.Empty(t, cover(nil, anything))
	assert.Empty(t, cover([]int{2, 0, 2}, anything))
	assert.Equal(t, [][]int{{0}, {2}}, cover([]int{3}, excluding([]value{{0, 1}})))
	assert.Equal(t, product([]int{2, 3}), cover([]int{2, 3}, anything))
}

func TestACoverThatIsTooLongIsGivenUp(t *testing.T) {
	t.Parallel()
	asked := 0
	_, ok := Cover([]int{400, 400}, func([]int) bool { asked++; return true }, 256)
	assert.False(t, ok)
	assert.Less(t, asked, 2000)

	for _, sizes := range [][]int{{9}, {3, 3}, {3, 3, 3, 3, 3, 3}} {
		rows := cover(sizes, anything)
		_, ok = Cover(sizes, anything, len(rows))
		assert.True(t, ok, sizes)
		_, ok = Cover(sizes, anything, len(rows)-1)
		assert.False(t, ok, sizes)
	}
}

// Users commit the choice, so a change here makes their workflows stale.
func TestTheChoiceIsFrozen(t *testing.T) {
	t.Parallel()
	rows := cover([]int{2, 3, 2, 3}, excluding([]value{{0, 0}, {1, 2}}))
	assert.Equal(t, "[[0 0 0 1] [0 0 1 2] [0 1 0 2] [0 1 1 0] [1 0 0 0] [1 1 1 1] [1 2 0 0] [1 2 0 2] [1 2 1 1]]", fmt.Sprint(rows))
}

func BenchmarkCover(b *testing.B) {
	for _, c := range squares {
		b.Run(fmt.Sprintf("%dx%d", c.axes, c.values), func(b *testing.B) {
			cells := 0
			for b.Loop() {
				cells = len(cover(slices.Repeat([]int{c.values}, c.axes), anything))
			}
			b.ReportMetric(float64(cells), "cells")
		})
	}
}
