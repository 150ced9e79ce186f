package emit

import (
	"strconv"

	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/tree"
)

// goSteps come before the step that prepares the cell, whose index is given.
func (w workflow) goSteps(job *ir.Job, index int) (steps []*tree.Node) {
	if job.SetupGo != nil {
		with := job.SetupGo.With.Without().Set("cache", no())
		steps = append(steps, mapping("name", "Set up Go", "if", job.SetupGo.If, "uses", "actions/setup-go").Set("with", with))
	}
	if job.FindGo == nil {
		return steps
	}
	// The runner reads go.mod, so that a change to it leaves the workflow as it is.
	const id = "specc-go"
	wanted := stepOutput(id, "version")
	find := mapping("name", "Find Go", "id", id, "if", job.FindGo.If).Set("env", job.Steps[index].Keys.Get("env"))
	// A machine that cannot reach GitHub's releases may yet get a newer Go through its module proxy.
	install := mapping("name", "Set up Go for go.mod", "if", wanted, "uses", "actions/setup-go").Set("continue-on-error", yes())
	return append(steps,
		runnerStep(w.inWorkspace(find, job.Keys), "go "+strconv.Itoa(index), remark("asks for a Go if the machine has none that is as new as go.mod's", nil)),
		install.Set("with", mapping("go-version", tree.Braces(wanted)).Set("cache", no())))
}
