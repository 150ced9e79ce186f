package drift

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/tree"
)

// A differ lists how two workflows, or two plans, differ in meaning.
type differ struct {
	changes []string
	// echoes are changes to values that specc derives. They say nothing new beside the changes that caused them.
	echoes []string
	// actions holds the changes between two lists of actions, less the cell that they were found in.
	actions map[[2]*tree.Node][]string
	// plans are those in the workflows' steps. They are compared last, as plans.
	plans []planPair
}

// A place is a path from the root, in words: "job test", "permissions", "contents".
type place []string

func (p place) below(name string) place { return append(slices.Clip(p), name) }

func (p place) String() string { return strings.Join(p, ": ") }

func (p place) last() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1]
}

// nouns name the members of a collection.
var nouns = map[string]string{"jobs": "job", "steps": "step", "cells": "cell", "include": "row"}

// member is the place of one of a collection's members.
func (p place) member(name string) place {
	if noun, ok := nouns[p.last()]; ok {
		return p[:len(p)-1].below(noun + " " + name)
	}
	return p.below(name)
}

func (d *differ) say(at place, what string) {
	d.changes = append(d.changes, strings.TrimSpace(at.String()+" "+what))
}

func (d *differ) compare(at place, before, after *tree.Node) {
	switch {
	case before.IsMap() && after.IsMap():
		before, after = d.takePlans(before, after)
		d.compareMaps(at, before, after)
	case before.IsList() && after.IsList() && at.last() == "actions":
		d.compareActions(at, before, after)
	case before.IsList() && after.IsList():
		d.compareLists(at, before.Items, after.Items)
	case same(before, after):
	case at.last() == "shell" && strings.HasPrefix(before.Text, "specc-step ") && strings.HasPrefix(after.Text, "specc-step "):
		d.echoes = append(d.echoes, at.String()+" "+contrast(before, after))
	case strings.Contains(before.Text+after.Text, "\n") && before.IsScalar() && after.IsScalar():
		d.say(at, changedLine(before.Text, after.Text))
	default:
		d.say(at, contrast(before, after))
	}
}

func (d *differ) compareMaps(at place, before, after *tree.Node) {
	olds, news := byKey(before), byKey(after)
	for _, pair := range before.Pairs {
		if now, ok := news[pair.Key.Text]; ok {
			d.compare(at.member(pair.Key.Text), pair.Value, now)
		} else {
			d.say(at.member(pair.Key.Text), "removed")
		}
	}
	for _, pair := range after.Pairs {
		if _, ok := olds[pair.Key.Text]; ok {
			continue
		}
		if pair.Value.IsNull() || at.last() == "jobs" {
			d.say(at.member(pair.Key.Text), "added")
		} else {
			d.say(at.member(pair.Key.Text), "added: "+show(pair.Value))
		}
	}
}

func (d *differ) compareActions(at place, before, after *tree.Node) {
	cell, pair := at[:len(at)-1].String(), [2]*tree.Node{before, after}
	changes, known := d.actions[pair]
	if !known {
		inner := differ{actions: d.actions}
		inner.compareLists(at, before.Items, after.Items)
		for _, change := range inner.changes {
			changes = append(changes, strings.TrimPrefix(change, cell))
		}
		d.actions[pair] = changes
	}
	for _, change := range changes {
		d.changes = append(d.changes, cell+change)
	}
}

func byKey(node *tree.Node) map[string]*tree.Node {
	values := map[string]*tree.Node{}
	for _, pair := range node.Pairs {
		values[pair.Key.Text] = pair.Value
	}
	return values
}

// compareLists matches items by their labels, so that one new step does not change all that follow.
func (d *differ) compareLists(at place, before, after []*tree.Node) {
	unmatched := map[string][]int{}
	for i, item := range after {
		_, name := label(at, item)
		unmatched[name] = append(unmatched[name], i)
	}
	var matched []int
	for _, item := range before {
		where, name := label(at, item)
		if len(unmatched[name]) == 0 {
			d.say(where, "removed")
			continue
		}
		i := unmatched[name][0]
		unmatched[name], matched = unmatched[name][1:], append(matched, i)
		d.compare(where, item, after[i])
	}
	for i, item := range after {
		if where, name := label(at, item); slices.Contains(unmatched[name], i) {
			d.say(where, "added")
		}
	}
	if !slices.IsSorted(matched) {
		d.say(at, "reordered")
	}
}

// label names an item of a list, and gives its place.
func label(list place, item *tree.Node) (place, string) {
	var name string
	switch {
	case item.Get(ir.CellKey) != nil:
		name = item.Get(ir.CellKey).Str()
		return append(slices.Clip(list[:1]), "cell "+name), name
	case list.last() == "cells":
		name = cellName(item.Get("id").Str())
	case list.last() == "jobs":
		name = item.Get("id").Str()
	case list.last() == "steps" && item.IsMap():
		script, _, _ := strings.Cut(item.Get("run").Str(), "\n")
		name = cmp.Or(item.Get("name").Str(), item.Get("id").Str(), strings.TrimSuffix(item.Get("uses").Str(), "@"), script)
		name = strconv.Quote(clip(name))
	case list.last() == "actions" && len(item.Pairs) == 1:
		return list[:len(list)-1].below("step"), item.Pairs[0].Key.Text
	case item.Get("name").IsScalar():
		name = item.Get("name").Str()
	default:
		return list.member(show(item)), flow(item)
	}
	return list.member(name), name
}

// cellName is an id without its spec and job.
func cellName(id string) string {
	parts := strings.SplitN(id, "/", 3)
	return parts[len(parts)-1]
}

func same(a, b *tree.Node) bool {
	return a.Kind == tree.Scalar && b.Kind == tree.Scalar && flow(a) == flow(b)
}
