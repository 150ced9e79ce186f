package cell

import (
	"context"
	"fmt"
	"maps"

	"example.com/specc/runner/internal/checkout/baseline"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step"
	"example.com/specc/runner/internal/workspace"
)

// inBaseline checks a step's baseline out, builds it by the steps that have built so far, and moves the step there.
func (s *session) inBaseline(ctx context.Context, w workspace.Workspace, call Invocation) (*step.Call, error) {
	root, err := s.checkoutBaseline(ctx, w, call.Index)
	if root == "" || err != nil {
		return nil, err
	}
	ref := baseline.Describe(ctx, w, root)
	w.Note("the baseline is %s", ref)
	s.Progress("building the baseline")
	fmt.Fprintf(w.Log, "building the baseline, %s\n", ref)
	for _, built := range s.Steps {
		planned := s.Job.Steps[built.Index]
		if traitsOf(planned).Purpose != workspace.Building || built.failed() {
			continue
		}
		env := s.bare.Env.Copy()
		for _, variable := range s.Job.Steps[call.Index].Env {
			delete(env, variable.Name)
		}
		maps.Copy(env, built.Env)
		base, err := s.baselineWorkspace(ctx, w, call.Index, env, workspace.Building)
		if err == nil {
			err = kindOf(planned).Run(ctx, s.callOf(base, Invocation{Index: built.Index, Script: built.Script, Dir: moved(built.Dir, w, base)}))
		}
		if err != nil {
			return nil, say.Errorf("the baseline does not build (%s): %w", ref, err)
		}
	}
	base, err := s.baselineWorkspace(ctx, w, call.Index, s.bare.Env.Copy(), traitsOf(s.Job.Steps[call.Index]).Purpose)
	if err != nil {
		return nil, err
	}
	call.Dir = moved(call.Dir, w, base)
	there := s.callOf(base, call)
	there.Commit, there.Tag = baseline.Identify(ctx, w, root, w.Text(s.Cell.Baseline(s.Job.Steps[call.Index].Kind, call.Index)))
	if pattern := w.Text(there.Action.BaselineTag()); pattern != "" {
		there.Tag, _ = baseline.NearestTag(ctx, w, pattern)
	}
	return &there, nil
}

func (s *session) baselineWorkspace(ctx context.Context, head workspace.Workspace, index int, env proc.Env, purpose workspace.Purpose) (workspace.Workspace, error) {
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
	w, err := instrument(ctx, bare, purpose)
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
