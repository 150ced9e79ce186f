package sanitizer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/format/finding"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
)

// attempt is one run of a specimen, with the bug that one of its recipes compiled.
type attempt struct {
	*specimen
	recipe int
	start  start
	bug    bug
}

type outcome int

const (
	// unclear is a specimen that did not get as far as its bug, which says nothing either way.
	unclear outcome = iota
	missed
	caught
	// caughtOnStream is a report that only the test itself gets, beside a failure.
	caughtOnStream
)

const plantedSign = "planted in process "

// run judges by the log that the project's own programs write to. The error says why an outcome is unclear.
func (p *proof) run(ctx context.Context, a attempt) (outcome, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, probeTimeout, say.Error("it hangs"))
	defer cancel()
	output, ran := combinedOutput(ctx, p.command(a))
	_, after, began := strings.Cut(output, plantedSign)
	id, _, _ := strings.Cut(after, "\n")
	if !began || ctx.Err() != nil {
		return unclear, withOutput(errors.Join(say.Error("it does not start"), ran), output)
	}
	var right, other bool
	read := func(text string) {
		parser := finding.NewSanitizer(func(report finding.Report) {
			isCrash := report.Kind == finding.RuntimeFailure || report.Kind == "SEGV"
			right, other = right || report.Tool == a.bug.tool.Name && !isCrash, other || isCrash
		})
		fmt.Fprintln(parser, text)
		parser.Finish()
	}
	read(p.takeLog(id))
	if right {
		return caught, nil
	}
	read(output)
	switch {
	case right && ran != nil && slices.ContainsFunc(a.start.logs(p.w), isStream):
		return caughtOnStream, nil
	case other:
		return unclear, say.Error("it crashes")
	}
	return missed, nil
}

func (p *proof) command(a attempt) proc.Command {
	steering := a.start.withOptions(func(_, name, value string) string {
		// Collect reads a test's own log too, which must not get a planted bug's report.
		if name == "log_path" && !isStream(value) {
			value = logPrefix(p.w, checking)
		}
		return option(name, value)
	})
	env := p.w.Env.Copy()
	maps.DeleteFunc(env, func(name, _ string) bool { return steersRuntime(name) })
	maps.Copy(env, steering.env)
	for variable := range optionsVariables(p.w) {
		// Symbols, a core dump and TSan's pause at exit each take longer than all the rest.
		env[variable] = joinOptions(env[variable], "symbolize=0:abort_on_error=0:atexit_sleep_ms=0")
	}
	args := []string{a.program}
	if a.python {
		args = []string{a.start.program, "-ISc", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", a.program}
	}
	command := proc.Command{
		Args: slices.Concat(p.st.Prefix, p.w.Emulator(), args), Dir: a.start.dir,
		// What the copy runs of the project's code is no coverage.
		Env: env.With("SPECC_RECIPE", strconv.Itoa(a.recipe), "SPECC_BUG", a.bug.String(),
			"GCOV_PREFIX", filepath.Dir(a.program), "LLVM_PROFILE_FILE", a.program+"-%p.profraw"),
	}
	if !disk.Exists(command.Dir) {
		command.Dir = filepath.Dir(a.program)
	}
	return command
}

// takeLog reads and removes what a process has reported.
func (p *proof) takeLog(process string) (text string) {
	folder := checking.folder(p.w)
	entries, _ := os.ReadDir(folder.Path()) // without a log, the bug counts as missed
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), "."+strings.TrimSpace(process)) {
			text += string(disk.Head(folder.Path(entry.Name()), 1<<20))
			_ = folder.Remove(entry.Name()) // the last findings have been collected
		}
	}
	return text
}
