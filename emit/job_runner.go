package emit

import (
	"slices"

	"example.com/specc/internal/bundle"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/plan"
	"example.com/specc/runner/stamp"
)

// runnerDays is how long a single job of a run can be started again. After that, the whole run can.
const runnerDays = "5"

// needsFirstJob is false only for a published runner, when each job can tell by itself what to do.
func (w workflow) needsFirstJob() bool {
	return w.runner.isBuilt() || w.filtersInside() || w.callable() ||
		slices.ContainsFunc(w.Plan.Jobs, func(job plan.Job) bool { return !choiceFits(job) })
}

// runnerJob decides which cells run, and builds the binary for their platforms unless it is published.
func (w workflow) runnerJob() *tree.Node {
	job := tree.NewMap().Set("runs-on", w.RunsOn).Set("timeout-minutes", tree.Literal("15"))
	if !w.sharesPermissions() {
		job.Set("permissions", readContents())
	}
	checkout := w.runner.checkout("Check out", stamp.Dir)
	if w.filtersInside() {
		checkout.Get("with").Set("fetch-depth", tree.Literal("2"))
	}
	distribute := func(keys *tree.Node) *tree.Node {
		return runnerStep(keys, "distribute", carried("what decides which cells run", w.choicePlan()))
	}
	if !w.runner.isBuilt() {
		steps := []*tree.Node{w.runner.action(), distribute(w.inWorkspace(mapping("name", "Choose the cells", "id", "choose"), nil))}
		if w.filtersInside() {
			steps = slices.Insert(steps, 0, checkout)
		}
		return job.Set("outputs", w.runnerOutputs()).Set("steps", tree.NewList(steps...))
	}

	folder, word := w.runner.module()
	script := w.runner.fetchSource() +
		"go build -C " + word + ` -ldflags='-s -w' -o "$RUNNER_TEMP/specc-built/specc-step$(go env GOEXE)" ./` + bundle.Runner + "\n" +
		`echo "$RUNNER_TEMP/specc-built" >> "$GITHUB_PATH"` + "\n"
	handOn := upload("Hand it on", "", w.prefixFrom(stepOutput("choose", "prefix"))+"-runner", tree.Braces(stepOutput("choose", "folder")))
	handOn.Get("with").Set("retention-days", tree.Literal(runnerDays))
	return job.Set("env", w.buildEnv()).Set("outputs", w.runnerOutputs()).Set("steps", tree.NewList(
		checkout,
		setUpGo(),
		w.inWorkspace(mapping("name", "Build the runner"), nil).Set("shell", tree.String("sh")).Set("run", tree.String(script)),
		distribute(mapping("name", "Choose the cells, and build it for their platforms", "id", "choose", "working-directory", folder)),
		handOn,
	))
}

// buildEnv keeps the workflow's own env, which reaches this job too, from changing the binary.
func (w workflow) buildEnv() *tree.Node {
	// GOGC saves a seventh of the build's time, for 100 MB.
	env := mapping("CGO_ENABLED", "0", "GOFLAGS", "-trimpath -buildvcs=false", "GOWORK", "off", "GOGC", "400")
	for _, name := range []string{"GOOS", "GOARCH", "GOAMD64", "GOARM64", "GOEXPERIMENT", "GOFIPS140", "GO111MODULE", "GOTOOLCHAIN"} {
		if w.root.Get("env", name) != nil {
			env.Set(name, tree.String(""))
		}
	}
	return env
}
