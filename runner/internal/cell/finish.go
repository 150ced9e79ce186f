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
	"example.com/specc/runner/internal/workspace"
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
	proc.KillMarked("SPECC_OUT=" + s.bare.Out.Path())
	// A server that ran in the background may have reported since the last step.
	late, err := sanitizer.Collect(s.bare)
	reason := s.stepFailure(failure)
	if len(s.Result.Findings) > 0 {
		reason = findingsReason(s.Result.Findings)
	}
	w := s.bare
	if ctx.Err() == nil {
		var unproved error
		w, unproved = s.prove(ctx, index, reason.IsZero())
		err = errors.Join(err, unproved)
	} else if reason.IsZero() {
		reason = say.Of(context.Cause(ctx))
	}
	if reason.IsZero() && err != nil {
		reason, s.Lacking = say.Of(err), lacking(err)
	} else if err != nil {
		s.bare.Note("%v", err)
		err = nil
	}

	s.Result.Status, s.Result.Reason = result.Passed, reason
	if !reason.IsZero() {
		s.Result.Status = result.Failed
		printLogs(w)
	}
	// Files may be on a filesystem that is about to be unmounted.
	if leftover := errors.Join(s.stageArtifacts(w), host.Cleanup(context.WithoutCancel(ctx), w)); leftover != nil {
		s.bare.Note("%v", leftover)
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
			s.bare.Note("forgiven by continue-on-error: %s", problem)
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
// that has failed it only gathers what there is. The workspace has the
// contributors' variables if it came to that.
func (s *session) prove(ctx context.Context, index int, green bool) (workspace.Workspace, error) {
	ranUnchecked := !s.Checked && slices.ContainsFunc(s.Steps, func(step record) bool {
		planned := s.Job.Steps[step.Index]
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
		err = sanitizer.Verify(ctx, w)
	}
	if err != nil {
		return w, err
	}
	return w, s.finishCoverage(ctx, w, index, green)
}
