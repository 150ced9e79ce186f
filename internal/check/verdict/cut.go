package verdict

import (
	"slices"
	"strconv"

	"example.com/specc/internal/syntax/shape"
	"example.com/specc/internal/syntax/tree"
)

// A value within these goes to CUE whole. Past them CUE's cost grows faster than the value.
const (
	partValues = 200
	partDepth  = 8
)

// cutter makes small parts of a large value, which all pass just if the whole
// does. That holds since the deriver takes no CUE that ties an item or an entry
// to another. One that has been in a part is left out from then on, so thousands
// of rows cost no more than their different entries.
type cutter struct {
	room int // the values in a part
	seen map[entry]bool
	// lifted has a list for each definition that is being cut. It takes the parts of the values of that definition further in.
	lifted map[string]*[]*tree.Node
}

type entry struct {
	form       *shape.Rule
	key, value string
}

func newCutter(room int) *cutter {
	return &cutter{room: room, seen: map[entry]bool{}, lifted: map[string]*[]*tree.Node{}}
}

func (c *cutter) cut(form *shape.Rule, n *tree.Node) []*tree.Node {
	if values, depth := measure(n); values <= c.room && depth <= partDepth {
		return []*tree.Node{n}
	}
	return c.batches(form, n)
}

// parts has at least one part.
func (c *cutter) parts(rule *shape.Rule, n *tree.Node) []*tree.Node {
	form := rule.Form(n)
	if form == nil {
		return []*tree.Node{n}
	}
	switch outer := c.lifted[rule.Ref]; {
	case rule.Ref != "" && outer == nil:
		var inner []*tree.Node
		c.lifted[rule.Ref] = &inner
		defer delete(c.lifted, rule.Ref)
		parts := c.batches(form, n)
		return append(parts, inner...)
	case outer != nil && !form.NonEmpty && !slices.ContainsFunc(form.AllFields(), func(field shape.Field) bool { return field.Required }):
		parts := c.batches(form, n)
		*outer = append(*outer, parts...)
		return []*tree.Node{emptied(n)}
	}
	return c.batches(form, n)
}

// batches deals out the new items or entries of a list or a mapping.
func (c *cutter) batches(form *shape.Rule, n *tree.Node) []*tree.Node {
	all, room := []*tree.Node{emptied(n)}, c.room
	// place finds a batch with room for a part. It is nil for a part that has been seen.
	place := func(key string, part *tree.Node) *tree.Node {
		id := entry{form, key, fingerprint(part)}
		if c.seen[id] {
			return nil
		}
		c.seen[id] = true
		values, _ := measure(part)
		if last := all[len(all)-1]; values > room && room < c.room || last.Get(key) != nil {
			all, room = append(all, emptied(n)), c.room
		}
		room -= values
		return all[len(all)-1]
	}
	for _, item := range n.Items {
		for _, part := range c.parts(form.Items, item) {
			if batch := place("", part); batch != nil {
				batch.Items = append(batch.Items, part)
			} else if form.NonEmpty && all[0].Items == nil {
				all[0].Items = []*tree.Node{part}
			}
		}
	}
	var required []tree.Pair
	for _, pair := range n.Pairs {
		parts := []*tree.Node{pair.Value}
		if rule := form.Under(pair.Key.Text); rule != nil {
			parts = c.parts(rule, pair.Value)
		}
		if field := form.Field(pair.Key.Text); field != nil && field.Required {
			required = append(required, tree.Pair{Key: pair.Key, Value: parts[0]})
		}
		for _, part := range parts {
			if batch := place(pair.Key.Text, part); batch != nil {
				batch.Pairs = append(batch.Pairs, tree.Pair{Key: pair.Key, Value: part})
			}
		}
	}
	for _, batch := range all {
		for _, pair := range required {
			if batch.Get(pair.Key.Text) == nil {
				batch.Pairs = append(batch.Pairs, pair)
			}
		}
	}
	return all
}

func measure(n *tree.Node) (values, depth int) {
	add := func(inner *tree.Node) {
		innerValues, innerDepth := measure(inner)
		values, depth = values+innerValues, max(depth, innerDepth)
	}
	for _, item := range n.Items {
		add(item)
	}
	for _, pair := range n.Pairs {
		add(pair.Value)
	}
	return values + 1, depth + 1
}

// fingerprint is the same for values that are written the same.
func fingerprint(n *tree.Node) string { return string(appendFingerprint(nil, n)) }

func appendFingerprint(text []byte, n *tree.Node) []byte {
	text = strconv.AppendBool(append(text, '(', byte(n.Kind)), n.Plain)
	text = append(append(strconv.AppendInt(text, int64(len(n.Text)), 10), ':'), n.Text...)
	for _, item := range n.Items {
		text = appendFingerprint(text, item)
	}
	for _, pair := range n.Pairs {
		text = appendFingerprint(appendFingerprint(text, pair.Key), pair.Value)
	}
	return append(text, ')')
}
