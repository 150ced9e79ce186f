package cell

import (
	"context"
	"errors"
	"slices"

	"example.com/specc/runner/internal/instrument/coverage"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// withCoverage measures one suite, also when its tests fail.
func withCoverage(ctx context.Context, w workspace.Workspace, suite string, test func() error) error {
	if !w.On.Coverage {
		return test()
	}
	if err := coverage.Begin(ctx, w); err != nil {
		return err
	}
	err := test()
	return errors.Join(err, coverage.End(context.WithoutCancel(ctx), w, suite))
}

// finishCoverage passes over a cell that failed before it ran any test.
func (s *session) finishCoverage(ctx context.Context, w workspace.Workspace, index int, green bool) error {
	if !w.On.Coverage {
		return nil
	}
	plainTests := !slices.ContainsFunc(s.Job.Steps, func(step plan.Step) bool { return step.Kind == plan.StepTest })
	if !green && len(s.Result.Coverage) == 0 && (!plainTests || !coverage.Counted(w)) {
		return nil
	}
	base, err := s.checkoutBaseline(ctx, w, index)
	return errors.Join(err, coverage.Finish(ctx, w, base))
}
