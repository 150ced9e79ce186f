// Package build is the build step: the project's build system, or a script in its place.
package build

import (
	"context"

	"example.com/specc/runner/internal/step"
	"example.com/specc/runner/internal/step/buildsys"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// Kind is the step, for package cell.
type Kind struct{ step.Defaults }

// Traits says that it builds.
func (Kind) Traits() step.Traits {
	return step.Traits{Name: plan.StepBuild, Purpose: workspace.Building}
}

// Run builds the project.
func (Kind) Run(ctx context.Context, call step.Call) error {
	if !call.Scripted() {
		return buildsys.Build(ctx, call.Workspace, *call.Action.Build)
	}
	command, err := call.Command()
	if err != nil {
		return err
	}
	return buildsys.BuildScript(ctx, call.Workspace, command)
}

// Describe lists the build system's commands.
func (Kind) Describe(w workspace.Workspace, action plan.Action) []string {
	return buildsys.DescribeBuild(w, *action.Build)
}
