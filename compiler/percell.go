package compiler

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
)

// perCell gives a GitHub key each cell's own value: written out when all
// agree, else through the matrix. It returns nil when no cell has one.
func (j *jobCompiler) perCell(name string, valueOf func(*cell) *tree.Node) *tree.Node {
	first := valueOf(j.cells[0])
	if !slices.ContainsFunc(j.cells, func(c *cell) bool { return !same(valueOf(c), first) }) {
		return first
	}
	resolved := func(c *cell) *tree.Node { return c.resolve(valueOf(c)) }
	if slices.ContainsFunc(j.cells, func(c *cell) bool { return hasExpression(resolved(c)) }) {
		return j.chooseAtRunTime(name, resolved)
	}
	for _, c := range j.cells {
		value := resolved(c)
		if value == nil {
			value = tree.String("")
		}
		c.added.Set("specc-"+name, value)
	}
	return tree.String(tree.Braces("matrix.specc-" + name))
}

// chooseAtRunTime handles values that cannot go into the matrix, which sees no secrets.
func (j *jobCompiler) chooseAtRunTime(name string, valueOf func(*cell) *tree.Node) *tree.Node {
	if slices.ContainsFunc(j.cells, func(c *cell) bool { return valueOf(c).IsMap() }) {
		return j.perKey(name, valueOf)
	}
	var choices []string
	var done []*tree.Node
	for _, c := range j.cells {
		value := valueOf(c)
		if value.IsNull() || slices.ContainsFunc(done, func(d *tree.Node) bool { return same(d, value) }) {
			continue
		}
		done = append(done, value)
		condition, _ := j.only(func(other *cell) bool { return same(valueOf(other), value) })
		choices = append(choices, expr.And(condition, sourceOf(value)))
	}
	return tree.String(tree.Braces(strings.Join(append(choices, "''"), " || ")))
}

func (j *jobCompiler) perKey(name string, valueOf func(*cell) *tree.Node) *tree.Node {
	// A container may be given by its image alone, and a machine by its labels.
	shorthand := map[string]string{"container": "image", "runs-on": "labels"}[name]
	asMap := func(c *cell) *tree.Node {
		if value := valueOf(c); value.IsMap() || value.IsNull() {
			return value
		}
		return tree.NewMap().Set(shorthand, valueOf(c))
	}
	merged := tree.NewMap()
	for _, c := range j.cells {
		for _, key := range keys(asMap(c)) {
			if merged.Get(key) != nil {
				continue
			}
			isList := asMap(c).Get(key).IsList() && key != shorthand
			merged.Set(key, j.perCell(name+"-"+key, func(c *cell) *tree.Node {
				value := asMap(c).Get(key)
				if value == nil && isList {
					return tree.NewList()
				}
				return value
			}))
		}
	}
	return merged
}

// sourceOf writes a scalar, or a list of them, as an expression.
func sourceOf(value *tree.Node) string {
	if !value.IsList() {
		return expr.Source(value.Text)
	}
	items := make([]string, len(value.Items))
	for i, item := range value.Items {
		items[i] = tree.Braces("toJSON(" + expr.Source(item.Text) + ")")
	}
	return "fromJSON(" + expr.Source("["+strings.Join(items, ",")+"]") + ")"
}

// only returns the condition that holds in exactly the chosen cells. It is empty when all are.
func (j *jobCompiler) only(chosen func(*cell) bool) (condition string, some bool) {
	in := slices.DeleteFunc(slices.Clone(j.cells), func(c *cell) bool { return !chosen(c) })
	if len(in) == 0 || len(in) == len(j.cells) {
		return "", len(in) > 0
	}
	for _, axis := range []string{targetAxis, toolchainAxis} {
		var names []string
		for _, c := range in {
			if name := c.values.Get(axis).Str(); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		tellsApart := !slices.ContainsFunc(j.cells, func(c *cell) bool {
			return !chosen(c) && containsFold(names, c.values.Get(axis).Str())
		})
		if tellsApart && !slices.Contains(names, "") {
			return oneOf("matrix."+axis, names), true
		}
	}
	ids := make([]string, len(in))
	for i, c := range in {
		ids[i] = c.id()
	}
	return oneOf("matrix."+ir.CellKey, ids), true
}

func oneOf(subject string, values []string) string {
	if len(values) == 1 {
		return subject + " == " + expr.Source(values[0])
	}
	list, _ := json.Marshal(values) // strings always encode
	return "contains(fromJSON(" + expr.Source(string(list)) + "), " + subject + ")"
}

func same(a, b *tree.Node) bool { return a == b || reflect.DeepEqual(data(a), data(b)) }

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(candidate string) bool { return strings.EqualFold(candidate, name) })
}
