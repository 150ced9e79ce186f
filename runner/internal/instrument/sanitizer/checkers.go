package sanitizer

import (
	"errors"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/format/finding"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// wrappingChecker finds the checker that runs the programs, as valgrind does,
// in place of being compiled into them.
func wrappingChecker(cell *plan.Cell) (facts.Sanitizer, bool) {
	for _, tool := range cell.Sanitize.Tools {
		if checker := facts.SanitizerNamed(tool.Name); !checker.Compiled() {
			return checker, true
		}
	}
	return facts.Sanitizer{}, false
}

// isCheckerFlag tells the flags for a wrapping checker from those for the compiler.
func isCheckerFlag(tool facts.Sanitizer, flag string) bool {
	return tool.Kind == facts.Interpreter || !tool.Compiled() && strings.HasPrefix(flag, "--")
}

func configureChecker(d *workspace.Draft, checker facts.Sanitizer) error {
	w := d.Workspace
	if checker.Kind == facts.Interpreter {
		configureMiri(d, checker.Name)
		return nil
	}
	launcher := launcher(w, checker)
	if w.Purpose == workspace.Testing {
		d.Added.Launcher = launcher
	}
	if checker.Kind == facts.Checker {
		return errors.Join(mergeSuppressions(w, checker, ""), setHook(w, wrapper.Define("VALGRIND_COMMAND", launcher...), ""))
	}
	if w.On.Instrument {
		d.AddWords("NVCC_APPEND_FLAGS", "-lineinfo")
	}
	return nil
}

// launcher is the command that goes in front of a program. The verdict comes
// from the log, so that it survives `|| true` and can be expected.
func launcher(w workspace.Workspace, checker facts.Sanitizer) []string {
	program := checker.Program
	if path, err := w.Env.LookPath(program); err == nil {
		program = path
	}
	command := slices.Concat([]string{program}, checker.Arguments, checkerArguments(w, checker))
	log := strings.ReplaceAll(logPrefix(w, checking), "%", "%%") + ".%p"
	if checker.Kind == facts.Checker {
		if hasKnown(w.Cell, checker.Name) {
			command = append(command, "--error-limit=no") // a known error in a loop would use it up
		}
		return append(command, "--fullpath-after=", "--log-file="+log)
	}
	return append(withRecovery(w, checker, command), "--log-file", log)
}

func checkerArguments(w workspace.Workspace, checker facts.Sanitizer) []string {
	var args []string
	add := func(option, value string) {
		if checker.Kind == facts.Checker {
			args = append(args, "--"+option+"="+value)
		} else {
			args = append(args, "--"+option, value)
		}
	}
	for _, variable := range variables(w, checker.Name) {
		value := w.Expand(variable.Value)
		if word, isSwitch := map[string]string{"true": "yes", "false": "no"}[value]; isSwitch {
			value = word
		}
		add(variable.Name, value)
	}
	files := specSuppressions(w, checker)
	if len(files) > 0 && checker.Kind == facts.Checker {
		files = []string{suppressionsFile(w, checker)}
	}
	for _, file := range files {
		add("suppressions", file)
	}
	for _, flag := range w.Words(w.Cell.Sanitize.Tuning[checker.Name].Flags) {
		if isCheckerFlag(checker, flag) {
			args = append(args, flag)
		}
	}
	return args
}

func configureMiri(d *workspace.Draft, name string) {
	w := d.Workspace
	d.Added.Miri = true
	var flags []string
	for _, variable := range variables(w, name) {
		switch value := w.Expand(variable.Value); value {
		case "false":
		case "true":
			flags = append(flags, "-Zmiri-"+variable.Name)
		default:
			flags = append(flags, "-Zmiri-"+variable.Name+"="+value)
		}
	}
	d.AddWords("MIRIFLAGS", append(flags, w.Words(w.Cell.Sanitize.Tuning[name].Flags)...)...)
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
func verifyChecker(w workspace.Workspace, st *state, checker facts.Sanitizer) error {
	switch {
	case st.Checked > 0 && checker.Kind == facts.Interpreter:
		w.Note("miri ran the tests to their end")
	case st.Checked > 0:
		w.Note("%s gave its verdict on %s", say.Own(checker.Program), say.Own(result.Count(st.Checked, "run")))
	case w.Result.Tests.EmptyShard:
	case checker.Kind == facts.Interpreter:
		return say.Error("no test ran to its end under miri: use the `test` step, or `cargo miri test` in `test.run`")
	default:
		return say.Errorf("%s gave no verdict on any of the project's programs: use a `test` step that starts them", say.Own(checker.Program))
	}
	return nil
}
