package emit

import (
	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
)

const pushToDefaultBranch = "github.event_name == 'push' && github.ref == format('refs/heads/{0}', github.event.repository.default_branch)"

// The report's job writes the first, and may have left it on the machine where the history's job downloads the second.
const (
	recordFolder  = runFolder + "-record"
	historyFolder = runFolder + "-history"
)

// handOnRecord gives the history's job what the report has merged, also from a red run.
func (w workflow) handOnRecord() *tree.Node {
	step := upload("Hand the record to the history", "always() && "+pushToDefaultBranch, w.artifactPrefix()+"-record", recordFolder)
	step.Get("with").Set("retention-days", tree.Literal(runnerDays)).Set("if-no-files-found", tree.String("ignore"))
	return step
}

// historyJob is the only job that can push. It checks nothing out, and reads the record as data.
func (w workflow) historyJob() *tree.Node {
	needs, condition := tree.NewList(tree.String(ir.ReportJob)), "!cancelled() && "+pushToDefaultBranch
	if needs.Flow = true; w.hasFirstJob {
		needs.Items = append([]*tree.Node{tree.String(ir.RunnerJob)}, needs.Items...)
		condition = expr.And(condition, "needs."+ir.RunnerJob+".result == 'success'")
	}
	job := mapping("name", w.Plan.Workflow+" history").Set("needs", needs).Set("if", tree.String(tree.Braces(condition))).
		Set("runs-on", w.RunsOn).Set("timeout-minutes", tree.Literal("15"))
	// A called workflow may ask for no more than its caller grants. One that asks at its top is sure to have it.
	if top := w.root.Get("permissions"); !w.callable() || top.Str() == "write-all" || top.Get("contents").Str() == "write" {
		job.Set("permissions", mapping("contents", "write"))
	}
	// Unlike a name, a pattern may find nothing.
	record := mapping("pattern", w.artifactPrefix()+"-record", "path", historyFolder).Set("merge-multiple", yes())
	add := mapping("name", "Add it to the history").Set("env", mapping("GITHUB_TOKEN", "${{ github.token }}", "SPECC_RECORD", historyFolder))
	return job.Set("steps", tree.NewList(append(w.installRunner(nil, nil),
		mapping("name", "Download the record", "uses", "actions/download-artifact").Set("with", record),
		runnerStep(w.inWorkspace(add, nil), "history", tree.String("# pushes the record to refs/specc/history\n")),
	)...))
}

// historyInherits holds where the history's job may need its caller's token. No default may then stand at the top.
func (w workflow) historyInherits() bool { return w.callable() && w.Plan.Report.History }
