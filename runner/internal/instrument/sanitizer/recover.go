package sanitizer

import (
	_ "embed"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/format/finding"
	"example.com/specc/runner/internal/instrument/incident"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// A checker that has known findings recovers: its programs go on after a report, and
// exit as they would without it. The verdict comes from the logs, as it always does.

//go:embed assets/recover.c.in
var recoverSource string

// recovers holds for a runtime with known findings of its own, or of one that it contains.
func recovers(cell *plan.Cell, tool facts.Sanitizer) bool {
	return cell.Sanitize.Has(tool.Name) && slices.ContainsFunc(append([]string{tool.Name}, tool.Implies...), func(name string) bool { return hasKnown(cell, name) })
}

func recoveryFlags(w workspace.Workspace, tool facts.Sanitizer, language facts.Language) (flags []string) {
	switch {
	case !tool.Recovery.Compiled || !hasKnown(w.Cell, tool.Name):
	case language == facts.Rust:
		flags = []string{"-Zsanitizer-recover=" + tool.Check}
	case language == facts.C && w.Family() != facts.MSVC:
		flags = []string{"-fsanitize-recover=" + tool.Check}
	}
	// gcc makes one of two functions with the same code, and a new bug would get the known one's name.
	if language == facts.C && w.Family() == facts.GCC && recovers(w.Cell, tool) && tool.Kind != facts.GPUTool {
		flags = append(flags, "-fno-ipa-icf")
	}
	return flags
}

func recoveryOptions(w workspace.Workspace, tool facts.Sanitizer, now phase) string {
	if now == building || !recovers(w.Cell, tool) {
		return ""
	}
	return tool.Recovery.Options
}

// withRecovery replaces a checker's options, or adds them.
func withRecovery(w workspace.Workspace, checker facts.Sanitizer, command []string) []string {
	if !hasKnown(w.Cell, checker.Name) {
		return command
	}
	for pair := range slices.Chunk(checker.Recovery.Arguments, 2) {
		if at := slices.Index(command, pair[0]); at >= 0 && at+1 < len(command) {
			command[at+1] = pair[1]
		} else {
			command = append(command, pair...)
		}
	}
	return command
}

// recoveryHook is more C for the hook, and the flags that its link needs.
// The entries go into files of their own, so that one more of them rebuilds nothing.
func recoveryHook(w workspace.Workspace) (source string, linkFlags []string, err error) {
	var runtimes, known, expected string
	for _, tool := range activeRuntimes(w.Cell) {
		if recovers(w.Cell, tool) {
			runtimes += fmt.Sprintf("{%s, %d}, ", wrapper.Literals(tool.Reports.Banner), tool.Recovery.Status)
		}
	}
	if runtimes == "" {
		return "", nil, nil
	}
	for _, entry := range w.Cell.Sanitize.Known {
		if isActive(w.Cell, entry.Tool) {
			known += knownSigns(entry)
		}
	}
	for _, entry := range w.Cell.Sanitize.Expect {
		expected += expectedSigns(w, entry)
	}
	knownFile, expectedFile := w.Scratch.Path("reports", "known"), w.Scratch.Path("reports", "expected")
	err = errors.Join(w.Scratch.WriteFile(knownFile, []byte(known)), w.Scratch.WriteFile(expectedFile, []byte(expected)), copied.folder(w).Make())
	source = "#define RECOVERING " + runtimes + "\n" + wrapper.Define("KNOWN", knownFile) + wrapper.Define("EXPECTED", expectedFile) + wrapper.Define("COPIES", copied.folder(w).Path())
	if hasKnown(w.Cell, "asan") {
		source += "#define SKIP_REPEATS\n"
		for _, access := range []string{"load", "store"} {
			for _, size := range []string{"1", "2", "4", "8", "16", "_n"} {
				linkFlags = append(linkFlags, fmt.Sprintf("-Wl,--defsym=__asan_report_%[1]s_noabort=specc_%[1]s", access+size))
			}
		}
	}
	return source + recoverSource, linkFlags, err
}

// signsRow has words that a report is sure to hold, and the name of its program. An empty one says nothing.
func signsRow(kind, file, function, program string) string {
	own := strings.FieldsFunc(finding.OwnName(finding.FunctionName(file, function)), func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	if function = ""; len(own) > 0 && !strings.HasSuffix(file, ".go") {
		function = own[0]
	}
	_, file = path.Split(file)
	_, program = path.Split(program)
	return strings.Join([]string{kind, file, function, program, ""}, "\x00")
}

func knownSigns(known plan.Known) string {
	if !facts.SanitizerNamed(known.Tool).Reports.KindInSummary {
		known.Kind = ""
	}
	return signsRow(known.Kind, known.File, known.Function, "")
}

func expectedSigns(w workspace.Workspace, expected plan.Expected) string {
	literal := func(text string) string {
		if strings.ContainsAny(text, `*?[\`) || text == "." {
			return ""
		}
		return text
	}
	kind := strings.ToLower(strings.Join(strings.Fields(w.Text(expected.Kind)), "-"))
	spelt := !slices.ContainsFunc(toolNames(w.Cell), func(name string) bool { return !facts.SanitizerNamed(name).Reports.KindInSummary })
	if !spelt || matchesKind(kind, "memory-leak") {
		kind = ""
	}
	return signsRow(literal(kind), literal(w.Expand(expected.File)), literal(w.Text(expected.Function)), literal(w.Expand(expected.Program)))
}

// After these kinds no program goes on, and after the next ones it mostly crashes.
const (
	fatalKinds = `SEGV BUS FPE ILL ABRT TRAP stack-overflow access-violation missing-return unreachable-call out-of-memory allocation-size-too-big
		calloc-overflow reallocarray-overflow invalid-allocation-alignment invalid-aligned-alloc-alignment invalid-posix-memalign-alignment invalid-jump`
	harmfulKinds = `null-pointer-use integer-divide-by-zero negative-size-param unknown-crash wild-addr-read wild-addr-write`
)

// survived reports whether a program is sure to have gone on after a known finding, and notes why it has not.
func (c *collector) survived(happened incident.Incident) bool {
	w, tool := c.w, facts.SanitizerNamed(happened.Tool)
	var obstacle say.Own
	switch {
	case slices.Contains(strings.Fields(fatalKinds), happened.Kind):
		obstacle = "it ends its program; fix it, or leave its test out"
	case tool.Kind == facts.Interpreter:
		obstacle = "miri stops at its first report; fix it, or give its test #[cfg_attr(miri, ignore)]"
	case tool.Name == "tsan" && strings.HasSuffix(happened.File, ".go") && slices.ContainsFunc(happened.Frames, isGoTest) && !disk.Exists(overlayPath(w)):
		obstacle = "this go takes no -overlay from specc, so it fails the test in which a race occurs; fix it, or build that test only with `!race`"
	case tool.Name == "asan" && w.Family() == facts.MSVC:
		obstacle = "MSVC's ASan stops at its first report; fix it, or leave its test out"
	case !isActive(w.Cell, tool.Name):
		return false // the project's own flags decide
	case tool.Recovery.Compiled && tool.Name != "ubsan" && !w.On.Instrument:
		w.Note("with `instrument: false`, a program goes on after a known finding of %s only if the project gives -fsanitize-recover=%s", say.Own(tool.Name), say.Own(tool.Check))
		return false
	case c.halts(happened):
		obstacle = "its test sets halt_on_error; take that out"
	default:
		// In valgrind's words, the address is wild.
		return !slices.Contains(strings.Fields(harmfulKinds), happened.Kind) && !strings.Contains(happened.Report, "is not stack'd")
	}
	w.Note("a test cannot go on after the known %s: %s", happened.Headline(), obstacle)
	return false
}

func isGoTest(frame finding.Frame) bool { return strings.HasPrefix(frame.Function, "testing.") }

// halts reports whether a test has started the program with options that end it at a report.
func (c *collector) halts(happened incident.Incident) bool {
	if c.launches == nil {
		c.launches = append([]start{}, readLaunches(c.w)...)
	}
	variable := facts.SanitizerNamed(happened.Tool).Reports.Variable
	return recovers(c.w.Cell, facts.SanitizerNamed(happened.Tool)) && slices.ContainsFunc(c.launches, func(s start) bool {
		return filepath.Base(s.program) == happened.Program && slices.Contains([]string{"1", "true", "yes"}, lastOption(s.env[variable], "halt_on_error"))
	})
}
