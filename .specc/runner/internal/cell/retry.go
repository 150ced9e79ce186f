package cell

import (
	"context"
	"errors"

	"example.com/specc/runner/base/wait"
	"example.com/specc/runner/internal/step"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

func retryOf(w workspace.Workspace, written plan.Retry) (step.Retry, error) {
	attempts, attemptsErr := w.Count("retry", written.Attempts, 1)
	pause, waitErr := w.Duration("retry.wait", written.Wait, 0)
	return step.Retry{Attempts: max(attempts, 1), Wait: pause}, errors.Join(attemptsErr, waitErr)
}

// retry keeps the problems of the last attempt only.
func retry(ctx context.Context, call step.Call, try func() error) error {
	w, again := call.Workspace, call.Retry
	for attempt := 1; ; attempt++ {
		problems := len(w.Result.Problems)
		err := try()
		if err == nil || attempt == again.Attempts || ctx.Err() != nil {
			return err
		}
		w.Result.Problems = w.Result.Problems[:problems]
		w.Note("attempt %d of %d failed: %v", attempt, again.Attempts, err)
		if err := wait.For(ctx, again.Wait); err != nil {
			return err
		}
	}
}
