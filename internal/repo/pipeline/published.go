package pipeline

import (
	"strings"

	"example.com/specc/emit"
	"example.com/specc/internal/model/lock"
	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/model/version"
	"example.com/specc/internal/syntax/diag"
)

// checkPublished holds the pin of a published runner against the workflows that use it.
func (r *Rendering) checkPublished() (faults diag.List) {
	from := typed.Reader{}.Config(typed.Of(r.Specs.Config)).Runner.From
	if !from.Given() || !usesAction(r.Workflows, from.Literal) {
		return nil
	}
	pin, pinned := r.Pins[lock.Key(from.Literal)]
	release, tagged := strings.CutPrefix(pin.Ref, lock.RunnerTag)
	switch {
	case !pinned:
		faults.Errorf(from.Node.Pos, "unpinned-runner", "the lock has no commit for the runner in %s", from.Literal).
			Hint = "run `specc pin`; or, if this release is not there yet, `specc publish " + from.Literal + "`"
	case tagged && version.Older(release):
		faults.Warnf(from.Node.Pos, "older-runner", "the pinned runner is %s, and may refuse the plans of specc %s", pin.Ref, version.Release).
			Hint = "run `specc pin`; or, if this release is not there yet, `specc publish " + from.Literal + "`"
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
