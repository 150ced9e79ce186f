package finding

import (
	"cmp"
	"strconv"
	"strings"
	"sync"

	"example.com/specc/internal/base/facts"
)

// RuntimeFailure is the kind of a sanitizer that gave up, and so checked nothing.
const RuntimeFailure = "runtime-failure"

const unnamedUndefined = "undefined-behavior"

// banners pairs what runtimes call themselves with specc's names. The short
// forms come last, since a program's name may hold one.
var banners = sync.OnceValue(func() [][2]string {
	var long, short [][2]string
	for _, runtime := range facts.SanitizersWhere(facts.Runtime.Is) {
		long = append(long, [2]string{runtime.Reports.Banner, runtime.Name})
		if runtime.Reports.ShortBanner != "" {
			short = append(short, [2]string{runtime.Reports.ShortBanner, runtime.Name})
		}
	}
	return append(long, short...)
})

// failures are what runtimes print before they exit without a report.
var failures = []string{
	"FATAL: ", "CHECK failed", "has encountered a fatal error", "runtime does not come first",
	"incompatible ASan runtimes", "Shadow memory range interleaves", "failed to parse suppressions",
	"failed to read suppressions", "ERROR: Flag parsing failed", "ERROR: Failed to mmap", "ReserveShadowMemoryRange failed",
	"ERROR: Interceptors are not working",
}

// headlines name the reports whose first word is not their kind.
var headlines = [][2]string{
	{"attempting double-free", "double-free"},
	{"attempting free", "bad-free"},
	{"requested allocation size", "allocation-size-too-big"},
	{"data race", "data-race"},
	{"thread leak", "thread-leak"},
	{"unlock of an unlocked mutex", "bad-unlock"},
	{"double lock", "double-lock"},
	{"destroy of a locked mutex", "destroy-locked-mutex"},
	{"use of an invalid mutex", "invalid-mutex"},
	{"signal-unsafe call", "signal-unsafe-call"},
	{"signal handler spoils errno", "errno-in-signal-handler"},
}

// undefinedKinds name UBSan's reports where a program's own options keep it from doing so.
var undefinedKinds = [][2]string{
	{"unsigned integer overflow", "unsigned-integer-overflow"},
	{"signed integer overflow", "signed-integer-overflow"},
	{"negation of", "signed-integer-overflow"},
	{"division of", "signed-integer-overflow"},
	{"division by zero", "integer-divide-by-zero"},
	{"shift exponent", "invalid-shift-exponent"},
	{"left shift of", "invalid-shift-base"},
	{"out of bounds for type", "out-of-bounds-index"},
	{"misaligned address", "misaligned-pointer-use"},
	{"null pointer passed as argument", "invalid-null-argument"},
	{"null pointer of type", "null-pointer-use"},
	{"with insufficient space", "insufficient-object-size"},
	{"not a valid value for type 'bool'", "invalid-bool-load"},
	{"not a valid value for type '_Bool'", "invalid-bool-load"},
	{"not a valid value for type", "invalid-enum-load"},
	{"does not point to an object of type", "dynamic-type-mismatch"},
	{"outside the range of representable values", "float-cast-overflow"},
	{"variable length array bound", "non-positive-vla-index"},
	{"without returning a value", "missing-return"},
	{"unreachable program point", "unreachable-call"},
}

// NewSanitizer reads the logs of the sanitizers' runtimes, Go's too. A log's
// name says nothing: clang writes ASan's reports to UBSan's path.
func NewSanitizer(each func(Report)) *Parser {
	return newParser(each, new(sanitizerLog).line)
}

type sanitizerLog struct {
	previous string
	// directLeak says that the indirect leaks which follow may have a root.
	directLeak bool
	inLeaks    bool
	// ownFrames counts the frames of the hook and the runtime that were cut from the open report.
	ownFrames int
}

