// Package lint finds what the schema cannot: faults in the emitted workflow,
// through actionlint, and ways in which a plain job passes without checking anything.
//
// Only what GitHub would refuse is an error.
package lint

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/stamp"
	"example.com/specc/spec"
)

// Workflow checks a spec and the workflow that it became. Every diagnostic points into the spec.
// Repo is nil when the project's files are not at hand.
func Workflow(s *spec.Spec, emitted *tree.Node, repo *Repository) diag.List {
	faults := checkEmitted(s, emitted)
	checkLengths(s, emitted, &faults)
	checkTriggers(s.Root, &faults)
	checkPullRequestTarget(s, &faults)
	checkSummaries(s, &faults)
	for _, job := range s.Jobs {
		switch {
		case job.Managed && stamp.IsWorkflow(s.Path):
			faults.Errorf(job.ID.Pos, "not-a-workflow", "the job %q has keys of specc's, which GitHub refuses in a workflow", job.ID.Text).
				Hint = "move the file to " + spec.Dir + "; GitHub's own matrix belongs under `strategy`"
		case !job.Managed && !job.Broken:
			audit(s.Root, job, repo, &faults)
		}
	}
	return faults.Sorted()
}

func checkLengths(s *spec.Spec, emitted *tree.Node, faults *diag.List) {
	for scalar := range emitted.Scalars() {
		if len(scalar.Text) > ir.MaxExpression && utf8.RuneCountInString(scalar.Text) > ir.MaxExpression && strings.Contains(scalar.Text, "${{") {
			faults.Errorf(cmp.Or(scalar.Pos, diag.Pos{File: s.Path, Line: 1, Column: 1}), "limit", "text that holds an expression is past GitHub's limit of 21,000 characters").
				Hint = "move the expressions into `env`, or the script into a file"
		}
	}
}

func checkTriggers(root *tree.Node, faults *diag.List) {
	on := root.Get("on")
	if required, _ := root.Get("report", "required").Bool(); required && !triggers(on, "merge_group") {
		faults.Warnf(root.Get("report").Entry("required").Key.Pos, "no-merge-group", "a merge queue would wait for this required check for ever").Hint = "add merge_group under `on`"
	}
	if history, _ := root.Get("report", "history").Bool(); history && !triggers(on, "workflow_call") && !pushesBranches(on) {
		faults.Warnf(root.Get("report").Entry("history").Key.Pos, "no-push", "the history would stay empty, since this spec runs on no push to a branch").Hint = "add push under `on`, with the default branch"
	}
	for _, event := range []string{"workflow_dispatch", "workflow_call"} {
		for _, input := range on.Get(event, "inputs").Entries() {
			checkDefault(input, faults)
		}
	}
}

// pushesBranches knows that a filter for tags alone leaves all branches out.
func pushesBranches(on *tree.Node) bool {
	filters := func(kind string) bool { return on.Get("push", kind) != nil || on.Get("push", kind+"-ignore") != nil }
	return triggers(on, "push") && (filters("branches") || !filters("tags"))
}

func triggers(on *tree.Node, event string) bool {
	for _, name := range on.Each() {
		if name.Str() == event {
			return true
		}
	}
	return on.Get(event) != nil
}

// checkDefault finds a boolean that is meant as text, and text that is meant as a boolean.
func checkDefault(input tree.Pair, faults *diag.List) {
	value := input.Value.Get("default")
	_, isBool := value.Bool()
	switch kind := input.Value.Get("type").Str(); {
	case kind == "string" && isBool:
		faults.Warnf(value.Pos, "input-default", "the input %q is a string, but its default is a boolean", input.Key.Text).Hint = "make its type boolean: as a string, even 'false' counts as true"
	case kind == "boolean" && !isBool && (value.Str() == "true" || value.Str() == "false"):
		faults.Warnf(value.Pos, "input-default", "the input %q is a boolean, but its default is a string", input.Key.Text).Hint = "remove the quotes"
	}
}
