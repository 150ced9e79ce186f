package emit

import (
	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/tree"
)

const resultsFolder = runFolder + "-results"

const aJobFailed = "contains(needs.*.result, 'failure') || contains(needs.*.result, 'cancelled')"

// A report that finds a failed job fails itself, so this runs only when there was none.
const failWithoutReport = `message="A job failed or was cancelled, and there is no report. See the log of ` + ir.RunnerJob + `."
echo "::error::$message"
echo "### ❌ $message" >> "$GITHUB_STEP_SUMMARY"
exit 1
`

// reportJob merges the cells' results, and is the one check to require.
func (w workflow) reportJob() *tree.Node {
	needs := tree.NewList()
	if needs.Flow = true; w.hasFirstJob {
		needs.Items = append(needs.Items, tree.String(ir.RunnerJob))
	}
	for _, job := range w.Plan.Jobs {
		needs.Items = append(needs.Items, tree.String(job.ID))
	}
	job := mapping("name", w.Plan.Workflow+" result").Set("needs", needs).Set("if", tree.String("always()")).
		Set("runs-on", w.RunsOn).Set("timeout-minutes", tree.Literal("15"))
	env := mapping("SPECC_NEEDS", "${{ toJSON(needs) }}", "SPECC_RESULTS", resultsFolder)
	if w.Plan.Report.History {
		env.Set("SPECC_RECORD", tree.String(recordFolder))
	}
	if job.Set("permissions", w.reportPermissions()); w.Plan.Report.Comment || w.Plan.Report.History {
		if env.Set("GITHUB_TOKEN", tree.String("${{ github.token }}")); w.callable() {
			env.Set("SPECC_INPUTS", tree.String("${{ toJSON(inputs) }}"))
		}
	}

	steps := w.installRunner(nil, nil)
	results := mapping("pattern", w.artifactPrefix()+"-cell-*", "path", resultsFolder)
	steps = append(steps,
		mapping("name", "Download the results", "uses", "actions/download-artifact").Set("with", results),
		runnerStep(w.inWorkspace(mapping("name", "Report").Set("env", env), nil), "report", carried("the cells whose results are merged into one summary", w.reportPlan())),
	)
	for i, step := range steps {
		if w.hasFirstJob {
			steps[i] = inOrder(step.Set("if", tree.String("needs."+ir.RunnerJob+".result == 'success'")), "name", "id", "if")
		}
	}
	if steps = append(w.requireOutputs(), steps...); w.Plan.Report.History {
		steps = append(steps, w.handOnRecord())
	}
	if !w.hasFirstJob {
		return job.Set("steps", tree.NewList(steps...))
	}
	// This needs no binary, so it holds also when the runner failed to build.
	judge := mapping("name", "Fail if a job did", "if", aJobFailed)
	w.inWorkspace(judge, nil).Set("shell", tree.String("sh")).Set("run", tree.String(failWithoutReport))
	return job.Set("steps", tree.NewList(append(steps, judge)...))
}

// reportPermissions is nil where the report inherits: a called workflow that asks for more than its
// caller grants is invalid. With a history it must not, or it would get the token that can push.
func (w workflow) reportPermissions() *tree.Node {
	report, permissions := w.Plan.Report, tree.NewMap()
	if report.History {
		permissions = readContents()
	} else if report.Comment && w.callable() {
		return nil
	}
	if report.Comment {
		permissions.Set("pull-requests", tree.String("write"))
	}
	return permissions
}
