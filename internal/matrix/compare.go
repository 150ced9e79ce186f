package matrix

import (
	"strconv"

	"example.com/specc/internal/syntax/tree"
)

// Comparison says when an axis's value fits the one that an entry of include or
// exclude wants. Lists fit item by item, and a wanted mapping may name only some keys.
type Comparison struct {
	// Scalar gives the same text for scalars that are equal. Its axis is empty
	// for a scalar inside a mapping or a list.
	Scalar func(axis string, scalar *tree.Node) string
	// Lenient takes a missing key for null, and any value but null for a
	// mapping or a list that has nothing more in it.
	Lenient bool
}

// Found reports, for each wanted value, whether one of the axis's values fits it.
func (c Comparison) Found(axis Axis, wanted []*tree.Node) []bool {
	x := newIndex([]Axis{axis}, c)
	groups := make([]*Group, len(wanted))
	for i, value := range wanted {
		groups[i] = x.add([]wish{{0, value}})
	}
	met := map[*Group]bool{}
	for value := 0; value < len(axis.Values) && len(met) < x.groups; value++ {
		x.match([]int{value}, func(group *Group) bool {
			met[group] = true
			return true
		})
	}
	found := make([]bool, len(wanted))
	for i, group := range groups {
		found[i] = met[group]
	}
	return found
}

// fact is one thing that may be true of an axis's value. Facts are numbered,
// and each is about the place that an earlier one says is there.
type fact struct {
	about int
	kind  factKind
	text  string
}

type factKind int

const (
	isThere   factKind = iota // the value itself; about is the axis
	hasKey                    // text is the key
	hasItem                   // text is the index
	isScalar                  // text is the Comparison's
	isMapping                 // whatever its keys
	isList                    // text is the length
	isFilled                  // a list that has items
)

// absent reports whether a node counts as not being there.
func (c Comparison) absent(node *tree.Node) bool { return node == nil || c.Lenient && node.IsNull() }

// describe tells what is true of a node, which is at a place. Tell gives a
// fact's number, or reports that nobody asks about it.
func (c Comparison) describe(axis string, node *tree.Node, place fact, tell func(fact) (number int, asked bool)) {
	if c.absent(node) {
		return
	}
	at, asked := tell(place)
	if !asked {
		return
	}
	tell(c.shape(axis, node, at))
	if len(node.Items) > 0 {
		tell(fact{at, isFilled, ""})
	}
	eachChild(node, at, func(child *tree.Node, place fact) { c.describe("", child, place, tell) })
}

// demand tells which facts must hold, and which must not, of a value that fits the wanted one.
func (c Comparison) demand(axis string, wanted *tree.Node, place fact, ask func(f fact, holds bool) (number int)) {
	at := ask(place, !c.absent(wanted))
	switch {
	case c.absent(wanted):
		return
	case c.Lenient && wanted.IsMap():
	case c.Lenient && wanted.IsList() && len(wanted.Items) == 0:
		ask(fact{at, isFilled, ""}, false)
	default:
		ask(c.shape(axis, wanted, at), true)
	}
	eachChild(wanted, at, func(child *tree.Node, place fact) { c.demand("", child, place, ask) })
}

func (c Comparison) shape(axis string, node *tree.Node, at int) fact {
	switch node.Kind {
	case tree.Map:
		return fact{at, isMapping, ""}
	case tree.List:
		return fact{at, isList, strconv.Itoa(len(node.Items))}
	}
	return fact{at, isScalar, c.Scalar(axis, node)}
}

func eachChild(node *tree.Node, at int, visit func(child *tree.Node, place fact)) {
	for i, item := range node.Items {
		visit(item, fact{at, hasItem, strconv.Itoa(i)})
	}
	for _, pair := range node.Pairs {
		visit(pair.Value, fact{at, hasKey, pair.Key.Text})
	}
}
