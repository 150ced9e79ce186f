package cell

import (
	"context"
	"errors"
	"slices"

	"example.com/specc/runner/internal/instrument/coverage"
	"example.com/specc/runner/internal/workspace"
)

// finishCoverage passes over a cell that failed before it ran any test.
func (s *session) finishCoverage(ctx context.Context, w workspace.Workspace, index int, green bool) error {
	if !w.On.Coverage {
		return nil
	}
	plainTests := !slices.ContainsFunc(s.Job.Steps, isTest)
	if !green && len(s.Result.Coverage) == 0 && (!plainTests || !coverage.Counted(w)) {
		return nil
	}
	if s.Only.Partial() {
		w.Note("no coverage gate was judged: the coverage is only that of the tests that ran")
		return coverage.Finish(ctx, w, "")
	}
	base, err := s.checkoutBaseline(ctx, w, index)
	return errors.Join(err, coverage.Finish(ctx, w, base))
}
