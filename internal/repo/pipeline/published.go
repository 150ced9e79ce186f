package pipeline

import (
	"example.com/specc/emit"
	"example.com/specc/internal/model/lock"
	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/model/version"
	"example.com/specc/internal/syntax/diag"
)

// checkPublished holds the pins of a published runner and specc against the workflows that use them.
func (r *Rendering) checkPublished() (faults diag.List) {
	from := typed.Reader{}.Config(typed.Of(r.Specs.Config)).Runner.From
	if !from.Given() {
		return nil
	}
	runner, tool := from.Literal, from.Literal+lock.ToolMark
	isOlder := func(key string) bool {
		release := lock.ReleaseOf(r.Pins[key], lock.TagOf(key))
		return release != "" && version.Older(release) && usesAction(r.Workflows, key)
	}
	remedy := "run `specc pin`; or, if this release is not there yet, `specc publish " + runner
	switch _, pinned := r.Pins[runner]; {
	case !pinned && usesAction(r.Workflows, runner):
		faults.Errorf(from.Node.Pos, "unpinned-runner", "the lock has no commit for the runner in %s", runner).Hint = remedy + "`"
	case isOlder(tool):
		faults.Warnf(from.Node.Pos, "older-runner", "the pull request check runs %s, and will fail on the files of specc %s", r.Pins[tool].Ref, version.Release).
			Hint = remedy + " --source DIR`"
	case isOlder(runner):
		faults.Warnf(from.Node.Pos, "older-runner", "the pinned runner is %s, and may refuse the plans of specc %s", r.Pins[runner].Ref, version.Release).
			Hint = remedy + "`"
	}
	return faults
}

func usesAction(workflows []*emit.Workflow, action string) bool {
	for _, workflow := range workflows {
		for _, use := range workflow.Uses {
			if use.Written.Text == action {
				return true
			}
		}
	}
	return false
}
