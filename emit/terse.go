package emit

import (
	"slices"

	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/plan"
	"example.com/specc/runner/stamp"
)

// A workflow that would pass GitHub's limit on size is written tersely. Its plan is
// a committed file, which the first job appends to the binaries, and it explains less.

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

// withoutOwnNames leaves it to GitHub to name specc's own steps that install, fetch and store.
func withoutOwnNames(steps []*tree.Node) []*tree.Node {
	for i, step := range steps {
		uses, shell := step.Get("uses"), step.Get("shell").Str()
		if uses != nil && uses.Pos.File == "" || shell == "sh" || shell == "powershell" || step.Get("id").Str() == planStepID {
			steps[i] = step.Without("name")
		}
	}
	return steps
}
