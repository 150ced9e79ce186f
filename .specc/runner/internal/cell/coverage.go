package cell

import (
	"context"
	"errors"
	"slices"

	"example.com/specc/runner/internal/instrument/coverage"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

func covered(w *workspace.Workspace) bool {
	return w.Cell.Coverage != nil && w.Switch(w.Cell.Coverage.Enabled, true)
}

func configureCoverage(ctx context.Context, w *workspace.Workspace) error {
	if !covered(w) {
		return nil
	}
	return coverage.Configure(ctx, w)
}

// withCoverage measures one suite, also when its tests fail.
func withCoverage(ctx context.Context, w *workspace.Workspace, suite string, test func() error) error {
	if !covered(w) {
		return test()
	}
	if err := coverage.Begin(ctx, w); err != nil {
		return err
	}
	err := test()
	return errors.Join(err, coverage.End(context.WithoutCancel(ctx), w, suite))
}

// finishCoverage passes over a cell that failed before it ran any test.
func (s *session) finishCoverage(ctx context.Context, index int, green bool) error {
	if !covered(s.w) {
		return nil
	}
	plainTests := !slices.ContainsFunc(s.Job.Steps, func(step plan.Step) bool { return step.Kind == plan.StepTest })
	if !green && len(s.Result.Coverage) == 0 && (!plainTests || !coverage.Counted(s.w)) {
		return nil
	}
	base, err := s.checkoutBaseline(ctx, index)
	return errors.Join(err, coverage.Finish(ctx, s.w, base))
}
