package cell

import (
	"context"
	"fmt"
	"maps"
	"strings"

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
func (s *session) measure(ctx context.Context, call Invocation) error {
	head := sweep.Side{Workspace: s.w, Script: s.script(s.w, call)}
	base, err := s.baselineSide(ctx, call)
	if err != nil {
		return err
	}
	name := string(s.Job.Steps[call.Index].Name)
	if name == "Benchmark" || name == "Profile" || strings.Contains(name, "${{") {
		name = ""
	}
	action := s.Cell.Actions[call.Index]
	if action.Bench != nil {
		return bench.Run(ctx, *action.Bench, name, head, base)
	}
	return profile.Run(ctx, *action.Profile, name, head, base)
}

// baselineSide checks the baseline out, and builds it by the build steps that have run so far.
func (s *session) baselineSide(ctx context.Context, call Invocation) (*sweep.Side, error) {
	root, err := s.checkoutBaseline(ctx, call.Index)
	if root == "" || err != nil {
		return nil, err
	}
	ref := baseline.Describe(ctx, s.w, root)
	s.w.Note("the baseline is %s", ref)
	s.Progress("building the baseline")
	fmt.Fprintf(s.w.Log, "building the baseline, %s\n", ref)
	for _, step := range s.Steps {
		if s.Job.Steps[step.Index].Kind != plan.StepBuild || step.failed() {
			continue
		}
		env := s.given.With()
		for _, variable := range s.Job.Steps[call.Index].Env {
			delete(env, variable.Name)
		}
		maps.Copy(env, step.Env)
		w, err := s.baselineWorkspace(ctx, call.Index, env, plan.StepBuild)
		if err == nil {
			err = s.build(ctx, w, Invocation{Index: step.Index, Script: step.Script, Dir: s.moved(step.Dir, w)})
		}
		if err != nil {
			return nil, say.Errorf("the baseline does not build (%s): %w", ref, err)
		}
	}
	w, err := s.baselineWorkspace(ctx, call.Index, s.given, s.Job.Steps[call.Index].Kind)
	if err != nil {
		return nil, err
	}
	call.Dir = s.moved(call.Dir, w)
	return &sweep.Side{Workspace: w, Script: s.script(w, call)}, nil
}

func (s *session) baselineWorkspace(ctx context.Context, index int, env proc.Env, kind plan.StepKind) (*workspace.Workspace, error) {
	w, folder := s.fresh(), s.baselineFolder(index)
	w.Root, w.Build, w.Tree = folder.Path("source"), folder.Sub("build"), folder.Sub("build")
	w.Scratch, w.Keep, w.Out = folder.Sub("scratch"), folder.Sub("keep"), folder.Sub("results")
	w.Result = &result.Cell{} // its compiler's complaints are not about this change
	if err := s.makeFolders(w); err != nil {
		return nil, err
	}
	w.Env = baseline.Environ(env, s.w, w).With("SPECC_CELL", s.Cell.ID, "SPECC_BUILD", w.Build.Path(), "SPECC_OUT", w.Out.Path())
	err := instrument(ctx, w, kind)
	for name, mounted := range s.w.Env {
		if strings.HasPrefix(name, "SPECC_FS_") {
			w.Env[name] = mounted
		}
	}
	return w, err
}

// moved finds a step's folder on the baseline's side.
func (s *session) moved(folder string, base *workspace.Workspace) string {
	if folder == "" {
		return base.Root
	}
	return baseline.Move(folder, s.w, base)
}
