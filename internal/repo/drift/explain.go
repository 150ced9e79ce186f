package drift

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/stamp"
)

// explain says what changes between two different texts of a file.
func explain(file, before, after string) []string {
	switch {
	case stamp.IsWorkflow(file):
		return explainData(parseWorkflow(before), parseWorkflow(after), "it is not valid YAML")
	case path.Base(file) == "plan.json":
		return explainData(parsePlan(before), parsePlan(after), "it is not valid JSON")
	}
	edits := udiff.Lines(before, after)
	return []string{fmt.Sprintf("the text differs from line %d on", 1+strings.Count(before[:edits[0].Start], "\n"))}
}

const sameMeaning = "only comments, layout, line numbers or the order of keys differ"

func explainData(before, after *tree.Node, unreadable string) []string {
	if before == nil || after == nil {
		return []string{unreadable}
	}
	d := differ{actions: map[[2]*tree.Node][]string{}}
	switch d.compare(nil, before, after); {
	case d.changes != nil:
		return foldCells(d.changes)
	case d.echoes != nil:
		return d.echoes
	}
	return []string{sameMeaning}
}

func parseWorkflow(text string) *tree.Node {
	root, faults := tree.Parse("", []byte(text))
	if faults.HasErrors() {
		return nil
	}
	return root
}

func parsePlan(text string) *tree.Node {
	var plan map[string]any
	if json.Unmarshal([]byte(text), &plan) != nil {
		return nil
	}
	for _, job := range objects(plan["jobs"]) {
		handOutShared(job)
	}
	return fromJSON(plan).Without("digest", "expressions")
}

// handOutShared gives each cell the actions that the plan stores once for several.
// Cells that have no others get the very same node, which is then compared once.
func handOutShared(job map[string]any) {
	groups, nodes := objects(job["shared"]), map[string]*tree.Node{}
	for i, cell := range objects(job["cells"]) {
		var memberships []int
		for at, group := range groups {
			if indexes, _ := group["cells"].([]any); slices.Contains(indexes, any(float64(i))) {
				memberships = append(memberships, at)
			}
		}
		own, _ := cell["actions"].(map[string]any)
		key := fmt.Sprint(memberships, own)
		if memberships != nil && nodes[key] == nil {
			all := maps.Collect(maps.All(own))
			for _, at := range memberships {
				actions, _ := groups[at]["actions"].(map[string]any)
				maps.Copy(all, actions)
			}
			nodes[key] = byStep(fromJSON(all))
		}
		if memberships != nil {
			cell["actions"] = nodes[key]
		}
	}
	delete(job, "shared")
}

// objects lists the objects of a JSON array, which may have been edited into anything.
func objects(value any) (all []map[string]any) {
	items, _ := value.([]any)
	for _, item := range items {
		if object, ok := item.(map[string]any); ok {
			all = append(all, object)
		}
	}
	return all
}

// fromJSON leaves out the places in the spec, which move with every added line.
func fromJSON(value any) *tree.Node {
	switch value := value.(type) {
	case map[string]any:
		node := tree.NewMap()
		for _, key := range slices.Sorted(maps.Keys(value)) {
			child := fromJSON(value[key])
			if key == "actions" && child.IsMap() {
				child = byStep(child)
			}
			if key != "source" || !child.IsMap() {
				node.Pairs = append(node.Pairs, tree.Pair{Key: tree.String(key), Value: child})
			}
		}
		return node
	case []any:
		node := tree.NewList()
		for _, item := range value {
			node.Items = append(node.Items, fromJSON(item))
		}
		return node
	case *tree.Node:
		return value
	case string:
		return tree.String(value)
	case nil:
		return tree.Literal("null")
	}
	return tree.Literal(fmt.Sprint(value))
}

// byStep lists a cell's actions without their steps' numbers, which move with every added step.
func byStep(actions *tree.Node) *tree.Node {
	slices.SortStableFunc(actions.Pairs, func(a, b tree.Pair) int { return cmp.Compare(len(a.Key.Text), len(b.Key.Text)) })
	list := tree.NewList()
	for _, pair := range actions.Pairs {
		list.Items = append(list.Items, pair.Value)
	}
	return list
}

// foldCells says once what changed alike in several cells of a job.
func foldCells(changes []string) (folded []string) {
	type group struct{ index, cells int }
	groups := map[[2]string]*group{}
	for _, change := range changes {
		job, rest, inCell := strings.Cut(change, ": cell ")
		_, what, within := strings.Cut(rest, ": ")
		if g := groups[[2]string{job, what}]; g != nil {
			g.cells++
			folded[g.index] = fmt.Sprintf("%s: %d cells: %s", job, g.cells, what)
			continue
		}
		if inCell && within {
			groups[[2]string{job, what}] = &group{len(folded), 1}
		}
		folded = append(folded, change)
	}
	return folded
}
