package cell

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"example.com/specc/runner/internal/instrument/sanitizer"
	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

// Outcome is how a cell ended.
type Outcome struct {
	Result result.Cell
	// Lacking says that it failed for want of a tool, and so says nothing of the code.
	Lacking bool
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
	proc.KillMarked("SPECC_OUT=" + s.w.Out.Path())
	// A server that ran in the background may have reported since the last step.
	late, err := sanitizer.Collect(s.w)
	reason := s.stepFailure(failure)
	if len(s.Result.Findings) > 0 {
		reason = findingsReason(s.Result.Findings)
	}
	if ctx.Err() == nil {
		err = errors.Join(err, s.prove(ctx, index, reason.IsZero()))
	} else if reason.IsZero() {
		reason = say.Of(context.Cause(ctx))
	}
	if reason.IsZero() && err != nil {
		reason, s.Lacking = say.Of(err), lacking(err)
	} else if err != nil {
		s.w.Note("%v", err)
		err = nil
	}

	s.Result.Status, s.Result.Reason = result.Passed, reason
	if !reason.IsZero() {
		s.Result.Status = result.Failed
		s.printLogs()
	}
	// Files may be on a filesystem that is about to be unmounted.
	if leftover := errors.Join(s.stageArtifacts(), host.Cleanup(context.WithoutCancel(ctx), s.w)); leftover != nil {
		s.w.Note("%v", leftover)
	}
	endFence()
	s.annotate(r.Job.Steps[index], before, late, err)

	s.Result.Seconds = time.Since(s.Began).Round(time.Millisecond).Seconds()
	outcome := Outcome{Result: s.Result, Lacking: s.Lacking && !reason.IsZero() && len(s.Result.Findings) == 0}
	return outcome, s.publish()
}

// stepFailure is the reason why the steps fail the cell, if they do.
func (s *session) stepFailure(failure say.Text) say.Text {
	var forgiven, unforgiven []say.Text
	for _, step := range s.Steps {
		planned, problem := s.Job.Steps[step.Index], say.Text(step.Error)
		if !step.Ended {
			problem = say.Sprintf("the step %q never ended: it was cancelled, or ran out of time or memory", say.Own(planned.Name))
		}
		switch {
		case problem.IsZero():
		case planned.ContinueOnError == "" || planned.ContinueOnError == "false":
			unforgiven = append(unforgiven, problem)
		default:
			forgiven = append(forgiven, problem)
		}
	}
	if !failure.IsZero() && len(unforgiven) == 0 {
		// Only GitHub knows whether an expression forgave the step; the last to fail is the likeliest not to be.
		if last := len(forgiven) - 1; last >= 0 && s.Job.Steps[s.lastFailed()].ContinueOnError != "true" {
			failure, forgiven = forgiven[last], forgiven[:last]
		}
		unforgiven = []say.Text{failure}
	}
	for _, problem := range forgiven {
		if len(s.Result.Findings) == 0 { // nothing forgives a finding
			s.w.Note("forgiven by continue-on-error: %s", problem)
		}
	}
	return cmp.Or(append(unforgiven, say.Text(s.Fault))...)
}

func (s *session) lastFailed() int {
	for _, step := range slices.Backward(s.Steps) {
		if step.failed() || !step.Ended {
			return step.Index
		}
	}
	return 0
}

// prove checks that a cell which looks green has really been checked. For one
// that has failed it only gathers what there is.
func (s *session) prove(ctx context.Context, index int, green bool) error {
	ranUnchecked := !s.Checked && slices.ContainsFunc(s.Steps, func(step record) bool {
		planned := s.Job.Steps[step.Index]
		return planned.Kind == plan.StepRun && !planned.Setup
	})
	// A job of plain `run` steps has had no check yet, and a missing compiler explains its failure best.
	if ranUnchecked || green && !s.Checked {
		w := s.fresh()
		if err := errors.Join(host.Environ(ctx, w), host.Check(ctx, w)); err != nil {
			return err
		}
	}
	if !green && (!s.Checked && !ranUnchecked || s.Fault != say.Stored{}) {
		return nil
	}
	if err := instrument(ctx, s.w, plan.StepFinish); err != nil {
		return err
	}
	if green {
		if err := sanitizer.Verify(ctx, s.w); err != nil {
			return err
		}
	}
	return s.finishCoverage(ctx, index, green)
}
