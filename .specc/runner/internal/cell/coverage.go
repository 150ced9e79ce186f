package cell

import (
	"context"
	"errors"
	"slices"

	"example.com/specc/runner/internal/instrument/coverage"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// finishCoverage passes over a cell that failed before it ran any test.
func (s *session) finishCoverage(ctx context.Context, w workspace.Workspace, index int, green bool) error {
	if !w.On.Coverage {
		return nil
	}
	plainTests := !slices.ContainsFunc(s.Job.Steps, func(planned plan.Step) bool { return traitsOf(planned).Purpose == workspace.Testing })
	if !green && len(s.Result.Coverage) == 0 && (!plainTests || !coverage.Counted(w)) {
		return nil
	}
	base, err := s.checkoutBaseline(ctx, w, index)
	return errors.Join(err, coverage.Finish(ctx, w, base))
}
