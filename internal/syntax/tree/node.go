// Package tree is YAML as specc handles it: aliases expanded, scalars kept as
// typed, and every node with its place in the user's file.
package tree

import (
	"iter"
	"slices"
	"strings"

	"example.com/specc/internal/syntax/diag"
)

// Kind is a node's shape.
type Kind int

// The shapes.
const (
	Scalar Kind = iota
	List
	Map
)

// Node is a YAML value. A nil *Node is an absent key, and the methods that
// read accept it. Nodes are shared, so copy one before changing it.
type Node struct {
	Kind Kind
	Pos  diag.Pos
	// Text is a scalar as typed.
	Text string
	// Plain marks a scalar without quotes, which GitHub may read as a number,
	// a boolean or null. Any other scalar is a string.
	Plain bool
	Items []*Node
	Pairs []Pair

	// Flow asks for a list or map to be written on one line.
	Flow bool
	// Comment is written after a scalar; on a key, above it.
	Comment string
	// Anchor has a node written once, and as an alias wherever its name comes again.
	Anchor string
	// Refused names the keys whose values the schema left out, in whole or in
	// part. A list that lost something holds its own key.
	Refused []string

	source *source // of a parsed scalar, for At
}

// Pair is one entry of a map.
type Pair struct{ Key, Value *Node }

// String makes a scalar that is a string whatever it spells.
func String(text string) *Node { return &Node{Text: text} }

// Literal makes a scalar that GitHub reads as a number or a boolean.
func Literal(text string) *Node { return &Node{Text: text, Plain: true} }

// NewList makes a list.
func NewList(items ...*Node) *Node { return &Node{Kind: List, Items: items} }

// NewMap makes an empty map.
func NewMap() *Node { return &Node{Kind: Map} }

// IsMap reports whether the node is a map.
func (n *Node) IsMap() bool { return n != nil && n.Kind == Map }

// IsList reports whether the node is a list.
func (n *Node) IsList() bool { return n != nil && n.Kind == List }

// IsScalar reports whether the node is a scalar other than null.
func (n *Node) IsScalar() bool { return !n.IsNull() && n.Kind == Scalar }

// IsNull reports whether the node is absent or null.
func (n *Node) IsNull() bool {
	return n == nil || n.Kind == Scalar && n.Plain && slices.Contains([]string{"", "~", "null", "Null", "NULL"}, n.Text)
}

// Bool reads a scalar that YAML 1.2 takes for a boolean.
func (n *Node) Bool() (value, ok bool) {
	if !n.IsScalar() || !n.Plain || !slices.Contains([]string{"true", "True", "TRUE", "false", "False", "FALSE"}, n.Text) {
		return false, false
	}
	return strings.EqualFold(n.Text, "true"), true
}

// Str is a scalar's text, and empty for anything else.
func (n *Node) Str() string {
	if !n.IsScalar() {
		return ""
	}
	return n.Text
}

// Each lists a list's items. Any other value stands for a list of one, and null for none.
func (n *Node) Each() []*Node {
	switch {
	case n.IsNull():
		return nil
	case n.Kind == List:
		return n.Items
	}
	return []*Node{n}
}

// Entries lists a map's pairs, and none for anything else.
func (n *Node) Entries() []Pair {
	if n == nil {
		return nil
	}
	return n.Pairs
}

// Get follows keys through maps.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		n = n.Entry(key).Value
	}
	return n
}

// Entry finds a map's pair by key; both of its nodes are nil when there is none.
func (n *Node) Entry(key string) Pair {
	for _, pair := range n.Entries() {
		if pair.Key.Text == key {
			return pair
		}
	}
	return Pair{}
}

// Set replaces or appends a key of a map in place, and returns the map. A nil value changes nothing.
func (n *Node) Set(key string, value *Node) *Node {
	if value == nil {
		return n
	}
	if i := slices.IndexFunc(n.Pairs, func(pair Pair) bool { return pair.Key.Text == key }); i >= 0 {
		n.Pairs[i].Value = value
	} else {
		n.Pairs = append(n.Pairs, Pair{String(key), value})
	}
	return n
}

// Without returns a shallow copy of a map that lacks the keys. For anything else it returns an empty map.
func (n *Node) Without(keys ...string) *Node {
	if !n.IsMap() {
		return NewMap()
	}
	rest := *n
	rest.Pairs = slices.DeleteFunc(slices.Clone(n.Pairs), func(pair Pair) bool { return slices.Contains(keys, pair.Key.Text) })
	return &rest
}

// Lost reports whether the schema left out something under one of the keys, or, given none, anything.
func (n *Node) Lost(keys ...string) bool {
	return n != nil && slices.ContainsFunc(n.Refused, func(key string) bool { return keys == nil || slices.Contains(keys, key) })
}

// Merge lays each node on top of those before it: maps merge, and anything else replaces. It passes over nil.
func Merge(layers ...*Node) *Node {
	var showing []*Node
	for _, layer := range layers {
		switch {
		case layer == nil:
		case layer.IsMap() && len(showing) > 0 && showing[0].IsMap():
			showing = append(showing, layer)
		default:
			showing = append(showing[:0], layer)
		}
	}
	switch len(showing) {
	case 0:
		return nil
	case 1:
		return showing[0]
	}
	merged := *showing[0]
	merged.Pos, merged.Pairs = showing[len(showing)-1].Pos, make([]Pair, 0, len(merged.Pairs))
	index, stacks := make(map[string]int, cap(merged.Pairs)), map[int][]*Node{}
	for _, layer := range showing {
		for _, pair := range layer.Pairs {
			i, ok := index[pair.Key.Text]
			if !ok {
				index[pair.Key.Text], merged.Pairs = len(merged.Pairs), append(merged.Pairs, pair)
				continue
			}
			if stacks[i] == nil {
				stacks[i] = []*Node{merged.Pairs[i].Value}
			}
			merged.Pairs[i].Key, stacks[i] = pair.Key, append(stacks[i], pair.Value)
		}
	}
	for i, stack := range stacks {
		merged.Pairs[i].Value = Merge(stack...)
	}
	return &merged
}

// Scalars yields every scalar in a node, keys included, in the order written.
func (n *Node) Scalars() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.scalars(yield) }
}

func (n *Node) scalars(yield func(*Node) bool) (more bool) {
	if n == nil {
		return true
	}
	if n.Kind == Scalar {
		return yield(n)
	}
	return !slices.ContainsFunc(n.Items, func(item *Node) bool { return !item.scalars(yield) }) &&
		!slices.ContainsFunc(n.Pairs, func(pair Pair) bool { return !pair.Key.scalars(yield) || !pair.Value.scalars(yield) })
}

// Events counts what a YAML parser reports for a node: each scalar, and each start and end of a list or map.
func Events(n *Node) int {
	if n == nil || n.Kind == Scalar {
		return 1
	}
	events := 2
	for _, item := range n.Items {
		events += Events(item)
	}
	for _, pair := range n.Pairs {
		events += 1 + Events(pair.Value)
	}
	return events
}

// Search finds the first scalar whose text holds one of the parts.
func (n *Node) Search(parts ...string) *Node {
	for scalar := range n.Scalars() {
		if slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(scalar.Text, part) }) {
			return scalar
		}
	}
	return nil
}

// Braces writes an expression as YAML holds one.
func Braces(source string) string { return "${{ " + source + " }}" }
