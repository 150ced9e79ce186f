package cuetree

import (
	"slices"
	"sort"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/token"

	"example.com/specc/internal/syntax/tree"
)

// Search walks down to the deepest values that CUE refuses. Asking CUE for all
// errors at once would hide missing fields behind conflicts.
type Search struct {
	// Unify gives a tree to the CUE.
	Unify func(root *tree.Node) cue.Value
	// Skip holds nodes that are left alone.
	Skip []*tree.Node
	// IntoChoices looks for the fault inside a value that a disjunction refuses. It
	// suits CUE whose alternatives differ in shape. Otherwise each alternative has
	// faults of its own and none of them is the point, so the whole is refused.
	IntoChoices bool
}

// Breaches searches a pair's value. The key only names and places it.
func (s Search) Breaches(root tree.Pair) []Breach {
	w := &walker{Search: s}
	w.visit(place{Breach{Pair: root}, func(n *tree.Node) *tree.Node { return n }}, s.Unify(root.Value))
	return w.found
}

type walker struct {
	Search
	found []Breach
}

// place is a breach that is yet to be proved.
type place struct {
	Breach
	// rooted makes a tree that has another value in this place, and nothing that is not needed to lead there.
	rooted func(*tree.Node) *tree.Node
}

// child is the place of an item or an entry. In the trees that it makes, the children from first on stand before it.
func (p place) child(first, i int) place {
	inner := place{Breach: Breach{Item: p.Value.IsList(), Rules: p.Rules}}
	if inner.Item {
		inner.Pair = tree.Pair{Key: p.Key, Value: p.Value.Items[i]}
	} else {
		inner.Pair = p.Value.Pairs[i]
	}
	inner.rooted = func(n *tree.Node) *tree.Node {
		outer := children(p.Value, first, i)
		if inner.Item {
			outer.Items = append(outer.Items, n)
		} else {
			outer.Pairs = append(outer.Pairs, tree.Pair{Key: inner.Key, Value: n})
		}
		return p.rooted(outer)
	}
	return inner
}

// children copies a list or a mapping, with only a range of what it holds.
func children(n *tree.Node, from, to int) *tree.Node {
	if n.IsList() {
		return tree.NewList(slices.Clone(n.Items[from:to])...)
	}
	return &tree.Node{Kind: tree.Map, Pairs: slices.Clone(n.Pairs[from:to])}
}

// visit reports whether the place is in breach.
func (w *walker) visit(at place, value cue.Value) bool {
	at.Errors = errors.Errors(value.Validate(cue.Concrete(true), cue.All()))
	if len(at.Errors) == 0 || slices.Contains(w.Skip, at.Value) {
		return len(at.Errors) > 0
	}
	at.Rules = slices.Concat([]token.Pos{value.Pos()}, at.Rules)
	format, _ := at.Errors[0].Msg()
	depth := len(value.Path().Selectors())
	switch choice := strings.Contains(format, "disjunction") && len(at.Errors[0].Path()) == depth; {
	case choice && w.IntoChoices:
		w.found = append(w.found, w.narrow(at, depth))
	case choice || !w.visitItems(at, value) && !w.visitFields(at, value):
		w.found = append(w.found, at.Breach)
	}
	return true
}

func (w *walker) visitItems(at place, list cue.Value) (breached bool) {
	for i := range at.Value.Items {
		if value := list.LookupPath(cue.MakePath(cue.Index(i))); value.Exists() {
			breached = w.visit(at.child(i, i), value) || breached
		}
	}
	return breached
}

func (w *walker) visitFields(at place, mapping cue.Value) (breached bool) {
	index := make(map[string]int, len(at.Value.Pairs))
	for i, pair := range at.Value.Pairs {
		index[pair.Key.Text] = i
	}
	fields, err := mapping.Fields(cue.Optional(true))
	for err == nil && at.Value.IsMap() && fields.Next() {
		selector, value := fields.Selector(), fields.Value()
		switch i, written := index[selector.Unquoted()]; {
		case written:
			breached = w.visit(at.child(i, i), value) || breached
		case selector.ConstraintType() == cue.OptionalConstraint:
		case selector.ConstraintType() == cue.RequiredConstraint || value.Validate(cue.Concrete(true)) != nil:
			rules := slices.Concat([]token.Pos{value.Pos()}, at.Rules)
			w.found, breached = append(w.found, Breach{Pair: at.Pair, Item: at.Item, Missing: selector.Unquoted(), Rules: rules}), true
		}
	}
	return breached
}

// narrow finds the first fault in a value that a disjunction refuses. Such a value has no
// children in CUE, and CUE drops some of its errors. So narrow asks again, with
// fewer children, for the first that brings a conflict. Depth is the length of the place's path.
func (w *walker) narrow(at place, depth int) Breach {
	conflicts := func(n *tree.Node) []errors.Error { return errors.Errors(w.Unify(at.rooted(n)).Validate(cue.All())) }
	for at.Value.Kind != tree.Scalar {
		count := len(at.Value.Items) + len(at.Value.Pairs)
		// A list may be refused for being empty; a mapping that is, is refused for being one.
		if at.Value.IsMap() && conflicts(tree.NewMap()) != nil {
			break
		}
		i := sort.Search(count, func(i int) bool { return conflicts(children(at.Value, 0, i+1)) != nil })
		if i == count {
			break
		}
		errs := at.Errors
		at, depth = at.child(0, i), depth+1
		if at.Errors = slices.DeleteFunc(conflicts(at.Value), func(err errors.Error) bool { return len(err.Path()) != depth }); len(at.Errors) == 0 {
			at.Errors = errs[:1]
		}
	}
	return at.Breach
}
