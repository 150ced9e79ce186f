package cell

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.com/specc/runner/internal/instrument/sanitizer"
	"example.com/specc/runner/internal/machine/hardware"
	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step/buildsys"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// Outcome is how a cell ended.
type Outcome struct {
	Result result.Cell
	// Lacking says that it failed for want of a tool, and so says nothing of the code.
	Lacking bool
	// Tests is what its test steps saw.
	Tests buildsys.Account
	// FailedTests is the names that select what failed. It is empty if only the whole cell would fail again.
	FailedTests []string
	// CutShort says that it failed, and that one of its test steps did not run.
	CutShort bool
}

// Finish cleans up, judges the cell and writes its result. failure is empty
// when GitHub, or the local run, counts all steps as passed or forgiven.
func (r *Runner) Finish(ctx context.Context, env proc.Env, failure say.Text) (Outcome, error) {
	s, err := r.open(env)
	if err != nil {
		return Outcome{}, err
	}
	index := len(r.Job.Steps) - 1
	before := s.seen()
	endFence := s.fence(plan.StepFinish)
	s.endLeftovers(ctx)
	// A server that ran in the background may have reported since the last step.
	late, err := sanitizer.Collect(s.bare)
	e, w := s.evidence(failure), s.bare
	account, accountErr := buildsys.AccountOf(w)
	if !s.CI && accountErr == nil {
		accountErr = buildsys.RememberTests(w, account)
	}
	err = errors.Join(err, accountErr)
	if why := s.whyUnmatched(account, failure); why != "" && ctx.Err() == nil {
		endFence()
		skipped := result.New(s.Cell.ID, s.Result.Again)
		skipped.Status, skipped.Reason, skipped.Partial = result.Skipped, say.Foreign(why), true
		return Outcome{Result: skipped, Tests: account}, errors.Join(err, host.Cleanup(ctx, w))
	}
	sanitizer.NoteChanges(w)
	soFar := judge(e)
	for _, problem := range soFar.forgiven {
		w.Note("forgiven by continue-on-error: %s", problem)
	}
	if e.cancelled = context.Cause(ctx); e.cancelled == nil {
		w, e.unproved = s.prove(ctx, index, soFar.green())
	}
	e.unproved = errors.Join(err, e.unproved)
	final := judge(e)
	var shown error
	if final.unproved {
		shown = e.unproved
	} else if e.unproved != nil {
		w.Note("%v", e.unproved)
	}

	s.Result.Status, s.Result.Reason = result.Passed, final.reason
	if !final.green() {
		s.Result.Status = result.Failed
		printLogs(w)
	}
	// Files may be on a filesystem that is about to be unmounted.
	if leftover := errors.Join(s.stageArtifacts(w), host.Cleanup(context.WithoutCancel(ctx), w)); leftover != nil {
		s.bare.Note("%v", leftover)
	}
	endFence()
	s.annotate(r.Job.Steps[index], before, late, shown)

	s.Result.Seconds = time.Since(s.Began).Round(time.Millisecond).Seconds()
	s.Result.Machine = hardware.Name(ctx, w.Env.Copy())
	outcome := Outcome{Result: s.Result, Lacking: final.lacking, Tests: account}
	if !final.green() {
		outcome.FailedTests, outcome.CutShort = s.failedTests(account, final), s.missedTestStep()
	}
	return outcome, s.publish()
}

func (s *session) evidence(failure say.Text) evidence {
	e := evidence{failure: failure, fault: say.Text(s.Fault), findings: s.Result.Findings, lacking: s.Lacking}
	for _, begun := range s.Steps {
		e.steps = append(e.steps, ending{s.Job.Steps[begun.Index], begun.Ended, say.Text(begun.Error)})
	}
	return e
}

// prove checks that a cell which looks green has really been checked. For one
// that has failed it only gathers what there is. The workspace has the
// contributors' variables if it came to that.
func (s *session) prove(ctx context.Context, index int, green bool) (workspace.Workspace, error) {
	ranUnchecked := !s.Checked && slices.ContainsFunc(s.Steps, func(begun record) bool {
		planned := s.Job.Steps[begun.Index]
		return planned.Kind == plan.StepRun && !planned.Setup
	})
	// A job of plain `run` steps has had no check yet, and a missing compiler explains its failure best.
	if ranUnchecked || green && !s.Checked {
		w, err := merge(ctx, s.bare, host.Environ)
		if err = errors.Join(err, host.Check(ctx, w)); err != nil {
			return s.bare, err
		}
	}
	if !green && (!s.Checked && !ranUnchecked || s.Fault != say.Stored{}) {
		return s.bare, nil
	}
	w, err := instrument(ctx, s.bare, workspace.Judging)
	if err == nil && green {
		err = sanitizer.VerifyOrRecall(ctx, w)
	}
	if err != nil {
		return w, err
	}
	return w, s.finishCoverage(ctx, w, index, green)
}
