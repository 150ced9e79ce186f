package pairwise

import "slices"

// Dead ends bound the search. Each row may meet deadEndsEach of them, and
// draws any more from a reserve that the whole cover shares.
const (
	deadEndsEach    = 20
	deadEndsReserve = 100_000
)

// search completes partial rows within the rules.
type search struct {
	sizes   []int
	allowed func(row []int) bool
	reserve int
	budget  int // the dead ends left to the row in hand
}

// order lists the values of an axis in the order to try them.
type order func(row []int, axis int) []int

func newSearch(sizes []int, allowed func(row []int) bool) *search {
	return &search{sizes: sizes, allowed: allowed, reserve: deadEndsReserve}
}

// complete assigns the free axes of row, and reports whether it could.
func (s *search) complete(row, free []int, preferred order) bool {
	if slices.Contains(s.sizes, 0) || !s.allowed(row) {
		return false
	}
	s.budget = s.reserve + deadEndsEach
	stuck := s.assign(row, free, preferred)
	s.reserve = min(s.reserve, max(s.budget, 0))
	return stuck == nil
}

// assign gives values to axes and returns nil. Or it leaves row as it was,
// and returns some of the axes that cannot all be given one.
//
// If those axes are stuck without this axis too, its other values are not
// tried. That keeps axes that no rule mentions from multiplying the work.
func (s *search) assign(row, axes []int, preferred order) (stuck []int) {
	if len(axes) == 0 {
		return nil
	}
	axis := axes[0]
	stuck = []int{axis}
	for _, index := range preferred(row, axis) {
		if row[axis] = index; !s.allowed(row) {
			continue
		}
		later := s.assign(row, axes[1:], preferred)
		if later == nil {
			return nil
		}
		row[axis] = Unassigned
		if s.budget < 0 || s.assign(slices.Clone(row), later, preferred) != nil {
			return later
		}
		for _, other := range later {
			if !slices.Contains(stuck, other) {
				stuck = append(stuck, other)
			}
		}
	}
	row[axis] = Unassigned
	s.budget--
	return stuck
}
