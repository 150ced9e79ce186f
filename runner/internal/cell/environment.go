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
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step/buildsys"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// exportCell gives this step and all later ones, `uses` steps too, the
// variables and folders that the spec states. They are expanded this once.
func (s *session) exportCell() error {
	w := s.w
	names := []string{"SPECC_CELL", "SPECC_BUILD", "SPECC_OUT"}
	for _, variable := range s.Cell.Env {
		w.Env[variable.Name] = w.Expand(variable.Value)
		names = append(names, variable.Name)
	}
	return errors.Join(s.export(names), s.exportPath())
}

// exportPath adds the folders that are not on PATH yet. It runs before the
// setup and after it, since a folder may be named by what the setup exports.
func (s *session) exportPath() (err error) {
	w := s.w
	known := slices.DeleteFunc(slices.Clone(s.Cell.Path), func(folder plan.Text) bool { return !w.Carries(folder) })
	// GitHub puts each line in front of those before it.
	for _, folder := range slices.Backward(s.paths(known)) {
		if folder = w.Abs(folder); !slices.Contains(s.OnPath, folder) {
			s.OnPath = append(s.OnPath, folder)
			w.Env.Prepend("PATH", folder)
			err = errors.Join(err, actions.Append(w.Env["GITHUB_PATH"], folder+"\n"))
		}
	}
	s.given = w.Env.With()
	return err
}

// exportToolchain shows `uses` steps the real compilers and the mounted filesystems.
func (s *session) exportToolchain() error {
	return s.export(slices.DeleteFunc(slices.Sorted(maps.Keys(s.w.Env)), func(name string) bool {
		ours := slices.Contains([]string{"CC", "CXX", "RUSTUP_TOOLCHAIN"}, name) || strings.HasPrefix(name, "SPECC_FS_")
		return !ours || s.w.Env[name] == s.given[name]
	}))
}

func (s *session) export(names []string) error {
	for _, name := range names {
		if err := actions.Set(s.w.Env["GITHUB_ENV"], name, s.w.Env[name]); err != nil {
			return err
		}
	}
	return nil
}

// configure adds to a fresh workspace what the toolchain, the sanitizers and
// coverage ask for. A step's own env replaces what GITHUB_ENV holds, so this
// happens for every step anew.
func configure(ctx context.Context, w *workspace.Workspace, kind plan.StepKind) error {
	if err := host.Environ(ctx, w); err != nil {
		return err
	}
	if cross := w.Cell.Target.Cross; cross != nil {
		w.Extras.Launcher = w.Words(cross.Emulator)
	}
	useCache(w)
	if err := sanitizer.Configure(w, kind); err != nil {
		return err
	}
	return configureCoverage(ctx, w)
}

// instrument is configure, with the compiler wrapper in place.
func instrument(ctx context.Context, w *workspace.Workspace, kind plan.StepKind) error {
	if err := configure(ctx, w, kind); err != nil {
		return err
	}
	if err := wrapper.Install(ctx, w); err != nil {
		return err
	}
	return buildsys.Environ(w)
}

// nameDefaultCompilers lets a script say $CC in a cell for C that names no toolchain.
func nameDefaultCompilers(w *workspace.Workspace) {
	c, env := w.Cell, w.Env
	_, sanitized := c.Matrix["sanitizer"]
	if !sanitized && c.Coverage == nil && c.Project.System == "" || c.Toolchain.Go != "" || c.Toolchain.Rust != "" {
		return
	}
	for variable, program := range map[string]string{"CC": "cc", "CXX": "c++"} {
		if env[variable] == "" && env.Has(program) {
			env[variable] = program
		}
	}
}

// checkMachine proves, once, that the machine can do what the cell claims.
func (s *session) checkMachine(ctx context.Context) error {
	if s.Checked {
		return nil
	}
	s.Checked = true
	s.Progress("checking the machine")
	w := s.fresh()
	err := s.checkTools(ctx, w)
	if err == nil {
		w = s.fresh()
		if err = instrument(ctx, w, plan.StepTest); err == nil {
			err = sanitizer.Probe(ctx, w)
		}
	}
	if err != nil {
		s.Fault = say.Stored(say.Of(err))
	}
	return err
}

func (s *session) checkTools(ctx context.Context, w *workspace.Workspace) error {
	if err := host.Environ(ctx, w); err != nil {
		return err
	}
	if err := host.Check(ctx, w); err != nil {
		return err
	}
	return host.Ensure(ctx, w, slices.Concat(buildsys.Needs(w), sanitizer.Needs(w))...)
}

// fresh is the step's workspace as it was before anything configured it.
func (s *session) fresh() *workspace.Workspace {
	w := s.workspace(s.given, &s.Result)
	w.Log = s.w.Log
	return w
}
