package cell

import (
	"context"
	"fmt"
	"maps"

	"example.com/specc/runner/internal/checkout/baseline"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step/bench"
	"example.com/specc/runner/internal/step/profile"
	"example.com/specc/runner/internal/step/sweep"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// measure runs a bench or profile step.
func (s *session) measure(ctx context.Context, w workspace.Workspace, call Invocation) error {
	head := sweep.Side{Workspace: w, Script: s.script(w, call)}
	base, err := s.baselineSide(ctx, w, call)
	if err != nil {
		return err
	}
	name := s.Job.Steps[call.Index].Label
	action := s.Cell.Actions[call.Index]
	if action.Bench != nil {
		return bench.Run(ctx, *action.Bench, name, head, base)
	}
	return profile.Run(ctx, *action.Profile, name, head, base)
}

// baselineSide checks the baseline out, and builds it by the build steps that have run so far.
func (s *session) baselineSide(ctx context.Context, w workspace.Workspace, call Invocation) (*sweep.Side, error) {
	root, err := s.checkoutBaseline(ctx, w, call.Index)
	if root == "" || err != nil {
		return nil, err
	}
	ref := baseline.Describe(ctx, w, root)
	w.Note("the baseline is %s", ref)
	s.Progress("building the baseline")
	fmt.Fprintf(w.Log, "building the baseline, %s\n", ref)
	for _, step := range s.Steps {
		if s.Job.Steps[step.Index].Kind != plan.StepBuild || step.failed() {
			continue
		}
		env := s.bare.Env.Copy()
		for _, variable := range s.Job.Steps[call.Index].Env {
			delete(env, variable.Name)
		}
		maps.Copy(env, step.Env)
		base, err := s.baselineWorkspace(ctx, w, call.Index, env, plan.StepBuild)
		if err == nil {
			err = s.build(ctx, base, Invocation{Index: step.Index, Script: step.Script, Dir: moved(step.Dir, w, base)})
		}
		if err != nil {
			return nil, say.Errorf("the baseline does not build (%s): %w", ref, err)
		}
	}
	base, err := s.baselineWorkspace(ctx, w, call.Index, s.bare.Env.Copy(), s.Job.Steps[call.Index].Kind)
	if err != nil {
		return nil, err
	}
	call.Dir = moved(call.Dir, w, base)
	return &sweep.Side{Workspace: base, Script: s.script(base, call)}, nil
}

func (s *session) baselineWorkspace(ctx context.Context, head workspace.Workspace, index int, env proc.Env, kind plan.StepKind) (workspace.Workspace, error) {
	folder := s.baselineFolder(index)
	paths := workspace.Paths{
		Root: folder.Path("source"), Build: folder.Sub("build"), Tree: folder.Sub("build"),
		Out: folder.Sub("results"), Scratch: folder.Sub("scratch"), Keep: folder.Sub("keep"),
	}
	if err := s.makeFolders(paths); err != nil {
		return workspace.Workspace{}, err
	}
	// It has a result of its own, since its compiler's complaints are not about this change.
	bare := s.workspace(paths, baseline.Environ(env, head, paths), &result.Cell{})
	w, err := instrument(ctx, bare, purposeOf(kind))
	mounts := head.Env.Copy()
	maps.DeleteFunc(mounts, func(name, _ string) bool { return !isMount(name) })
	return w.With(workspace.Additions{Env: mounts}), err
}

// moved finds a step's folder on the baseline's side.
func moved(folder string, head, base workspace.Workspace) string {
	if folder == "" {
		return base.Root
	}
	return baseline.Move(folder, head.Paths, base.Paths)
}
