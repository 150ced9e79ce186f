package pairwise

import (
	"iter"
	"slices"
)

// value is one value of one axis.
type value struct{ axis, index int }

// pair is two values of different axes, in either order.
type pair struct{ a, b value }

func pairsOf(row []int) iter.Seq[pair] {
	return func(yield func(pair) bool) {
		for b := range row {
			for a := range b {
				if !yield(pair{value{a, row[a]}, value{b, row[b]}}) {
					return
				}
			}
		}
	}
}

// numbering gives each pair a number below Pairs.
type numbering struct {
	valuesBefore, pairsBefore []int // by axis
}

func newNumbering(sizes []int) numbering {
	var n numbering
	values, pairs := 0, 0
	for _, size := range sizes {
		n.valuesBefore, n.pairsBefore = append(n.valuesBefore, values), append(n.pairsBefore, pairs)
		pairs += values * size
		values += size
	}
	return n
}

func (n *numbering) of(p pair) int {
	if p.a.axis > p.b.axis {
		p.a, p.b = p.b, p.a
	}
	return n.pairsBefore[p.b.axis] + p.b.index*n.valuesBefore[p.b.axis] + n.valuesBefore[p.a.axis] + p.a.index
}

// pairSet starts with every pair of a matrix, and shrinks.
type pairSet struct {
	numbering
	has    []bool
	count  int
	degree [][]int // how many of the pairs each value is in, by axis and index
}

func newPairSet(sizes []int) *pairSet {
	count, values := Pairs(sizes), 0
	for _, size := range sizes {
		values += size
	}
	s := &pairSet{numbering: newNumbering(sizes), has: slices.Repeat([]bool{true}, count), count: count}
	for _, size := range sizes {
		s.degree = append(s.degree, slices.Repeat([]int{values - size}, size))
	}
	return s
}

func (s *pairSet) clone() *pairSet {
	c := &pairSet{numbering: s.numbering, has: slices.Clone(s.has), count: s.count}
	for _, degrees := range s.degree {
		c.degree = append(c.degree, slices.Clone(degrees))
	}
	return c
}

func (s *pairSet) remove(p pair) {
	if number := s.of(p); s.has[number] {
		s.has[number] = false
		s.count--
		s.degree[p.a.axis][p.a.index]--
		s.degree[p.b.axis][p.b.index]--
	}
}

// heldBy counts the set's pairs in a whole row.
func (s *pairSet) heldBy(row []int) int {
	held := 0
	for p := range pairsOf(row) {
		if s.has[s.of(p)] {
			held++
		}
	}
	return held
}

// joining counts the set's pairs between v and the other axes of a partial row.
func (s *pairSet) joining(row []int, v value) int {
	joined := 0
	for axis, index := range row {
		if axis != v.axis && index != Unassigned && s.has[s.of(pair{v, value{axis, index}})] {
			joined++
		}
	}
	return joined
}

// busiest returns a pair of the value that is in the most pairs. The set must not be empty.
func (s *pairSet) busiest() pair {
	a := s.busiestValue(func(value) bool { return true })
	b := s.busiestValue(func(v value) bool { return v.axis != a.axis && s.has[s.of(pair{a, v})] })
	return pair{a, b}
}

func (s *pairSet) busiestValue(eligible func(value) bool) value {
	var best value
	most := 0
	for axis, degrees := range s.degree {
		for index, degree := range degrees {
			if v := (value{axis, index}); degree > most && eligible(v) {
				best, most = v, degree
			}
		}
	}
	return best
}
