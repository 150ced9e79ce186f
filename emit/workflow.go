package emit

import (
	"slices"
	"strconv"

	"example.com/specc/compiler"
	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
)

// workflow is a compiled spec on its way to YAML.
type workflow struct {
	*compiler.Workflow
	root   *tree.Node
	runner runnerForm
	// hasFirstJob says that specc-runner comes before the other jobs.
	hasFirstJob bool
	terse       bool
}

// workflowTree lays out the workflow. A spec that needs no runner comes out as it went in.
func workflowTree(compiled *compiler.Workflow, terse bool) *tree.Node {
	w := workflow{Workflow: compiled, root: compiled.Spec.Root, runner: runnerFormOf(compiled.Config), terse: terse}
	out := w.root.Without("toolchains", "targets", "templates", "report")
	if w.Plan == nil {
		return out
	}

	if w.filtersInside() {
		trigger := w.root.Get("on", "pull_request").Without("paths", "paths-ignore")
		out.Set("on", w.root.Get("on").Without().Set("pull_request", trigger))
	}
	out = out.Without("jobs")
	if w.sharesPermissions() {
		out.Set("permissions", readContents())
	} else if w.historyInherits() {
		out = out.Without("permissions")
	}
	if w.allManaged() && !w.callable() && w.root.Get("concurrency") == nil && w.runsOnPullRequests() {
		// Any other event has a group to itself, so that no run on a branch waits or is dropped.
		group := w.Plan.Spec + "-${{ github.event_name }}-${{ github.event.pull_request.number || github.run_id }}"
		out.Set("concurrency", mapping("group", group).Set("cancel-in-progress", yes()))
	}

	jobs := tree.NewMap()
	if w.hasFirstJob = w.needsFirstJob(); w.hasFirstJob {
		jobs.Set(ir.RunnerJob, w.runnerJob())
	}
	for _, job := range w.Spec.Jobs {
		node := job.Node
		if managed := w.Managed[job.ID.Text]; managed != nil {
			node = w.managedJob(managed)
		} else if job.Managed && node.Get("matrix") != nil {
			// It was refused, and is written only for lint to check its other keys. Its matrix may be huge, and is left unknown.
			node = node.Without("matrix").Set("strategy", tree.Merge(node.Get("strategy"), mapping("matrix", "${{ fromJSON(vars.UNKNOWN) }}")))
		} else if w.filtersInside() {
			node = w.afterRunner(node.Without(), "")
		}
		if w.historyInherits() && node.Get("permissions") == nil {
			node = node.Without().Set("permissions", w.root.Get("permissions"))
		}
		jobs.Pairs = append(jobs.Pairs, tree.Pair{Key: job.ID, Value: node})
	}
	if jobs.Set(ir.ReportJob, w.reportJob()); w.Plan.Report.History {
		jobs.Set(ir.HistoryJob, w.historyJob())
	}
	return out.Set("jobs", jobs)
}

func (w workflow) allManaged() bool { return len(w.Managed) == len(w.Spec.Jobs) }

func (w workflow) callable() bool { return slices.Contains(w.Plan.Events, "workflow_call") }

func (w workflow) runsOnPullRequests() bool {
	return slices.Contains(w.Plan.Events, "pull_request") || slices.Contains(w.Plan.Events, "pull_request_target")
}

// filtersInside reports whether the workflow applies the pull request's path filters itself.
func (w workflow) filtersInside() bool {
	return len(w.Plan.Report.Paths)+len(w.Plan.Report.PathsIgnore) > 0
}

// sharesPermissions reports whether the default can stand once, at the top. It
// must not reach a plain job, nor a job that inherits its caller's token.
func (w workflow) sharesPermissions() bool {
	inherits := w.callable() && w.Plan.Report.Comment || w.historyInherits()
	return w.root.Get("permissions") == nil && w.allManaged() && !inherits
}

// afterRunner makes a job wait for specc-runner, if there is one, and run only if the condition holds.
func (w workflow) afterRunner(job *tree.Node, condition string) *tree.Node {
	if w.hasFirstJob {
		needs := tree.NewList(append([]*tree.Node{tree.String(ir.RunnerJob)}, job.Get("needs").Each()...)...)
		needs.Flow = true
		job.Set("needs", needs)
	}

	own := expr.Condition(job.Get("if").Str())
	if w.filtersInside() {
		condition = expr.And(runnerOutput("irrelevant")+" == ''", condition)
	}
	if w.hasFirstJob && checksStatus().MatchString(own) {
		// With always() or its like, `needs` no longer implies success.
		condition = expr.And("needs."+ir.RunnerJob+".result == 'success'", condition)
	}
	if condition != "" {
		combined := tree.String(expr.And(condition, own))
		if own != "" {
			combined.Pos = job.Get("if").Pos
		}
		job.Set("if", combined)
	}
	return job
}

// runnerStep is a step that the runner carries out as GitHub's custom shell,
// which needs no other shell and keeps the script in view.
func runnerStep(keys *tree.Node, command string, script *tree.Node) *tree.Node {
	return keys.Without().Set("shell", tree.String("specc-step "+command+` "{0}"`)).Set("run", script)
}

func planStep(keys *tree.Node, index int, script *tree.Node) *tree.Node {
	return runnerStep(keys, strconv.Itoa(index), script)
}

// inWorkspace keeps specc's own step out of the user's default folder, which may not exist.
func (w workflow) inWorkspace(step, job *tree.Node) *tree.Node {
	const key = "working-directory"
	if job.Get("defaults", "run", key) != nil || w.root.Get("defaults", "run", key) != nil {
		step.Set(key, tree.String("."))
	}
	return step
}
