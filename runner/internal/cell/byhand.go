package cell

import (
	"context"
	"errors"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/instrument/sanitizer"
	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step"
	"example.com/specc/runner/internal/step/buildsys"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// Visit is a cell that is built for the user to work in. It shares the build
// with the cell's runs, judges nothing, and has a $SPECC_OUT of its own.
type Visit struct {
	runner *Runner
	paths  workspace.Paths
	state  *state
}

// Visit starts one.
func (r *Runner) Visit() (*Visit, error) {
	// Like a run of some tests, it need not probe and configure again if nothing has changed.
	r.Only = workspace.Selection{Pattern: "."}
	v := &Visit{runner: r, paths: r.paths()}
	v.paths.Out = r.Private.Sub("by-hand")
	return v, errors.Join(v.paths.Out.Discard(), v.paths.Scratch.Discard(), r.makeFolders(v.paths))
}

// Out is the visit's $SPECC_OUT.
func (v *Visit) Out() owned.Folder { return v.paths.Out }

func (v *Visit) open(call Invocation) (*session, error) {
	first := v.state == nil
	if first {
		v.state = &state{Result: result.New(v.runner.Cell.ID, v.runner.Again)}
	}
	s := &session{Runner: v.runner, state: v.state}
	s.bare = s.workspace(v.paths, call.Env, &s.Result)
	s.bare.Inputs = s.Inputs
	s.bare.FirstStep = isFirstOfSpec(s.Job.Steps, call.Index)
	if first {
		return s, s.exportCell()
	}
	return s, nil
}

// Step carries out a step that comes before the tests.
func (v *Visit) Step(ctx context.Context, call Invocation) error {
	s, err := v.open(call)
	if err != nil {
		return err
	}
	planned := s.Job.Steps[call.Index]
	w, err := s.workspaceFor(ctx, planned)
	if err != nil {
		return err
	}
	return s.perform(ctx, w, planned, call)
}

// Enter returns what a test step has when it starts its tests, in the place of any step.
// A built-in test step builds first, if no step has.
func (v *Visit) Enter(ctx context.Context, call Invocation) (workspace.Workspace, error) {
	s, err := v.open(call)
	if err != nil {
		return s.bare, err
	}
	w, err := s.workspaceFor(ctx, plan.Step{Kind: plan.StepTest})
	if planned := s.Job.Steps[call.Index]; err == nil && planned.Kind == plan.StepTest && planned.Script == "" {
		err = buildsys.EnsureBuilt(ctx, w)
	}
	if err != nil {
		return w, err
	}
	// A script may get more variables than its workspace has.
	script, err := step.Call{Workspace: w}.Command()
	return w.With(workspace.Additions{Env: script.Env}), err
}

// Notes is what the steps have remarked so far.
func (v *Visit) Notes() []say.Text {
	if v.state == nil {
		return nil
	}
	return v.state.Result.Notes
}

// Machine is a workspace in which to ask what is installed, before any step.
func (v *Visit) Machine(ctx context.Context, env proc.Env) (workspace.Workspace, error) {
	return merge(ctx, withSpecVariables(v.runner.workspace(v.paths, env, &result.Cell{})), host.Environ)
}

// Leave ends what the steps have started, and undoes their changes to the machine.
func (v *Visit) Leave(ctx context.Context, env proc.Env) error {
	w := v.runner.workspace(v.paths, env, &result.Cell{})
	proc.KillMarked(markOf(v.paths))
	sanitizer.Disarm(w)
	return host.Cleanup(ctx, w)
}
