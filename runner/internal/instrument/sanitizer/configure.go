// Package sanitizer makes a green cell mean that its checks ran.
//
// Configure points a step's programs at the cell's checkers and their logs.
// Probe shows that the checker catches a planted bug on this machine. Collect
// reads the logs into findings, whatever became of exit codes and output.
// Verify shows that the build was instrumented, by the right compiler.
package sanitizer

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"example.com/specc/internal/base/owned"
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
)

func (p phase) folder(w *workspace.Workspace) owned.Folder {
	return w.Scratch.Sub("reports", string(p))
}

// marker exists while a step of this phase runs. Programs with the hook look for it.
func (p phase) marker(w *workspace.Workspace) string { return p.folder(w).Path() + ".active" }

// state is what the cell's steps hand on to each other.
type state struct {
	Probed bool
	// Options holds the runtimes' variables of each test step, and Proved those of the probe.
	Options []map[string]string
	Proved  map[string]string
	// Prefix is what the probe found that programs need in front of them.
	Prefix []string
	// BuildStd says that Rust's standard library can be built from its source.
	BuildStd bool
	Logs     map[string]progress
	// Checked counts the programs on which a wrapping checker gave its verdict.
	Checked int
	// Met holds the indexes of the expected reports that were seen.
	Met map[int]bool
}

const stateName = "sanitizer"

func loadState(w *workspace.Workspace) (*state, error) {
	st := &state{Logs: map[string]progress{}, Met: map[int]bool{}}
	_, err := w.Load(stateName, st)
	return st, err
}

// Configure fills w.Extras and the sanitizers' variables for a kind of step.
// It may be called again on the same workspace.
func Configure(w *workspace.Workspace, kind plan.StepKind) error {
	if len(w.Cell.Sanitize.Tools) == 0 {
		return nil
	}
	st, err := loadState(w)
	if err != nil {
		return err
	}
	// A `run` step counts as a test, since nothing says that it is not one.
	now := checking
	if kind == plan.StepBuild {
		now = building
	}
	if err := enter(w, now); err != nil {
		return err
	}
	if kind == plan.StepFinish {
		leave(w) // from now on, a program that is run by hand reports to the terminal
	}
	w.Extras.Prefix = st.Prefix
	if instruments(w) {
		configureFlags(w, st)
	}
	if checker, wraps := wrappingChecker(w.Cell); wraps {
		err = configureChecker(w, checker, kind)
	} else {
		err = configureRuntimes(w, now)
		if options := runtimeVariables(w, now); kind == plan.StepTest {
			st.Options = slices.CompactFunc(append(st.Options, options), maps.Equal)
		}
	}
	return errors.Join(err, w.Save(stateName, st))
}

func enter(w *workspace.Workspace, now phase) error {
	leave(w)
	return errors.Join(
		building.folder(w).Make(),
		checking.folder(w).Make(),
		w.Scratch.WriteFile(now.marker(w), nil),
	)
}

func leave(w *workspace.Workspace) {
	for _, p := range []phase{building, checking} {
		_ = w.Scratch.Remove(p.marker(w)) // Collect reports a folder that is out of order
	}
}

func instruments(w *workspace.Workspace) bool { return w.Switch(w.Cell.Sanitize.Instrument, true) }

// languages lists those whose code the cell checks.
func languages(cell *plan.Cell) []wrapper.Language {
	toolchain, system := cell.Toolchain, cell.Project.System
	rust := toolchain.Rust != "" || system == "cargo"
	golang := toolchain.Go != "" || system == "go"
	// The go command instruments the C of cgo by itself.
	c := system != "go" && (toolchain.Family != "" || system != "" && system != "cargo" || !rust && !golang)
	var list []wrapper.Language
	for language, used := range map[wrapper.Language]bool{wrapper.C: c, wrapper.Rust: rust, wrapper.Go: golang} {
		if used {
			list = append(list, language)
		}
	}
	slices.Sort(list)
	return list
}

func catalogFlags(tool plan.Sanitizer, language wrapper.Language) []string {
	return map[wrapper.Language][]string{wrapper.C: tool.Flags, wrapper.Rust: tool.RustFlags, wrapper.Go: tool.GoFlags}[language]
}

// flags lists the cell's flags for a language: the catalog's, then the spec's.
func flags(w *workspace.Workspace, language wrapper.Language) []string {
	all := languages(w.Cell)
	var defaults, tuned []string
	for _, tool := range w.Cell.Sanitize.Tools {
		// The spec's flags are for the compiler that the catalog's are for.
		checked := slices.IndexFunc(all, func(language wrapper.Language) bool { return len(catalogFlags(tool, language)) > 0 })
		if all[max(checked, 0)] != language {
			continue
		}
		defaults = append(defaults, catalogFlags(tool, language)...)
		tuned = append(tuned, slices.DeleteFunc(w.Words(w.Cell.Sanitize.Tuning[tool.Name].Flags), func(flag string) bool {
			return isCheckerFlag(tool.Name, flag)
		})...)
	}
	return append(defaults, tuned...)
}

func configureFlags(w *workspace.Workspace, st *state) {
	w.Extras.CompilerFlags = flags(w, wrapper.C)
	w.Extras.RustFlags = flags(w, wrapper.Rust)
	w.Extras.GoFlags = flags(w, wrapper.Go)
	if wrapper.DeviceASan(w) {
		w.Extras.CompilerFlags = append(w.Extras.CompilerFlags, "-shared-libsan")
	}
	if len(w.Extras.RustFlags) > 0 && needsInstrumentedStd(w.Cell) {
		configureRustStd(w, st)
	}
}

// addWords appends to a variable that holds words, unless they are there.
func addWords(w *workspace.Workspace, name string, words ...string) {
	if added := strings.Join(words, " "); !strings.Contains(w.Env[name], added) {
		w.Env[name] = strings.TrimSpace(w.Env[name] + " " + added)
	}
}

// Needs lists the programs that the cell's checkers need beside its compilers.
func Needs(w *workspace.Workspace) []string {
	if checker, wraps := wrappingChecker(w.Cell); wraps && checker.Name != "miri" {
		return []string{checkerProgram(checker.Name)}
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
