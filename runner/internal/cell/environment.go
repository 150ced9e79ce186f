package cell

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/instrument/sanitizer"
	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step/buildsys"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// withSpecVariables adds those that the target and the toolchain state. One may name an earlier one.
func withSpecVariables(w workspace.Workspace) workspace.Workspace {
	for _, variable := range w.Cell.Env {
		w = w.With(workspace.Additions{Env: proc.Env{variable.Name: w.Expand(variable.Value)}})
	}
	return w
}

// exportCell gives this step and all later ones, `uses` steps too, the
// variables and folders that the spec states. They are expanded this once.
func (s *session) exportCell() error {
	s.bare = withSpecVariables(s.bare)
	names := []string{"SPECC_CELL", "SPECC_BUILD", "SPECC_OUT"}
	for _, variable := range s.Cell.Env {
		names = append(names, variable.Name)
	}
	return errors.Join(export(s.bare, names), s.exportPath())
}

// exportPath adds the folders that are not on PATH yet. It runs before the
// setup and after it, since a folder may be named by what the setup exports.
func (s *session) exportPath() (err error) {
	known := slices.DeleteFunc(slices.Clone(s.Cell.Path), func(folder plan.Text) bool { return !s.bare.Carries(folder) })
	// GitHub puts each line in front of those before it.
	for _, folder := range slices.Backward(expandPaths(s.bare, known)) {
		if folder = s.bare.Abs(folder); !slices.Contains(s.OnPath, folder) {
			s.OnPath, s.bare = append(s.OnPath, folder), s.bare.With(s.bare.OnPath(folder))
			err = errors.Join(err, actions.Append(s.bare.Env.Get("GITHUB_PATH"), folder+"\n"))
		}
	}
	return err
}

// exportToolchain shows `uses` steps the real compilers and the mounted filesystems.
func (s *session) exportToolchain(w workspace.Workspace) error {
	return export(w, slices.DeleteFunc(slices.Sorted(maps.Keys(w.Env.Copy())), func(name string) bool {
		ours := slices.Contains([]string{"CC", "CXX", "RUSTUP_TOOLCHAIN"}, name) || isMount(name)
		return !ours || w.Env.Get(name) == s.bare.Env.Get(name)
	}))
}

func isMount(variable string) bool { return strings.HasPrefix(variable, "SPECC_FS_") }

func export(w workspace.Workspace, names []string) error {
	for _, name := range names {
		if err := actions.Set(w.Env.Get("GITHUB_ENV"), name, w.Env.Get(name)); err != nil {
			return err
		}
	}
	return nil
}

// checkMachine proves, once, that the machine can do what the cell claims.
func (s *session) checkMachine(ctx context.Context) error {
	if s.Checked {
		return nil
	}
	s.Checked, s.Inputs = true, s.digestInputs(ctx)
	s.bare.Inputs = s.Inputs
	s.Progress("checking the machine")
	err := s.probe(ctx)
	if err != nil {
		s.Fault = say.Stored(say.Of(err))
	}
	return err
}

func (s *session) probe(ctx context.Context) error {
	w, err := merge(ctx, s.bare, host.Environ)
	if err != nil {
		return err
	}
	if err := host.Check(ctx, w); err != nil {
		return err
	}
	if err := host.Ensure(ctx, w, slices.Concat(buildsys.Needs(w), sanitizer.Needs(w))...); err != nil {
		return err
	}
	// What has just been installed may change the variables.
	if w, err = instrument(ctx, s.bare, workspace.Testing); err != nil {
		return err
	}
	return sanitizer.ProbeOrRecall(ctx, w)
}
