package cell

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/checkout/baseline"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// inBaseline checks a step's baseline out, builds it by the steps that have built so far, and moves the step there.
func (s *session) inBaseline(ctx context.Context, w workspace.Workspace, call Invocation) (*step.Call, error) {
	root, err := s.checkoutBaseline(ctx, w, call.Index)
	if root == "" || err != nil {
		return nil, err
	}
	if err := s.moveBaseline(ctx, w, root); err != nil {
		return nil, say.Errorf("moving the baseline out of the checkout: %w", err)
	}
	ref := baseline.Describe(ctx, w, root)
	w.Note("the baseline is %s", ref)
	s.Turns = append(s.Turns, baseline.Turn{From: time.Now(), Author: baseline.BaseBuild})
	defer func() { s.Turns = append(s.Turns, baseline.Turn{From: time.Now()}) }()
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
			err = kindOf(planned).Run(ctx, s.callOf(base, Invocation{Index: built.Index, Script: baseline.MoveText(built.Script, w.Paths, base.Paths), Dir: moved(built.Dir, w, base)}))
		}
		if err != nil {
			return nil, say.Errorf("the baseline does not build (%s): %w", ref, err)
		}
	}
	base, err := s.baselineWorkspace(ctx, w, call.Index, s.bare.Env.Copy(), traitsOf(s.Job.Steps[call.Index]).Purpose)
	if err != nil {
		return nil, err
	}
	call.Dir, call.Script = moved(call.Dir, w, base), baseline.MoveText(call.Script, w.Paths, base.Paths)
	there := s.callOf(base, call)
	there.Commit, there.Tag = baseline.Identify(ctx, w, root, w.Text(s.Cell.Baseline(s.Job.Steps[call.Index].Kind, call.Index)))
	if pattern := w.Text(there.Action.BaselineTag()); pattern != "" {
		there.Tag, _ = baseline.NearestTag(ctx, s.withHistory(w, call.Index), pattern)
	}
	return &there, nil
}

// takeTurn records the time of a step. Its end also removes a baseline that has left the workspace.
func (s *session) takeTurn(planned plan.Step) (end func()) {
	author := baseline.Nobody
	if traitsOf(planned).Purpose == workspace.Building {
		author = baseline.HeadBuild
	} else if planned.Kind == plan.StepRun && !planned.Setup {
		author = baseline.Unrepeated
	}
	s.Turns = append(s.Turns, baseline.Turn{From: time.Now(), Author: author})
	return func() {
		s.Turns = append(s.Turns, baseline.Turn{From: time.Now()})
		s.dropBaseline()
	}
}

func (s *session) dropBaseline() {
	if s.away != nil {
		_ = s.away.top.Discard() // it is among the temporary files
		s.away = nil
	}
}

// moveBaseline takes a checkout to where the head's settings are in no parent folder, if they would mislead it.
func (s *session) moveBaseline(ctx context.Context, head workspace.Workspace, source string) error {
	if s.dropBaseline(); !baseline.Misled(ctx, head, source) {
		return nil
	}
	temporary := owned.At(os.TempDir())
	if s.CI {
		temporary = s.Private // on the workspace's disk
	}
	// Tools print the real path, which must be known for the baseline's.
	real, err := filepath.EvalSymlinks(temporary.Path())
	if err != nil {
		return err
	}
	top, err := owned.At(real).Unique("specc-baseline-")
	if err != nil {
		return err
	}
	s.away = &refuge{top: top}
	s.away.folder, err = baseline.MoveOut(ctx, head, source, top)
	return err
}

// refuge is a temporary folder, and the baseline's own inside it.
type refuge struct{ top, folder owned.Folder }

func (s *session) baselinePaths(index int) workspace.Paths {
	folder := s.baselineFolder(index)
	if s.away != nil {
		folder = s.away.folder
	}
	return workspace.Paths{
		Root: folder.Path("source"), Build: folder.Sub("build"), Tree: folder.Sub("build"),
		Out: folder.Sub("results"), Scratch: folder.Sub("scratch"), Keep: folder.Sub("keep"),
	}
}

func (s *session) baselineWorkspace(ctx context.Context, head workspace.Workspace, index int, env proc.Env, purpose workspace.Purpose) (workspace.Workspace, error) {
	paths := s.baselinePaths(index)
	if err := s.makeFolders(paths); err != nil {
		return workspace.Workspace{}, err
	}
	env = baseline.Environ(env, head, paths)
	// It has no say in the job's outputs, and must not lead a later step to its own programs.
	for _, name := range []string{"GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY"} {
		env[name] = paths.Scratch.Path(name)
	}
	// It has a result of its own, since its compiler's complaints are not about this change.
	bare := s.workspace(paths, env, &result.Cell{})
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
