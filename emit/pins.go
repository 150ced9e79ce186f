package emit

import (
	"slices"
	"strings"

	"example.com/specc/internal/model/lock"
	"example.com/specc/internal/model/version"
	"example.com/specc/internal/syntax/tree"
)

// Use is a `uses` value. Those of specc's own steps are written with no ref.
type Use struct{ Written, Pinned *tree.Node }

// pin replaces a ref that the lock knows with `COMMIT # tag`.
func pin(value *tree.Node, pins lock.Lock) *tree.Node {
	action, _, hasRef := strings.Cut(value.Text, "@")
	action = strings.TrimSuffix(action, lock.ToolMark)
	found, ok := pins[lock.Key(value.Text)]
	switch written := value.Pos.File != ""; {
	case !ok && !written && !hasRef:
		// A published runner with no pin is an error of its own, which the missing ref must not repeat.
		return tree.String(action + "@" + lock.RunnerTag + version.Release)
	case !ok, written && !hasRef:
		return value
	}
	pinned := &tree.Node{Pos: value.Pos, Text: action + "@" + found.Commit}
	if found.Ref != found.Commit {
		pinned.Comment = found.Ref
	}
	return pinned
}

// mapUses copies a workflow, with the `uses` of each job and step passed
// through change. They end up in block style, where stamps and bots find them.
func mapUses(workflow *tree.Node, change func(*tree.Node) *tree.Node) *tree.Node {
	return mapKey(workflow, "jobs", func(jobs *tree.Node) *tree.Node {
		return mapChildren(jobs, func(job *tree.Node) *tree.Node {
			return mapKey(mapKey(job, "uses", change), "steps", func(steps *tree.Node) *tree.Node {
				return mapChildren(steps, func(step *tree.Node) *tree.Node { return mapKey(step, "uses", change) })
			})
		})
	})
}

func mapKey(node *tree.Node, key string, change func(*tree.Node) *tree.Node) *tree.Node {
	value := node.Get(key)
	if value == nil {
		return node
	}
	changed := node.Without().Set(key, change(value))
	changed.Flow = false
	return changed
}

func mapChildren(node *tree.Node, change func(*tree.Node) *tree.Node) *tree.Node {
	changed := *node
	changed.Flow, changed.Items, changed.Pairs = false, slices.Clone(node.Items), slices.Clone(node.Pairs)
	for i, item := range node.Items {
		changed.Items[i] = change(item)
	}
	for i, pair := range node.Pairs {
		changed.Pairs[i].Value = change(pair.Value)
	}
	return &changed
}
