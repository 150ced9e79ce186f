package emit

import (
	"slices"

	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
)

const (
	restoreStep = "specc-cache"
	cacheKey    = "steps." + prepareStep + ".outputs.cache-key"
)

func hasCache(job *ir.Job) bool {
	return slices.ContainsFunc(job.Plan.Cells, func(c plan.Cell) bool { return c.Cache.Enabled != "false" })
}

func cacheEntry() *tree.Node {
	return mapping("path", tree.Braces(stepOutput(prepareStep, "cache-paths")), "key", tree.Braces(cacheKey)+"${{ github.sha }}")
}

func restoreCache(job *ir.Job) []*tree.Node {
	if !hasCache(job) {
		return nil
	}
	step := mapping("name", "Restore the compiler cache", "id", restoreStep, "if", cacheKey, "uses", "actions/cache/restore")
	return []*tree.Node{step.Set("with", cacheEntry().Set("restore-keys", tree.String(tree.Braces(cacheKey))))}
}

// saveCache keeps what later runs can read. A pull request's cache serves only itself, so it
// is saved just once, and only if the base had none. A tag's or a merge queue's would serve nobody.
func (w workflow) saveCache(job *ir.Job) []*tree.Node {
	if !hasCache(job) {
		return nil
	}
	worthIt := "startsWith(github.ref, 'refs/heads/')"
	// These have a branch as their ref too. All but the first could give that branch what a stranger's code has built.
	for _, event := range []string{"merge_group", "pull_request_target", "workflow_run", "issue_comment"} {
		if w.mayRunOn(event) {
			worthIt += " && github.event_name != '" + event + "'"
		}
	}
	if w.mayRunOn("pull_request") {
		worthIt += " || github.event_name == 'pull_request' && !" + stepOutput(restoreStep, "cache-matched-key")
	}
	// A failed test is no reason to throw a good build's cache away.
	condition := tree.Braces(expr.And("!cancelled()", cacheKey, worthIt))
	return []*tree.Node{mapping("name", "Save the compiler cache", "if", condition, "uses", "actions/cache/save").Set("with", cacheEntry())}
}

// mayRunOn allows for a called workflow, which sees its caller's event.
func (w workflow) mayRunOn(event string) bool {
	return w.callable() || slices.Contains(w.Plan.Events, event)
}
