package matrix

import (
	"slices"

	"example.com/specc/internal/syntax/tree"
)

// Group stands for the entries that want the same of the same axes, and so
// match the same combinations.
type Group struct {
	conditions []condition
	additions  []addition
	fitting    map[int][]int
}

// addition is a key that is no axis, with the last value that it was given.
type addition struct {
	tree.Pair
	key int // numbered within the matrix
	// first and last say when the key was set, counting all keys of include.
	first, last int
}

// Row is one job of a matrix.
type Row struct {
	Values *tree.Node
	// Choice and the Groups that extend it belong to a row of the product.
	Choice []int
	Groups []*Group
	// Entry belongs to a row that include added.
	Entry *tree.Node
}

// GroupOf takes an index into Include.
func (m *Matrix) GroupOf(entry int) *Group { return m.groups[entry] }

func (m *Matrix) groupIncludes() {
	type slot struct {
		group *Group
		key   int
	}
	numbers, slots, order := map[string]int{}, map[slot]int{}, 0
	for _, entry := range m.Include {
		group := m.include.add(m.wishesOf(entry))
		m.groups = append(m.groups, group)
		for _, pair := range entry.Pairs {
			name := pair.Key.Text
			if m.AxisIndex(name) >= 0 {
				continue
			}
			key, known := numbers[name]
			if !known {
				key, numbers[name] = len(numbers), len(numbers)
			}
			order++
			if i, set := slots[slot{group, key}]; set {
				group.additions[i].Value, group.additions[i].last = pair.Value, order
			} else {
				slots[slot{group, key}] = len(group.additions)
				group.additions = append(group.additions, addition{tree.Pair{Key: tree.String(name), Value: pair.Value}, key, order, order})
			}
		}
	}
	m.keys = len(numbers)
}

// Extending lists the groups that extend a combination.
func (m *Matrix) Extending(choice []int) (groups []*Group) {
	m.include.match(choice, func(group *Group) bool {
		groups = append(groups, group)
		return true
	})
	return groups
}

// Rows applies include to combinations. An entry extends each whose values it
// would not overwrite, and where there is none it becomes a row. Rows gives up
// when it has added more than mostValues values to the combinations in all.
func (m *Matrix) Rows(choices [][]int, mostValues int) (rows []Row, ok bool) {
	extends := map[*Group]bool{}
	merged := merger{places: make([]int, m.keys)}
	for _, choice := range choices {
		row := Row{Values: m.Values(choice), Choice: choice, Groups: m.Extending(choice)}
		for _, group := range row.Groups {
			extends[group] = true
		}
		row.Values.Pairs = merged.appendTo(row.Values.Pairs, row.Groups)
		if mostValues -= len(merged.additions); mostValues < 0 {
			return nil, false
		}
		rows = append(rows, row)
	}
	for i, entry := range m.Include {
		if !extends[m.groups[i]] {
			rows = append(rows, Row{Values: entry.Without(), Entry: entry})
		}
	}
	return rows, true
}

// merger joins the additions of groups as if their entries were applied one by one.
type merger struct {
	additions []addition
	places    []int // by key: its index in additions plus one, or zero
}

func (m *merger) appendTo(pairs []tree.Pair, groups []*Group) []tree.Pair {
	m.additions = m.additions[:0]
	for _, group := range groups {
		for _, a := range group.additions {
			if m.places[a.key] == 0 {
				m.additions = append(m.additions, a)
				m.places[a.key] = len(m.additions)
			}
			kept := &m.additions[m.places[a.key]-1]
			if kept.first = min(kept.first, a.first); a.last > kept.last {
				kept.Value, kept.last = a.Value, a.last
			}
		}
	}
	slices.SortFunc(m.additions, func(a, b addition) int { return a.first - b.first })
	pairs = slices.Grow(pairs, len(m.additions))
	for _, a := range m.additions {
		pairs, m.places[a.key] = append(pairs, a.Pair), 0
	}
	return pairs
}
