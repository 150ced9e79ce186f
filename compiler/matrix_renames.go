package compiler

import (
	"fmt"
	"slices"
	"strings"

	"example.com/specc/internal/matrix"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
)

// renaming is an entry of include that has an id. It was most likely meant to
// add a cell, but by GitHub's rule it extends any combination that it matches.
type renaming struct {
	id    *tree.Node
	name  string // the id as part of a cell's
	group *matrix.Group
	order int
}

// renames checks the entries that give their ids to combinations of the product.
type renames struct {
	*product
	byGroup map[*matrix.Group][]*renaming
	// clashing holds the ids that are in an error.
	clashing map[*tree.Node]bool
	reported map[*renaming]bool
}

// checkRenames returns the rows whose ids are not in doubt.
func (j *jobCompiler) checkRenames(p *product, rows []*row) []*row {
	if p.AxisIndex("id") >= 0 {
		return rows
	}
	c := renames{p, map[*matrix.Group][]*renaming{}, map[*tree.Node]bool{}, map[*renaming]bool{}}
	for i, entry := range p.Include {
		if id, group := entry.Get("id"), p.GroupOf(i); id != nil {
			c.byGroup[group] = append(c.byGroup[group], &renaming{id, segment(id), group, i})
		}
	}
	var firsts []*renaming
	renamed := map[*renaming]*row{}
	cells := map[string]int{} // by name
	for _, r := range rows {
		if first := c.checkRow(r); first != nil {
			if cells[first.name]++; renamed[first] == nil {
				firsts, renamed[first] = append(firsts, first), r
			}
		}
	}
	if j.plan.Product != "" {
		c.checkUnchosen(firsts)
	}
	for _, first := range firsts {
		// An id that several cells take is a duplicate, and that says enough.
		if !c.clashing[first.id] && cells[first.name] == 1 && !j.refused {
			c.warn(first, renamed[first].choice)
		}
	}
	return slices.DeleteFunc(slices.Clone(rows), func(r *row) bool { return r.choice != nil && c.clashing[r.values.Get("id")] })
}

// checkRow returns the first entry that renames a row, and reports those that give it another id.
func (c *renames) checkRow(r *row) (first *renaming) {
	for _, group := range r.groups {
		if entries := c.byGroup[group]; len(entries) > 0 && (first == nil || entries[0].order < first.order) {
			first = entries[0]
		}
	}
	for _, group := range r.groups {
		entries := c.byGroup[group]
		if len(entries) == 0 {
			continue
		}
		if entries[0].name != first.name {
			c.refuse(first, entries[0], r.choice)
		}
		// The others match what the group's first does, so one row settles them.
		for _, later := range entries[1:] {
			if later.name != entries[0].name {
				c.refuse(entries[0], later, r.choice)
			}
		}
		c.byGroup[group] = entries[:1]
	}
	return first
}

// checkUnchosen looks for two entries that meet in a combination which pairwise passed over.
func (c *renames) checkUnchosen(entries []*renaming) {
	slices.SortFunc(entries, func(a, b *renaming) int { return a.order - b.order })
	for i, second := range entries {
		for _, first := range entries[:i] {
			if first.name == second.name || c.reported[second] {
				continue
			}
			if choice := c.First(c.works, first.group, second.group); choice != nil {
				c.refuse(first, second, choice)
			}
		}
	}
}

func (c *renames) refuse(first, second *renaming, choice []int) {
	c.clashing[first.id], c.clashing[second.id] = true, true
	if c.reported[second] {
		return
	}
	c.reported[second] = true
	values := c.spell(choice)
	problem := c.job.failf(second.id, "conflicting-ids", "the rows %q and %q both extend the cell %s, which can have only one id",
		first.name, second.name, values)
	problem.Hint = "to get two cells, put " + values + " under `exclude`, and give both rows all of those values"
	problem.Notes = []diag.Note{{Pos: first.id.Pos, Message: fmt.Sprintf("%q extends it first", first.name)}}
}

func (c *renames) warn(entry *renaming, choice []int) {
	values := c.spell(choice)
	c.job.problems.Warnf(entry.id.Pos, "renamed-cell", "the row %q adds no cell: it extends and renames the cell %s", entry.name, values).
		Hint = "to keep both, put " + values + " under `exclude` and under `include`, and give this row all of those values; " +
		"to rename the cell, add `# specc: ignore renamed-cell`"
}

// spell writes a combination as an entry of exclude.
func (c *renames) spell(choice []int) string {
	var pairs []string
	for i, axis := range c.Axes[:min(len(c.Axes), matrix.MostListed)] {
		pairs = append(pairs, axis.Key.Text+": "+inline(axis.Values[choice[i]]))
	}
	if len(pairs) < len(c.Axes) {
		pairs = append(pairs, "...")
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

// inline writes a value as YAML on one line, with no more than the start of a large one.
func inline(value *tree.Node) string {
	var parts []string
	for _, item := range value.Items[:min(len(value.Items), matrix.MostListed)] {
		parts = append(parts, inline(item))
	}
	for _, pair := range value.Pairs[:min(len(value.Pairs), matrix.MostListed)] {
		parts = append(parts, pair.Key.Text+": "+inline(pair.Value))
	}
	if len(parts) < len(value.Items)+len(value.Pairs) {
		parts = append(parts, "...")
	}
	switch {
	case value.IsList():
		return "[" + strings.Join(parts, ", ") + "]"
	case value.IsMap():
		return "{" + strings.Join(parts, ", ") + "}"
	case value.IsNull():
		return "null"
	case value.Plain && !strings.ContainsAny(value.Text, ",[]{}"):
		return value.Text
	}
	return fmt.Sprintf("%q", value.Text)
}
