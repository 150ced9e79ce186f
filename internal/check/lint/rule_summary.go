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
		j := newAuditedJob(s.Root, job, faults)
		readsResults := j.mentions(".result", "(needs)", "needs.*")
		switch condition := job.Node.Get("if"); {
		case !j.onlySumsUp(readsResults):
		case !outlivesFailure(job.Node) && !runsAfterFailure[job.Node.Get("name").Str()]:
			faults.Warnf(needs.Key.Pos, "summary-cannot-fail", "the job %q is skipped when a job that it needs fails, and a skipped job passes as a required check", job.ID.Text).
				Hint = "add `if: always()`, and fail unless each of needs.*.result is success"
		case !readsResults && !j.mentions("exit 1") && slices.Contains([]string{"always()", "!cancelled()"}, strings.Trim(condition.Str(), "${} ")):
			faults.Warnf(condition.Pos, "summary-cannot-fail", "the job %q passes whatever became of the jobs that it needs", job.ID.Text).
				Hint = "fail unless each of needs.*.result is success"
		}
	}
}

func outlivesFailure(job *tree.Node) bool {
	return containsAny(strings.ToLower(strings.ReplaceAll(job.Get("if").Str(), " ", "")), "always()", "cancelled()", "failure()", "!success()")
}

// onlySumsUp holds for a job that does no work: it prints words, or judges the results of others.
func (j *auditedJob) onlySumsUp(readsResults bool) bool {
	for _, step := range j.Node.Get("steps").Each() {
		if uses := step.Get("uses"); uses != nil && !ir.ChecksOut(step) && !strings.Contains(uses.Text, "alls-green") {
			return false
		}
	}
	if j.mentions(".outputs") {
		return false
	}
	for s, stmt := range search[*syntax.Stmt](j, "") {
		c := s.command(stmt.Cmd)
		judges := c.name == "exit" || readsResults && slices.Contains([]string{"false", "jq", "[", "test", "grep", "set"}, c.name)
		if c.name != "" && !c.succeeds() && !judges || slices.ContainsFunc(stmt.Redirs, func(r *syntax.Redirect) bool { return r.Op == syntax.AppOut || r.Op == syntax.RdrOut }) {
			return false
		}
	}
	return !slices.ContainsFunc(j.scripts, func(s *script) bool { return s.unread })
}