func (s *sanitizerLog) line(p *Parser, line string) {
	defer func() { s.previous = line }()
	trimmed := strings.TrimSpace(line)
	switch {
	case strings.HasPrefix(trimmed, "#"):
		if line = s.frame(p, line); line == "" {
			return
		}
	case strings.HasPrefix(line, "SUMMARY: "):
		s.summary(p, line)
		return
	case trimmed != "" && strings.Trim(trimmed, "=") == "":
		p.end()
		return
	case strings.HasPrefix(line, "      ") && strings.Contains(line, " +0x"):
		location, _, _ := strings.Cut(trimmed, " +0x")
		file, number, _ := place(location)
		p.frame(Frame{Function: strings.TrimSuffix(strings.TrimSpace(s.previous), "()"), File: file, Line: number})
	case trimmed == "", p.open != nil && p.open.Tool == "tsan" && strings.HasPrefix(trimmed, "Previous "):
		p.inRival = trimmed != ""
	default:
		s.headline(p, line)
	}
	if p.keep(line); p.open == nil && !s.inLeaks && isRemark(line) && len(p.log.Remarks) < longestField {
		p.log.Remarks += clip(withoutPID(line), longestField) + "\n"
	}
}

func isRemark(line string) bool { return strings.Contains(line, "WARNING") }

func (s *sanitizerLog) headline(p *Parser, line string) {
	if location, message, ok := strings.Cut(line, ": runtime error: "); ok {
		file, number, _ := place(location)
		at := Frame{File: file, Line: number}
		if p.open != nil && s.ownFrames > 0 && p.open.Frames[0] == at {
			p.drop() // with gcc's static runtimes, the report follows the hook's copy of it
		}
		p.begin("ubsan", cmp.Or(kindByPhrase(message, undefinedKinds), unnamedUndefined), message)
		p.frame(at)
		s.ownFrames = 0
		return
	}
	tool := kindByPhrase(line, banners())
	_, message, isReport := strings.Cut(line, "Sanitizer: ")
	isReport = isReport && tool != "" && (strings.Contains(line, "ERROR: ") || strings.Contains(line, "WARNING: "))
	switch {
	case line == "WARNING: DATA RACE":
		p.begin("tsan", "data-race", "data race")
	case strings.HasPrefix(line, "Direct leak of "), strings.HasPrefix(line, "Indirect leak of "):
		s.leak(p, line)
	case isFailure(line):
		if p.open == nil {
			p.begin(cmp.Or(tool, "sanitizer"), RuntimeFailure, withoutPID(line))
		}
	case isReport && strings.HasPrefix(message, "detected memory leaks"):
		// It stays a report only if the log is cut off before the first leak.
		p.begin("lsan", "memory-leak", message)
		s.inLeaks, s.directLeak = true, false
	case isReport && !isHarmless(message):
		word, _, _ := strings.Cut(message, " ")
		message, _, _ = strings.Cut(message, " at pc ")
		message, _, _ = strings.Cut(message, " (p")
		p.begin(tool, cmp.Or(kindByPhrase(message, headlines), strings.TrimSuffix(word, ":"), "error"), message)
	}
}

// frame takes a line of a stack, and returns what the report keeps of it. Beside ASan, gcc's
// UBSan has its stack printed by the hook, so that stack starts inside the runtime.
func (s *sanitizerLog) frame(p *Parser, line string) string {
	frame := stackFrame(strings.TrimSpace(line))
	indent, rest, _ := strings.Cut(line, "#")
	digits, rest, _ := strings.Cut(rest, " ")
	number, err := strconv.Atoi(digits)
	if err == nil && p.open != nil && p.open.Tool == "ubsan" {
		if strings.HasPrefix(frame.Function, "__ubsan_") && (s.ownFrames > 0 || frame.Function == "__ubsan_on_report") {
			headline, _, _ := strings.Cut(p.text.String(), "\n")
			p.text.Reset()
			p.keep(headline)
			p.open.Frames, s.ownFrames = p.open.Frames[:min(len(p.open.Frames), 1)], number+1
			return ""
		}
		line = indent + "#" + strconv.Itoa(number-s.ownFrames) + " " + rest
	}
	p.frame(frame)
	return line
}

