package emit

import (
	"slices"
	"strconv"
	"strings"

	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
)

const (
	planStepID  = "specc-plan"
	prepareStep = "specc-prepare"
	finishStep  = "specc-finish"

	installed   = "steps." + planStepID + ".outcome == 'success'"
	afterAnyEnd = "always() && " + installed
)

func stepOutput(step, name string) string { return "steps." + step + ".outputs." + name }

func (w workflow) managedSteps(job *ir.Job) []*tree.Node {
	load := w.inWorkspace(mapping("name", "Load the plan", "id", planStepID), job.Keys)
	steps := append(w.installRunner(job.Keys, job.OS), runnerStep(load, "load", carried("what each cell is, and does in each step", w.cellsPlan(job.Plan))))
	if job.Checkout != nil {
		steps = append(steps, mapping("name", "Check out", "if", job.Checkout.If, "uses", "actions/checkout").
			Set("with", job.Checkout.With).Set("env", job.Checkout.Env))
	}
	for index, step := range job.Steps {
		keys := step.Keys.Without()
		switch job.Plan.Steps[index].Kind {
		case plan.StepUses:
			steps = append(steps, keys)
		case plan.StepPrepare:
			steps = append(steps, w.goSteps(job, index)...)
			steps = append(steps, w.step(job, index, keys.Set("id", tree.String(prepareStep))))
			steps = append(steps, restoreCache(job)...)
		case plan.StepFinish:
			keys.Set("id", tree.String(finishStep)).Set("if", tree.String(afterAnyEnd))
			keys.Set("env", tree.Merge(mapping("SPECC_JOB_STATUS", "${{ job.status }}"), keys.Get("env")))
			steps = append(steps, w.baselineSteps(job, index, expr.And("!cancelled()", installed))...)
			steps = append(steps, w.step(job, index, keys))
		default:
			steps = append(steps, w.baselineSteps(job, index, expr.Condition(keys.Get("if").Str()))...)
			steps = append(steps, w.step(job, index, keys))
		}
	}
	steps = append(steps, w.uploads(job)...)
	return w.withContainerSteps(job, append(steps, w.saveCache(job)...))
}

func (w workflow) step(job *ir.Job, index int, keys *tree.Node) *tree.Node {
	step := job.Steps[index]
	if step.Script == nil {
		w.inWorkspace(keys, job.Keys)
	}
	if w.terse {
		step.Commands, step.Preface = "", ""
		return planStep(inOrder(keys, "name", "id", "if"), index, runOf(step))
	}
	return withRemarks(planStep(inOrder(keys, "name", "id", "if"), index, runOf(step)), step)
}

// baselineSteps give a step its baseline. The job holds no credentials, so only
// a second checkout can fetch it. If that fails, the step itself says why.
func (w workflow) baselineSteps(job *ir.Job, index int, condition string) []*tree.Node {
	step := job.Steps[index]
	if !step.Baseline {
		return nil
	}
	find := func(name, id, condition string) *tree.Node {
		keys := mapping("name", name, "id", id, "if", bracedIfNeeded(condition)).Set("env", step.Keys.Get("env"))
		if readsHistory(job.Plan, index) {
			keys.Set("env", tree.Merge(mapping("GITHUB_TOKEN", "${{ github.token }}"), keys.Get("env")))
		}
		return runnerStep(w.inWorkspace(keys, job.Keys), "baseline "+strconv.Itoa(index), remark("names the commit to compare with", nil))
	}
	with, env := tree.NewMap().Set("persist-credentials", no()), (*tree.Node)(nil)
	if job.Checkout != nil {
		with, env = job.Checkout.With.Without("fetch-depth"), job.Checkout.Env
	}
	checkout := func(name, wanted, ref, path string, with *tree.Node) *tree.Node {
		with.Set("ref", tree.String(tree.Braces(ref))).Set("path", tree.String(tree.Braces(path)))
		return mapping("name", name, "if", tree.Braces("!cancelled() && "+wanted), "uses", "actions/checkout").
			Set("continue-on-error", yes()).Set("with", with).Set("env", env)
	}
	id := "specc-baseline-" + strconv.Itoa(index)
	steps, ref := []*tree.Node{find("Find the baseline", id, condition)}, stepOutput(id, "ref")
	wanted := ref
	if history := stepOutput(id, "history"); step.SearchesHistory {
		// A sparse checkout fetches no contents but those of its own files.
		commits := with.Without("submodules", "lfs").Set("fetch-depth", tree.String("0")).Set("sparse-checkout", tree.String(".github"))
		steps = append(steps,
			checkout("Fetch the commits and tags", history, stepOutput(id, "head"), history, commits),
			find("Find the baseline among them", id+"-again", "!cancelled() && "+history))
		ref += " || " + stepOutput(id+"-again", "ref")
		wanted = "(" + ref + ")"
	}
	return append(steps, checkout("Check out the baseline", wanted, ref, stepOutput(id, "path"), with))
}

// readsHistory holds where the step that finds a baseline also fetches its coverage. It runs none of the project's code.
func readsHistory(job *plan.Job, index int) bool {
	return job.Steps[index].Kind == plan.StepFinish && !job.Secrets &&
		slices.ContainsFunc(job.Cells, func(c plan.Cell) bool { return c.History && c.Coverage != nil && c.Coverage.MaxDrop != "" })
}

// bracedIfNeeded spares readers the quotes that YAML puts around a leading "!".
func bracedIfNeeded(condition string) string {
	if strings.HasPrefix(condition, "!") {
		return tree.Braces(condition)
	}
	return condition
}

func (w workflow) uploads(job *ir.Job) []*tree.Node {
	prefix, slug := w.artifactPrefix(), tree.Braces(stepOutput(finishStep, "slug"))
	results := stepOutput(finishStep, "results")
	steps := []*tree.Node{upload("Upload the results", "always() && "+results, prefix+"-cell-"+slug, tree.Braces(results))}

	// Other jobs look for these by name, so only a workflow that may be called twice adds the prefix.
	suffix := slug
	if w.callable() {
		suffix += "-" + prefix
	}
	for i, name := range job.Plan.ArtifactNames() {
		folder := stepOutput(finishStep, "artifact-"+strconv.Itoa(i))
		steps = append(steps, upload("Upload "+name, "always() && "+folder, name+"-"+suffix, tree.Braces(folder)))
	}
	return steps
}
