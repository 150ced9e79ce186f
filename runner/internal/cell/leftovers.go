package cell

import (
	"context"
	"slices"

	"example.com/specc/runner/internal/proc"
)

// endLeftovers kills what the steps have left running. After a cancel it may run its traps first.
func (s *session) endLeftovers(ctx context.Context) {
	mark := "SPECC_OUT=" + s.bare.Out.Path()
	if ctx.Err() != nil || s.bare.Env.Get("SPECC_JOB_STATUS") == "cancelled" || slices.ContainsFunc(s.Steps, func(begun record) bool { return !begun.Ended }) {
		proc.InterruptMarked(ctx, mark)
	}
	proc.KillMarked(mark)
}
