package sanitizer

import (
	"slices"
	"strings"

	"example.com/specc/runner/internal/format/finding"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// wrappingChecker finds the checker that runs the programs, as valgrind does,
// in place of being compiled into them.
func wrappingChecker(cell *plan.Cell) (plan.Sanitizer, bool) {
	for _, tool := range cell.Sanitize.Tools {
		if !slices.Contains(runtimes, tool.Name) {
			return tool, true
		}
	}
	return plan.Sanitizer{}, false
}

func checkerProgram(name string) string {
	if strings.HasPrefix(name, "cuda-") {
		return "compute-sanitizer"
	}
	return name
}

// isCheckerFlag tells the flags for a wrapping checker from those for the compiler.
func isCheckerFlag(name, flag string) bool {
	return name == "miri" || !slices.Contains(runtimes, name) && strings.HasPrefix(flag, "--")
}

func configureChecker(d *workspace.Draft, checker plan.Sanitizer) error {
	w := d.Workspace
	if checker.Name == "miri" {
		configureMiri(d)
		return nil
	}
	launcher := launcher(w, checker.Name)
	if w.Purpose == workspace.Testing {
		d.Added.Launcher = launcher
	}
	if checker.Name == "valgrind" {
		return setHook(w, define("VALGRIND_COMMAND", launcher...))
	}
	if w.On.Instrument {
		d.AddWords("NVCC_APPEND_FLAGS", "-lineinfo")
	}
	return nil
}

// launcher is the command that goes in front of a program. The verdict comes
// from the log, so that it survives `|| true` and can be expected.
func launcher(w workspace.Workspace, name string) []string {
	program := checkerProgram(name)
	if path, err := w.Env.LookPath(program); err == nil {
		program = path
	}
	log := strings.ReplaceAll(logPrefix(w, checking), "%", "%%") + ".%p"
	if name == "valgrind" {
		defaults := []string{program, "--leak-check=full", "--show-leak-kinds=definite", "--errors-for-leak-kinds=definite", "--num-callers=30"}
		return slices.Concat(defaults, checkerArguments(w, name), []string{"--fullpath-after=", "--log-file=" + log})
	}
	// --require-cuda-init stays on: without it, a failed test that never used CUDA exits 0.
	defaults := []string{program, "--tool", strings.TrimPrefix(name, "cuda-"), "--error-exitcode", "86"}
	return slices.Concat(defaults, checkerArguments(w, name), []string{"--log-file", log})
}

func checkerArguments(w workspace.Workspace, name string) []string {
	var args []string
	add := func(option, value string) {
		if name == "valgrind" {
			args = append(args, "--"+option+"="+value)
		} else {
			args = append(args, "--"+option, value)
		}
	}
	for _, variable := range variables(w, name) {
		value := w.Expand(variable.Value)
		if word, isSwitch := map[string]string{"true": "yes", "false": "no"}[value]; isSwitch {
			value = word
		}
		add(variable.Name, value)
	}
	for _, file := range specSuppressions(w, name) {
		add("suppressions", file)
	}
	for _, flag := range w.Words(w.Cell.Sanitize.Tuning[name].Flags) {
		if isCheckerFlag(name, flag) {
			args = append(args, flag)
		}
	}
	return args
}

func configureMiri(d *workspace.Draft) {
	w := d.Workspace
	d.Added.Miri = true
	var flags []string
	for _, variable := range variables(w, "miri") {
		switch value := w.Expand(variable.Value); value {
		case "false":
		case "true":
			flags = append(flags, "-Zmiri-"+variable.Name)
		default:
			flags = append(flags, "-Zmiri-"+variable.Name+"="+value)
		}
	}
	d.AddWords("MIRIFLAGS", append(flags, w.Words(w.Cell.Sanitize.Tuning["miri"].Flags)...)...)
}

// miriWatcher reads a step's output on its way to the log.
type miriWatcher struct {
	parser  *finding.Parser
	reports []finding.Report
}

func newMiriWatcher() *miriWatcher {
	watcher := new(miriWatcher)
	watcher.parser = finding.NewMiri(func(report finding.Report) {
		if len(watcher.reports) < finding.Most {
			watcher.reports = append(watcher.reports, report)
		}
	})
	return watcher
}

func (m *miriWatcher) Write(data []byte) (int, error) { return m.parser.Write(data) }

// verifyChecker demands an explicit verdict, since silence is also what a
// checker that never ran leaves behind.
func verifyChecker(w workspace.Workspace, st *state, name string) error {
	program := checkerProgram(name)
	switch {
	case st.Checked > 0 && name == "miri":
		w.Note("miri ran the tests to their end")
	case st.Checked > 0:
		w.Note("%s gave its verdict on %s", say.Own(program), say.Own(result.Count(st.Checked, "run")))
	case w.Result.Tests.EmptyShard:
	case name == "miri":
		return say.Error("no test ran to its end under miri: use the `test` step, or `cargo miri test` in `test.run`")
	default:
		return say.Errorf("%s gave no verdict on any of the project's programs: use a `test` step that starts them", say.Own(program))
	}
	return nil
}
