package matrix

import (
	"cmp"
	"slices"

	"example.com/specc/internal/syntax/tree"
)

// index finds the entries that a choice matches. An entry is a list of
// conditions, the last axis's first, and entries share a branch as far as
// their lists agree. A search enters only the branches that are true so far.
//
// Add every entry before the first search.
type index struct {
	axes    []Axis
	compare Comparison
	numbers map[fact]int
	// facts holds what is true of a value and asked about, sorted, by axis and value.
	facts  [][][]int
	root   *branch
	edges  map[edge]*branch
	groups int
	named  []bool // by axis: whether an entry wants something of it
}

// wish is the value that an entry wants of an axis.
type wish struct {
	axis  int
	value *tree.Node
}

// condition is a fact about an axis's value that must hold, or must not.
type condition struct {
	axis, fact int
	holds      bool
}

type branch struct {
	condition
	// The next conditions: that an earlier axis is chosen, or about this axis's value.
	axes, needs, shuns []*branch
	group              *Group // of the entries that end here
}

type edge struct {
	from *branch
	condition
}

func newIndex(axes []Axis, compare Comparison) *index {
	return &index{
		axes: axes, compare: compare, numbers: map[fact]int{}, facts: make([][][]int, len(axes)),
		root: &branch{condition: condition{axis: -1}}, edges: map[edge]*branch{}, named: make([]bool, len(axes)),
	}
}

// chosen is the first condition on an axis. Its fact sorts before all that are numbered.
func chosen(axis int) condition { return condition{axis, -1, true} }

func (x *index) add(wishes []wish) *Group {
	conditions := make([]condition, 0, 3*len(wishes))
	for _, w := range wishes {
		conditions, x.named[w.axis] = append(conditions, chosen(w.axis)), true
		x.compare.demand(x.axes[w.axis].Key.Text, w.value, fact{w.axis, isThere, ""}, func(f fact, holds bool) int {
			number, known := x.numbers[f]
			if !known {
				number = len(x.numbers)
				x.numbers[f] = number
			}
			// A fact that holds implies the place that it is about.
			if last := len(conditions) - 1; holds && f.kind != isThere && conditions[last].fact == f.about {
				conditions = conditions[:last]
			}
			conditions = append(conditions, condition{w.axis, number, holds})
			return number
		})
	}
	slices.SortFunc(conditions, func(a, b condition) int { return cmp.Or(b.axis-a.axis, a.fact-b.fact) })
	b := x.root
	for _, c := range conditions {
		b = x.grow(b, c)
	}
	if b.group == nil {
		b.group = &Group{conditions: conditions}
		x.groups++
	}
	return b.group
}

func (x *index) grow(from *branch, c condition) *branch {
	if to := x.edges[edge{from, c}]; to != nil {
		return to
	}
	to := &branch{condition: c}
	x.edges[edge{from, c}] = to
	switch {
	case c.axis != from.axis:
		from.axes = append(from.axes, to)
	case c.holds:
		from.needs = append(from.needs, to)
	default:
		from.shuns = append(from.shuns, to)
	}
	return to
}

func (x *index) factsOf(axis, value int) []int {
	if x.facts[axis] == nil {
		x.facts[axis] = make([][]int, len(x.axes[axis].Values))
	}
	if x.facts[axis][value] == nil {
		facts := []int{chosen(axis).fact}
		x.compare.describe(x.axes[axis].Key.Text, x.axes[axis].Values[value], fact{axis, isThere, ""}, func(f fact) (int, bool) {
			number, asked := x.numbers[f]
			if asked {
				facts = append(facts, number)
			}
			return number, asked
		})
		slices.Sort(facts)
		x.facts[axis][value] = facts
	}
	return x.facts[axis][value]
}

func (c condition) metBy(facts []int) bool {
	_, holds := slices.BinarySearch(facts, c.fact)
	return holds == c.holds
}

// match visits the groups whose axes all have values that fit. It reports whether it came to the end.
func (x *index) match(choice []int, visit func(*Group) (more bool)) bool {
	return x.search(x.root, nil, choice, visit)
}

// matchesAt reports whether a group whose last axis is this one, or that names none, matches.
func (x *index) matchesAt(choice []int, axis int) bool {
	b := x.edges[edge{x.root, chosen(axis)}]
	return x.root.group != nil || b != nil && !x.search(b, x.factsOf(axis, choice[axis]), choice, stop)
}

// search goes on from a branch that is true. Facts are those of its axis's value.
func (x *index) search(b *branch, facts, choice []int, visit func(*Group) (more bool)) bool {
	if b.group != nil && !visit(b.group) {
		return false
	}
	scanned := [...][]*branch{b.needs, b.shuns}
	if len(b.needs) > 2*len(facts) {
		scanned[0] = nil
		for _, fact := range facts[1:] {
			if next := x.edges[edge{b, condition{b.axis, fact, true}}]; next != nil && !x.search(next, facts, choice, visit) {
				return false
			}
		}
	}
	for _, branches := range scanned {
		for _, next := range branches {
			if next.metBy(facts) && !x.search(next, facts, choice, visit) {
				return false
			}
		}
	}
	for _, next := range b.axes {
		if value := choice[next.axis]; value != Unassigned && !x.search(next, x.factsOf(next.axis, value), choice, visit) {
			return false
		}
	}
	return true
}
