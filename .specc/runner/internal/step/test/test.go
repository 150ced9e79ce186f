// Package test is the test step: the project's tests, or a script in their
// place, counted and measured as one suite.
package test

import (
	"context"
	"errors"

	"example.com/specc/runner/internal/instrument/coverage"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/step"
	"example.com/specc/runner/internal/step/buildsys"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// Kind is the step, for package cell.
type Kind struct{ step.Defaults }

// Traits says that it tests, and tries only the failed tests again.
func (Kind) Traits() step.Traits {
	return step.Traits{Name: plan.StepTest, Purpose: workspace.Testing, RetriesItself: true}
}

// Run runs the tests. Their coverage is measured also when they fail.
func (Kind) Run(ctx context.Context, call step.Call) error {
	w := call.Workspace
	w.Result.Tests.BuildOnly = false
	if !w.On.Coverage {
		return run(ctx, call)
	}
	suite := w.Text(call.Action.Test.Suite)
	if call.Withheld {
		suite = string(call.Action.Test.Suite) // its name leaves the job, so no value is filled in
	}
	if err := coverage.Begin(ctx, w); err != nil {
		return err
	}
	err := run(ctx, call)
	return errors.Join(err, coverage.End(context.WithoutCancel(ctx), w, suite))
}

func run(ctx context.Context, call step.Call) (err error) {
	var script proc.Command
	if !call.Scripted() {
		err = buildsys.Test(ctx, call.Workspace, *call.Action.Test, call.Retry)
	} else if script, err = call.Command(); err == nil {
		err = buildsys.TestScript(ctx, call.Workspace, *call.Action.Test, call.Retry, script)
	}
	if errors.Is(err, buildsys.ErrNoTests) {
		return step.Fault{Err: err}
	}
	return err
}

// Describe lists the test driver's command.
func (Kind) Describe(w workspace.Workspace, action plan.Action) []string {
	return buildsys.DescribeTest(w, *action.Test)
}

// Quoting names the reports that list the tests.
func (Kind) Quoting(w workspace.Workspace) ([]string, error) { return buildsys.Reports(w) }
