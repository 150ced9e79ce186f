package cell

import (
	"context"
	"slices"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/workspace"
)

// markOf is the variable by which the processes of one checkout's steps are known.
func markOf(paths workspace.Paths) string { return "SPECC_OUT=" + paths.Out.Path() }

// endLeftovers kills what the steps have left running. After a cancel it may run its traps first.
func (s *session) endLeftovers(ctx context.Context) {
	mark := markOf(s.bare.Paths)
	if ctx.Err() != nil || s.bare.Env.Get("SPECC_JOB_STATUS") == "cancelled" || slices.ContainsFunc(s.Steps, func(begun record) bool { return !begun.Ended }) {
		proc.InterruptMarked(ctx, mark)
	}
	proc.KillMarked(mark)
}
