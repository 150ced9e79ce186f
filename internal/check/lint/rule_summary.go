package lint

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/spec"
)

// checkSummaries finds a job that only stands for the jobs that it needs, so that
// one check can be required, and that cannot fail for them. GitHub counts a skipped job as passed.
func checkSummaries(s *spec.Spec, faults *diag.List) {
	if !slices.ContainsFunc([]string{"pull_request", targetEvent, "merge_group", "push", "workflow_call"}, func(event string) bool { return triggers(s.Root.Get("on"), event) }) {
		return
	}
	needed, runsAfterFailure := map[string]bool{}, map[string]bool{}
	for _, job := range s.Jobs {
		for _, need := range job.Node.Get("needs").Each() {
			needed[need.Str()] = true
		}
		// An old recipe has two jobs of one name, for success and for failure.
		if name := job.Node.Get("name").Str(); name != "" && outlivesFailure(job.Node) {
			runsAfterFailure[name] = true
		}
	}
	for _, job := range s.Jobs {
		needs := job.Node.Entry("needs")
		if needs.Key == nil || job.Managed || job.Broken || needed[job.ID.Text] || job.Node.Get("environment") != nil || job.Node.Get("steps") == nil {
			continue
		}
		if slices.ContainsFunc(job.Node.Get("steps").Each(), func(step *tree.Node) bool {
			return step.Get("uses") != nil && !ir.ChecksOut(step) && !judgesNeeds(step)
		}) {
			continue
		}
		j := newAuditedJob(s.Root, job, faults)
		condition := strings.Trim(job.Node.Get("if").Str(), "${} ")
		readsResults := j.mentions("result") && j.mentions("needs.", "needs[") || strings.Contains(strings.ReplaceAll(j.text, " ", ""), "(needs)")
		switch sumsUp, canFail := j.onlySumsUp(readsResults); {
		case !sumsUp, condition == "false", strings.Contains(condition, "github.ref"):
		case !outlivesFailure(job.Node) && !runsAfterFailure[job.Node.Get("name").Str()]:
			faults.Warnf(needs.Key.Pos, "summary-cannot-fail", "the job %q is skipped when a job that it needs fails, and a skipped job passes as a required check", job.ID.Text).
				Hint = "add `if: always()`, and fail unless each of needs.*.result is success"
		case (condition == "always()" || condition == "!cancelled()") && (!readsResults || !canFail):
			faults.Warnf(job.Node.Get("if").Pos, "summary-cannot-fail", "the job %q passes whatever became of the jobs that it needs", job.ID.Text).
				Hint = "fail unless each of needs.*.result is success"
		}
	}
}

func judgesNeeds(step *tree.Node) bool { return strings.Contains(step.Get("uses").Str(), "alls-green") }

func outlivesFailure(job *tree.Node) bool {
	return containsAny(strings.ToLower(strings.ReplaceAll(job.Get("if").Str(), " ", "")), "always()", "cancelled()", "failure()", "!success()")
}

// onlySumsUp holds for a job that does no work: it prints words, or judges the results of others.
func (j *auditedJob) onlySumsUp(readsResults bool) (sumsUp, canFail bool) {
	for _, step := range j.Node.Get("steps").Each() {
		s := j.scriptOf(step)
		switch {
		case judgesNeeds(step):
			canFail = true
		case ir.ChecksOut(step):
		case s == nil || len(s.parsed().Stmts) == 0:
			return false, false
		}
	}
	for s, stmt := range search[*syntax.Stmt](j, "") {
		c := s.command(stmt.Cmd)
		_, compares := stmt.Cmd.(*syntax.TestClause)
		writes := slices.ContainsFunc(stmt.Redirs, func(r *syntax.Redirect) bool { return r.Op == syntax.AppOut || r.Op == syntax.RdrOut })
		switch {
		case writes:
			return false, false
		case c.name == "" && !compares, c.name == "set", c.name == "echo", c.succeeds():
		case c.name == "exit", readsResults && (compares || slices.Contains([]string{"false", "jq", "[", "test", "grep"}, c.name)):
			canFail = true
		default:
			return false, false
		}
	}
	return !j.mentions(".outputs"), canFail
}
