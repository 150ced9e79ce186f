package emit

import (
	"slices"
	"strconv"
	"strings"

	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/plan"
	"example.com/specc/runner/stamp"
)

// A workflow that would pass GitHub's limit on size is written tersely. Its plan is
// a committed file, which the first job appends to the binaries. It explains less, and repeats less.

func committedPlan(spec string) string { return stamp.Dir + "/" + spec + ".committed.json" }

// withoutPrefaces is the plan of a workflow whose scripts have no comments above them.
func withoutPrefaces(whole *plan.Plan) *plan.Plan {
	terse := *whole
	terse.Jobs = slices.Clone(whole.Jobs)
	for i := range terse.Jobs {
		terse.Jobs[i].Steps = slices.Clone(terse.Jobs[i].Steps)
		for j := range terse.Jobs[i].Steps {
			terse.Jobs[i].Steps[j].Preface = 0
		}
	}
	return &terse
}

// withAliases has YAML name what specc repeats in the steps. Each `uses` stays written out, where stamps and bots find it.
func withAliases(root *tree.Node) *tree.Node {
	first := map[string]*tree.Node{}
	anchors := 0
	shared := func(node *tree.Node) *tree.Node {
		for scalar := range node.Scalars() {
			if scalar.Pos.File != "" {
				return node
			}
		}
		text := string(tree.Marshal(node))
		same := first[text]
		if same == nil {
			own := *node
			same, first[text] = &own, &own
		} else if same.Anchor == "" {
			anchors++
			same.Anchor = "s" + strconv.Itoa(anchors)
		}
		return same
	}
	return mapKey(root, "jobs", func(jobs *tree.Node) *tree.Node {
		return mapChildren(jobs, func(job *tree.Node) *tree.Node {
			return mapKey(job, "steps", func(steps *tree.Node) *tree.Node {
				return mapChildren(steps, func(step *tree.Node) *tree.Node {
					if step.Get("uses") == nil && !isPlanStep(step) {
						return shared(step)
					}
					return mapKey(mapKey(mapKey(step, "if", shared), "env", shared), "with", shared)
				})
			})
		})
	})
}

// isPlanStep holds for a step that stands for one of the spec's, which a reader should find in its job.
func isPlanStep(step *tree.Node) bool {
	command, _, _ := strings.Cut(strings.TrimPrefix(step.Get("shell").Str(), "specc-step "), " ")
	_, err := strconv.Atoi(command)
	return err == nil
}
