package stacks

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/runner/internal/format/finding"
	"example.com/specc/runner/internal/instrument/incident"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/toolchain/launch"
)

// event is one crash, or the threads of one hung test.
type event struct {
	kind, message string
	threads       []thread
	// inC marks the traceback of a Go program that a signal has ended outside Go's code.
	inC bool
	// caught and meant are the incident's.
	caught, meant bool
}

// activity ranks what a hung test's threads do, by how much that tells of the hang.
type activity int

const (
	awaitsOthers activity = iota
	waits
	awaitsLock
	runs
)

type thread struct {
	process int
	program string
	// title is empty for the only thread of a crash.
	title    string
	activity activity
	places   []place
	// frames is what Go has printed, or the places by their names. Those without a line have their module as the file.
	frames []finding.Frame
}

func programName(path string) string {
	return strings.TrimSuffix(filepath.Base(path), launch.Suffix)
}

// name puts the places in front of what Go has printed.
func (t *thread) name(known names) {
	printed := t.frames
	t.frames = nil
	defer func() {
		if at := slices.IndexFunc(t.frames, func(f finding.Frame) bool { return strings.HasPrefix(f.Function, "_cgo_") }); at >= 0 && printed != nil {
			t.frames = t.frames[:at]
		}
		t.frames = append(t.frames, printed...)
	}()
	for _, p := range t.places {
		if p.module == nil {
			t.frames = append(t.frames, finding.Frame{File: fmt.Sprintf("%#x", p.address)})
		}
		for _, frame := range known[p] {
			if frame.Line == 0 {
				frame.File = fmt.Sprintf("%s+%#x", programName(p.name), p.address)
			}
			// The main thread of Rust's test harness counts as the user's code, since it is generated there.
			if strings.HasPrefix(frame.Function, "test::run_tests") {
				t.activity = awaitsOthers
			}
			if frame.Function == "__wrap__Unwind_RaiseException" {
				t.frames = nil
			} else if frame.Function != "specc_thread" {
				t.frames = append(t.frames, frame)
			}
		}
	}
}

const (
	longestReport = 8 << 10
	longestName   = 200
	mostLines     = 40
)

// incident puts the most telling thread first: of those in the user's code, the most active.
func (e event) incident(sources *incident.Sources) incident.Incident {
	locate := func(t thread) result.Finding {
		return finding.Report{Kind: e.kind, Message: e.message, Frames: t.frames}.Locate(sources.Find)
	}
	rank := func(t thread) activity {
		if locate(t).File == "" {
			return t.activity - runs - 1
		}
		return t.activity
	}
	slices.SortStableFunc(e.threads, func(a, b thread) int { return cmp.Compare(rank(b), rank(a)) })
	first := e.threads[0]
	happened := incident.Incident{Finding: locate(first), Process: first.process, Program: programName(first.program), Caught: e.caught, MaybeMeant: e.meant}
	// Without lines, the program's own function says more than abort does.
	if at := slices.IndexFunc(first.frames, func(f finding.Frame) bool { return strings.HasPrefix(f.File, happened.Program+"+") }); at >= 0 && happened.File == "" {
		happened.Function = first.frames[at].Function
	}
	happened.Function = brief(happened.Function)
	var stacks, titles []string
	alike := map[string]int{}
	for _, t := range e.threads {
		stack := listing(t.frames, sources)
		if alike[stack]++; alike[stack] == 1 {
			stacks, titles, happened.Frames = append(stacks, stack), append(titles, t.title), append(happened.Frames, t.frames...)
		}
	}
	text := strings.TrimSuffix(fmt.Sprintf("%s in %s: %s", e.kind, happened.Program, e.message), ": ") + "\n"
	for i, stack := range stacks {
		if i > 0 && len(text)+len(stack) > longestReport {
			text += fmt.Sprintf("  and %s\n", result.Count(len(stacks)-i, "other stack"))
			break
		}
		if alike[stack] > 1 {
			titles[i] += fmt.Sprintf(", and %d more like it", alike[stack]-1)
		}
		if titles[i] != "" {
			text += "  " + titles[i] + ":\n"
		}
		text += stack
	}
	happened.Report = strings.ToValidUTF8(strings.TrimSuffix(text, "\n"), "?")
	return happened
}

func brief(function string) string {
	if len(function) > longestName {
		return strings.ToValidUTF8(function[:longestName], "") + "…"
	}
	return function
}

// listing ends at the outermost frame in the user's code. It shows a recursion once,
// and only the ends of a long way through the libraries.
func listing(frames []finding.Frame, sources *incident.Sources) string {
	const mostForeign = 8
	var all []string
	foreign, end := len(frames), min(len(frames), 2*mostForeign)
	for i, frame := range frames {
		where := "(" + frame.File + ")"
		if frame.Line > 0 {
			file, ours := sources.Find(frame.File)
			if rest, ok := strings.CutPrefix(frame.File, "/rustc/"); ok {
				_, file, _ = strings.Cut(rest, "/") // the compiler's commit
			}
			if where = fmt.Sprintf("%s:%d", cmp.Or(file, filepath.Clean(frame.File)), frame.Line); ours {
				foreign, end = min(foreign, i), i+1
			}
		}
		all = append(all, cmp.Or(brief(frame.Function), "??")+" "+where)
	}
	var lines []string
	for i := 0; i < end; i++ {
		lines = append(lines, fmt.Sprintf("    #%d %s\n", i, all[i]))
		if i == 1 && foreign > mostForeign && foreign < len(frames) {
			lines, i = append(lines, "    …\n"), foreign-mostForeign/2
		}
		for period := 1; period <= min(i+1, 8); period++ {
			repeated := 0
			for next := i + 1; next < end && all[next] == all[next-period]; next++ {
				repeated++
			}
			if repeated > 2*period {
				lines, i = append(lines, fmt.Sprintf("    … %d more of the same\n", repeated)), i+repeated
				break
			}
		}
	}
	if len(lines) > mostLines {
		lines = slices.Replace(lines, mostLines*3/4, len(lines)-mostLines/4, "    …\n")
	}
	return strings.Join(lines, "")
}
