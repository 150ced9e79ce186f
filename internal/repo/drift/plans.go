package drift

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/specc/internal/base/plantext"
	"example.com/specc/internal/syntax/tree"
)

// A planPair is two versions of the part of a plan that one step carries.
type planPair struct {
	before, after *tree.Node
	// ofCells is false for the parts of specc's own jobs, whose cells only repeat those of the others.
	ofCells bool
}

// takePlans sets aside the plans of two versions of a step, if both have one, and returns the rest.
func (d *differ) takePlans(before, after *tree.Node) (_, _ *tree.Node) {
	shell := after.Get("shell").Str()
	command, _, _ := strings.Cut(strings.TrimPrefix(shell, "specc-step "), " ")
	if !slices.Contains([]string{"load", "distribute", "report"}, command) || before.Get("run").Str() == after.Get("run").Str() {
		return before, after
	}
	pair := planPair{parsePlan(before.Get("run").Str()), parsePlan(after.Get("run").Str()), command == "load"}
	if pair.before == nil || pair.after == nil {
		return before, after
	}
	d.plans = append(d.plans, pair)
	return before.Without("run"), after.Without("run")
}

// comparePlans adds what only the plans show.
func (d *differ) comparePlans() {
	said := map[string]bool{}
	for _, change := range d.changes {
		said[change] = true
	}
	for _, pair := range d.plans {
		inner := differ{actions: d.actions}
		inner.compare(nil, pair.before, pair.after)
		for _, change := range inner.changes {
			switch {
			case said[change]:
			case pair.ofCells && strings.HasPrefix(change, "job "), strings.HasPrefix(change, "report"):
				d.changes = append(d.changes, change)
			default:
				d.echoes = append(d.echoes, "the plan: "+change)
			}
			said[change] = true
		}
	}
}

func parsePlan(text string) *tree.Node {
	var plan map[string]any
	if planJSON, err := plantext.Decode([]byte(text)); err != nil || json.Unmarshal(planJSON, &plan) != nil {
		return nil
	}
	for _, job := range objects(plan["jobs"]) {
		handOutShared(job)
	}
	return fromJSON(plan).Without("expressions")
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