func (s *sanitizerLog) leak(p *Parser, line string) {
	if p.open != nil && p.open.Kind == "memory-leak" && len(p.open.Frames) == 0 {
		p.drop()
	}
	p.end()
	direct := strings.HasPrefix(line, "Direct")
	p.begin("lsan", "memory-leak", strings.TrimSuffix(line, " allocated from:"))
	p.open.Indirect, s.directLeak = s.directLeak && !direct, s.directLeak || direct
}

// summary ends a report, and for some runtimes has the best name for it.
func (s *sanitizerLog) summary(p *Parser, line string) {
	_, rest, _ := strings.Cut(line, "Sanitizer: ")
	kind, rest, _ := strings.Cut(rest, " ")
	tool := kindByPhrase(line, banners())
	if tool == "ubsan" && (p.open == nil || p.open.Tool != tool) {
		// Beside ASan, gcc's UBSan writes only this line to the log.
		location, function, _ := strings.Cut(rest, " in")
		file, number, _ := place(strings.TrimSpace(location))
		p.begin(tool, unnamedUndefined, strings.ReplaceAll(kind, "-", " "))
		p.frame(Frame{Function: strings.TrimSpace(function), File: file, Line: number})
	}
	if p.open != nil && kind != "" && p.open.Tool == tool && facts.SanitizerNamed(tool).Reports.KindInSummary && (kind != unnamedUndefined || tool != "ubsan") {
		p.open.Kind = kind
	}
	p.keep(line)
	p.end()
	s.inLeaks = false
}

func isFailure(line string) bool {
	for _, failure := range failures {
		if strings.Contains(line, failure) {
			return true
		}
	}
	return strings.Contains(line, "ERROR: ") && strings.Contains(line, "Sanitizer failed to ")
}

// isHarmless recognises warnings in the form of a report.
func isHarmless(message string) bool {
	return strings.HasPrefix(message, "memory layout is incompatible") || strings.HasPrefix(message, "unexpected memory mapping") ||
		strings.HasPrefix(message, "failed to allocate") || strings.HasPrefix(message, "writable-executable")
}

// withoutPID takes off the "==PROGRAM==PID==" that runtimes put in front.
func withoutPID(line string) string {
	if strings.HasPrefix(line, "==") {
		line = line[strings.LastIndex(line, "==")+2:]
	}
	return strings.TrimSpace(line)
}

// stackFrame reads "#0 0x4f in f(int) /src/a.c:4:2", or TSan's "#0 f /src/a.c:4 (a.out+0x4f)".
func stackFrame(line string) Frame {
	_, text, _ := strings.Cut(line, " ")
	if strings.HasPrefix(text, "0x") {
		_, text, _ = strings.Cut(text, " ")
		text = strings.TrimPrefix(text, "in ")
	}
	text, _, _ = strings.Cut(text, " (BuildId: ")
	if module := strings.LastIndex(text, " ("); module >= 0 && strings.Contains(text[module:], "+0x") {
		text = text[:module]
	}
	rest, number, ok := place(text)
	// Code that clang has made of several lines has a file alone.
	if !ok && !strings.Contains(text, " /") {
		return Frame{Function: strings.TrimSpace(strings.TrimSuffix(text, " <null>"))}
	}
	// Both the function and the path may hold blanks.
	split := strings.LastIndexByte(rest, ' ')
	for _, start := range []string{" /", " ../", " ./"} {
		if at := strings.Index(rest, start); at >= 0 {
			split = min(split, at)
		}
	}
	if drive := strings.Index(rest, `:\`); drive >= 2 && rest[drive-2] == ' ' {
		split = drive - 2
	}
	return Frame{Function: rest[:max(split, 0)], File: rest[split+1:], Line: number}
}
