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

// place counts the values that come before one, over all axes.
func (n *numbering) place(v value) int { return n.valuesBefore[v.axis] + v.index }

func (n *numbering) valueAt(place int) value {
	next, _ := slices.BinarySearch(n.valuesBefore, place+1)
	return value{next - 1, place - n.valuesBefore[next-1]}
}

// pairSet starts with every pair of a matrix, and shrinks.
type pairSet struct {
	numbering
	sizes  []int
	has    []bool
	count  int
	degree maxima // how many of the pairs each value is in, by its place
}

func newPairSet(sizes []int) *pairSet {
	count, values := Pairs(sizes), 0
	for _, size := range sizes {
		values += size
	}
	var degrees []int
	for _, size := range sizes {
		degrees = append(degrees, slices.Repeat([]int{values - size}, size)...)
	}
	return &pairSet{newNumbering(sizes), sizes, slices.Repeat([]bool{true}, count), count, newMaxima(degrees)}
}

func (s *pairSet) clone() *pairSet {
	return &pairSet{s.numbering, s.sizes, slices.Clone(s.has), s.count, slices.Clone(s.degree)}
}

func (s *pairSet) remove(p pair) {
	if number := s.of(p); s.has[number] {
		s.has[number] = false
		s.count--
		s.degree.decrease(s.place(p.a))
		s.degree.decrease(s.place(p.b))
	}
}

// degrees is how many of the pairs each value of an axis is in.
func (s *pairSet) degrees(axis int) []int {
	return s.degree.numbers()[s.valuesBefore[axis]:][:s.sizes[axis]]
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
	// This is where a cover spends its time, so `of` is spelt out for the axes before v and for those after.
	joined, before, place := 0, s.valuesBefore, s.place(v)
	own := s.has[s.pairsBefore[v.axis]+v.index*before[v.axis]:]
	for axis, index := range row[:v.axis] {
		if index != Unassigned {
			joined += one(own[before[axis]+index])
		}
	}
	for axis := v.axis + 1; axis < len(row); axis++ {
		if index := row[axis]; index != Unassigned {
			joined += one(s.has[s.pairsBefore[axis]+index*before[axis]+place])
		}
	}
	return joined
}

func one(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// busiest returns a pair of the value that is in the most pairs. The set must not be empty.
func (s *pairSet) busiest() pair {
	a := s.valueAt(s.degree.largest(0, 0, func(int) bool { return true }))
	own := s.valuesBefore[a.axis]
	b := s.degree.largest(own, own+s.sizes[a.axis], func(place int) bool { return s.has[s.of(pair{a, s.valueAt(place)})] })
	return pair{a, s.valueAt(b)}
}
