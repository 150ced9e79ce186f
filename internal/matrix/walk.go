package matrix

import "slices"

// MaxVisits bounds a walk of the product, which may be astronomically large.
const MaxVisits = 200_000

// Filter is a caller's own reason to leave combinations out. It is asked about
// the values chosen so far, and must return false only when they already break its rule.
type Filter func(choice []int) bool

// Walk visits, in order, the choices of some axes that are not excluded and that
// keep, if there is one, accepts. The axes must ascend, and visit must copy a
// choice to retain it. Walk reports whether it came to the end within MaxVisits.
func (m *Matrix) Walk(axes []int, keep Filter, visit func(choice []int) (more bool)) bool {
	return m.walk(axes, nil, keep, visit)
}

// walk gives an axis that is in only none but the values listed there.
func (m *Matrix) walk(axes []int, only map[int][]int, keep Filter, visit func(choice []int) (more bool)) bool {
	choice, visits := m.NewChoice(), 0
	var descend func(depth int) bool
	descend = func(depth int) bool {
		if depth == len(axes) {
			return visit(choice)
		}
		axis := axes[depth]
		listed, limited := only[axis]
		for value := range m.Axes[axis].Values {
			if visits++; visits > MaxVisits {
				return false
			}
			if limited {
				if len(listed) == 0 || listed[0] != value {
					continue
				}
				listed = listed[1:]
			}
			choice[axis] = value
			if !m.exclude.matchesAt(choice, axis) && (keep == nil || keep(choice)) && !descend(depth+1) {
				return false
			}
		}
		choice[axis] = Unassigned
		return true
	}
	return len(axes) == 0 || descend(0)
}

// Product lists the combinations that are left, unless there are more than most.
func (m *Matrix) Product(keep Filter, most int) (choices [][]int, ok bool) {
	ok = m.Walk(m.EveryAxis(), keep, func(choice []int) bool {
		choices = append(choices, slices.Clone(choice))
		return len(choices) <= most
	})
	return choices, ok
}

// First returns the first combination that is left and that all the groups
// would extend, or nil when it finds none within MaxVisits.
func (m *Matrix) First(keep Filter, groups ...*Group) (first []int) {
	only := map[int][]int{}
	for _, group := range groups {
		for axis, values := range m.fitting(group) {
			if earlier, limited := only[axis]; limited {
				values = slices.DeleteFunc(slices.Clone(values), func(value int) bool {
					_, both := slices.BinarySearch(earlier, value)
					return !both
				})
			}
			if only[axis] = values; len(values) == 0 {
				return nil
			}
		}
	}
	if m.ruledOut(only, keep) {
		return nil
	}
	m.walk(m.EveryAxis(), only, keep, func(choice []int) bool {
		first = slices.Clone(choice)
		return false
	})
	return first
}

// ruledOut is a quick and partial test. A walk of all axes would find what is
// wrong with the last ones anew under each choice of the first.
func (m *Matrix) ruledOut(only map[int][]int, keep Filter) bool {
	settled := m.NewChoice()
	for axis, values := range only {
		if len(values) == 1 {
			settled[axis] = values[0]
		}
	}
	if m.Excluded(settled) || keep != nil && !keep(settled) {
		return true
	}
	named := slices.DeleteFunc(m.EveryAxis(), func(axis int) bool { return !m.exclude.named[axis] })
	return len(named) > 0 && m.walk(named, only, nil, func([]int) bool { return false })
}

// fitting lists, for each axis that a group names, the values that fit.
func (m *Matrix) fitting(group *Group) map[int][]int {
	if group.fitting != nil {
		return group.fitting
	}
	group.fitting = map[int][]int{}
	for rest := group.conditions; len(rest) > 0; {
		axis, count := rest[0].axis, 1
		for count < len(rest) && rest[count].axis == axis {
			count++
		}
		var values []int
		for value := range m.Axes[axis].Values {
			facts := m.include.factsOf(axis, value)
			if !slices.ContainsFunc(rest[:count], func(c condition) bool { return !c.metBy(facts) }) {
				values = append(values, value)
			}
		}
		group.fitting[axis], rest = values, rest[count:]
	}
	return group.fitting
}
