// Package sanitizer makes a green cell mean that its checks ran.
//
// Configure points a step's programs at the cell's checkers and their logs.
// Probe shows that the checker works on a planted bug on this machine. Collect
// reads the logs into findings, whatever became of exit codes and output.
// Verify shows that the build was instrumented, by the right compiler, and that
// bugs which are planted in copies of the project's own programs are caught too.
package sanitizer

import (
	"context"
	"errors"
	"slices"

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// phase is what a step's reports mean. Each has a folder of logs.
type phase string

const (
	// building covers generators that a build runs. Their reports are only shown.
	building phase = "build"
	checking phase = "test"
	probing  phase = "probe"
	// copied holds the hook's copies of new reports, which count only if no log has a finding.
	copied phase = "copies"
)

func (p phase) folder(w workspace.Workspace) owned.Folder {
	return w.Scratch.Sub("reports", string(p))
}

// marker exists while a step of this phase runs. Programs with the hook look for it.
func (p phase) marker(w workspace.Workspace) string { return p.folder(w).Path() + ".active" }

// state is what the cell's steps hand on to each other.
type state struct {
	Probed bool
	// Options holds the runtimes' variables of each test step, and Proved those of the probe.
	Options []map[string]string
	Proved  map[string]string
	// Given holds, by each value that a step's variable got, the user's options in it.
	// A step may hand such a value on, as `printenv >> $GITHUB_ENV` does.
	Given map[string]string
	// Prefix is what the probe found that programs need in front of them.
	Prefix []string
	// BuildStd says that Rust's standard library can be built from its source.
	BuildStd bool
	// Interpreter is the library that puts the runtime in front of Python, once it has been built.
	Interpreter string
	Logs        map[string]progress
	// Checked counts the programs on which a wrapping checker gave its verdict.
	Checked int
	// Attributed holds the findings that Attribute has read, and Collect has not yet returned.
	Attributed []result.Finding
	// Met holds the indexes of the expected reports that were seen.
	Met map[int]bool
}

const stateName = "sanitizer"

func loadState(w workspace.Workspace) (*state, error) {
	st := &state{Given: map[string]string{}, Logs: map[string]progress{}, Met: map[int]bool{}}
	_, err := w.Load(stateName, st)
	return st, err
}

// Configure returns the flags, variables and launcher of the cell's checkers,
// and points their reports at the logs for the step's purpose.
func Configure(ctx context.Context, w workspace.Workspace) (workspace.Additions, error) {
	if len(w.Cell.Sanitize.Tools) == 0 {
		return workspace.Additions{}, nil
	}
	for _, name := range toolNames(w.Cell) {
		if facts.SanitizerNamed(name).Name == "" {
			return workspace.Additions{}, say.Errorf("this runner knows no sanitizer %q; run `specc generate`", name)
		}
	}
	st, err := loadState(w)
	if err != nil {
		return workspace.Additions{}, err
	}
	// A `run` step counts as a test, since nothing says that it is not one.
	now := checking
	if w.Purpose == workspace.Building {
		now = building
	}
	if err := enter(w, now); err != nil {
		return workspace.Additions{}, err
	}
	if w.Purpose == workspace.Judging {
		leave(w) // from now on, a program that is run by hand reports to the terminal
	}
	d := w.Draft()
	d.Added.Prefix = st.Prefix
	if w.On.Instrument {
		configureFlags(d, st)
		if err := recoverGo(ctx, d); err != nil {
			return workspace.Additions{}, err
		}
	}
	if checker, wraps := wrappingChecker(w.Cell); wraps {
		err = configureChecker(d, checker)
	} else {
		err = errors.Join(configureInterpreter(ctx, d, st), configureRuntimes(d, st, now))
	}
	added := d.Additions()
	if added.Miri {
		added.Watcher = newMiriWatcher()
	}
	return added, errors.Join(err, w.Save(stateName, st))
}

func enter(w workspace.Workspace, now phase) error {
	leave(w)
	return errors.Join(
		building.folder(w).Make(),
		checking.folder(w).Make(),
		launchFolder(w).Make(),
		prepareLedger(w),
		w.Scratch.WriteFile(now.marker(w), nil),
	)
}

func leave(w workspace.Workspace) {
	for _, p := range []phase{building, checking} {
		_ = w.Scratch.Remove(p.marker(w)) // Collect reports a folder that is out of order
	}
}

func catalogFlags(tool plan.Sanitizer, language facts.Language) []string {
	return map[facts.Language][]string{facts.C: tool.Flags, facts.Rust: tool.RustFlags, facts.Go: tool.GoFlags}[language]
}

// flags lists the cell's flags for a language: the catalog's, then the spec's.
func flags(w workspace.Workspace, language facts.Language) []string {
	all := w.Languages()
	var defaults, tuned []string
	for _, tool := range w.Cell.Sanitize.Tools {
		// The spec's flags are for the compiler that the catalog's are for.
		checked := slices.IndexFunc(all, func(language facts.Language) bool { return len(catalogFlags(tool, language)) > 0 })
		if all[max(checked, 0)] != language {
			continue
		}
		defaults = slices.Concat(defaults, catalogFlags(tool, language), recoveryFlags(w, facts.SanitizerNamed(tool.Name), language))
		tuned = append(tuned, slices.DeleteFunc(w.Words(w.Cell.Sanitize.Tuning[tool.Name].Flags), func(flag string) bool {
			return isCheckerFlag(facts.SanitizerNamed(tool.Name), flag)
		})...)
	}
	return append(defaults, tuned...)
}

func configureFlags(d *workspace.Draft, st *state) {
	w := d.Workspace
	d.Added.CompilerFlags, d.Added.RustFlags, d.Added.GoFlags = flags(w, facts.C), flags(w, facts.Rust), flags(w, facts.Go)
	if wrapper.DeviceASan(w) {
		d.Added.CompilerFlags = append(d.Added.CompilerFlags, "-shared-libsan")
	}
	if tool, needs := needsInstrumentedStd(w.Cell); needs && len(d.Added.RustFlags) > 0 {
		configureRustStd(d, st, tool)
	}
}

// Needs lists the programs that the cell's checkers need beside its compilers.
func Needs(w workspace.Workspace) []string {
	if checker, wraps := wrappingChecker(w.Cell); wraps && checker.Program != "" {
		return []string{checker.Program}
	}
	return nil
}

func toolNames(cell *plan.Cell) []string {
	var names []string
	for _, tool := range cell.Sanitize.Tools {
		names = append(names, tool.Name)
	}
	return names
}
