package cell

import (
	"cmp"
	"errors"
	"os/exec"

	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

// evidence is all that decides between red and green.
type evidence struct {
	steps []ending
	// failure is what GitHub, or a local run, says of the steps. It is empty when all passed or were forgiven.
	failure say.Text
	// fault is a failure that nothing forgives.
	fault    say.Text
	findings []result.Finding
	// lacking says that a step failed for want of a tool.
	lacking bool
	// cancelled is why the cell was stopped before it could prove anything.
	cancelled error
	// unproved is why it is not certain that the cell's checks ran, or a gate that it missed.
	unproved error
}

// ending is what became of a step that the runner began.
type ending struct {
	planned plan.Step
	ended   bool
	err     say.Text
}

// verdict is red if it has a reason.
type verdict struct {
	reason say.Text
	// forgiven lists the failures that continue-on-error let pass.
	forgiven []say.Text
	// unproved says that the reason is the evidence's own unproved.
	unproved bool
	// lacking says that the cell failed for want of a tool, and so says nothing of the code.
	lacking bool
}

func (v verdict) green() bool { return v.reason.IsZero() }

// judge gives the first reason there is: a finding, a step's failure, a fault,
// a cancellation, or a missing proof.
func judge(e evidence) verdict {
	if len(e.findings) > 0 {
		return verdict{reason: findingsReason(e.findings)} // nothing forgives a finding
	}
	failure, forgiven := stepFailure(e.steps, e.failure)
	v := verdict{reason: cmp.Or(failure, e.fault, say.Of(e.cancelled)), forgiven: forgiven}
	switch {
	case !v.green():
		v.lacking = e.lacking
	case e.unproved != nil:
		v.reason, v.unproved, v.lacking = say.Of(e.unproved), true, lacking(e.unproved)
	}
	return v
}

// stepFailure is the first failure that continue-on-error does not forgive, and those that it does.
func stepFailure(steps []ending, reported say.Text) (failure say.Text, forgiven []say.Text) {
	var lastForgiver plan.Text
	for _, step := range steps {
		problem := step.err
		if !step.ended {
			problem = say.Sprintf("the step %q never ended: it was cancelled, or ran out of time or memory", say.Own(step.planned.Name))
		}
		switch forgiver := step.planned.ContinueOnError; {
		case problem.IsZero():
		case forgiver == "" || forgiver == "false":
			failure = cmp.Or(failure, problem)
		default:
			forgiven, lastForgiver = append(forgiven, problem), forgiver
		}
	}
	if !failure.IsZero() || reported.IsZero() {
		return failure, forgiven
	}
	// Only GitHub knows whether an expression forgave a step; the last to fail is the likeliest not to be.
	if last := len(forgiven) - 1; last >= 0 && lastForgiver != "true" {
		return forgiven[last], forgiven[:last]
	}
	return reported, forgiven
}

func findingsReason(findings []result.Finding) say.Text {
	first := findings[0]
	reason := say.Sprintf("%s found %s at %s", say.Own(first.Tool), first.KindText(), say.Own(cmp.Or(first.Place(), "an unknown place")))
	if len(findings) > 1 {
		return say.Sprintf("%s, and %d more", reason, len(findings)-1)
	}
	return reason
}

func lacking(err error) bool {
	_, missing := errors.AsType[*host.MissingError](err)
	return missing || errors.Is(err, exec.ErrNotFound)
}
