// Package matrix is GitHub's rule for expanding a matrix: take the product of
// the axes, leave out what an entry of exclude matches, and let each entry of
// include extend the combinations that it matches or else become a row.
//
// A choice holds one value's index for each axis. Entries are indexed, so the
// cost of judging a choice does not grow with those that it fails to match.
package matrix

import (
	"slices"

	"example.com/specc/internal/matrix/pairwise"
	"example.com/specc/internal/syntax/tree"
)

const (
	// MaxJobs is the most that GitHub makes of one matrix.
	MaxJobs = 256
	// Unassigned marks an axis that has no value yet in a choice.
	Unassigned = pairwise.Unassigned
)

// Axis is a key of a matrix, with its values.
type Axis struct {
	Key    *tree.Node
	Values []*tree.Node
}

// Matrix is a matrix that is ready to expand. It is not safe for concurrent use.
type Matrix struct {
	Axes    []Axis
	Include []*tree.Node

	axisOf           map[string]int
	include, exclude *index
	groups           []*Group // by entry of Include
	keys             int      // how many the groups add in all
}

// New indexes a matrix. An entry of exclude that names no axis matches nothing.
func New(axes []Axis, include, exclude []*tree.Node, compare Comparison) *Matrix {
	m := &Matrix{
		Axes: axes, Include: include, axisOf: make(map[string]int, len(axes)),
		include: newIndex(axes, compare), exclude: newIndex(axes, compare),
	}
	for i, axis := range axes {
		m.axisOf[axis.Key.Text] = i
	}
	for _, entry := range exclude {
		if wishes := m.wishesOf(entry); len(wishes) == len(entry.Pairs) {
			m.exclude.add(wishes)
		}
	}
	m.groupIncludes()
	return m
}

func (m *Matrix) wishesOf(entry *tree.Node) []wish {
	wishes := make([]wish, 0, len(entry.Pairs))
	for _, pair := range entry.Pairs {
		if axis := m.AxisIndex(pair.Key.Text); axis >= 0 {
			wishes = append(wishes, wish{axis, pair.Value})
		}
	}
	return wishes
}

// AxisIndex is -1 for a key that is no axis.
func (m *Matrix) AxisIndex(key string) int {
	if i, ok := m.axisOf[key]; ok {
		return i
	}
	return -1
}

// EveryAxis lists the indexes of all axes.
func (m *Matrix) EveryAxis() []int {
	axes := make([]int, len(m.Axes))
	for i := range axes {
		axes[i] = i
	}
	return axes
}

// NewChoice returns a choice in which no axis has a value.
func (m *Matrix) NewChoice() []int { return slices.Repeat([]int{Unassigned}, len(m.Axes)) }

// Values maps the key of each axis that has a value to that value.
func (m *Matrix) Values(choice []int) *tree.Node {
	values := &tree.Node{Kind: tree.Map, Pairs: make([]tree.Pair, 0, len(m.Axes))}
	for i, axis := range m.Axes {
		if choice[i] != Unassigned {
			values.Pairs = append(values.Pairs, tree.Pair{Key: axis.Key, Value: axis.Values[choice[i]]})
		}
	}
	return values
}

// Excluded reports whether the values chosen so far already match an entry of exclude.
func (m *Matrix) Excluded(choice []int) bool { return !m.exclude.match(choice, stop) }

// Extended reports whether the values chosen so far already match an entry of include.
func (m *Matrix) Extended(choice []int) bool { return !m.include.match(choice, stop) }

func stop(*Group) (more bool) { return false }
