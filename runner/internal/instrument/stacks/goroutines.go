package stacks

import (
	"bytes"
	"encoding/json"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/runner/internal/format/finding"
	"example.com/specc/runner/internal/instrument/incident"
	"example.com/specc/runner/internal/proc"
)

// traceback is what a Go program prints as it dies.
type traceback struct {
	event
	program, previous string
	ended             bool
}

const mostGoroutines = 1000

// headline starts a traceback at the line that says why the program dies.
func headline(line string) (begun event, ok bool) {
	name, message, _ := strings.Cut(line, ": ")
	message, _, _ = strings.Cut(message, " [recovered")
	switch {
	case name == "panic" && strings.HasPrefix(message, "test timed out"):
		return event{kind: incident.Hang, message: message}, true
	case name == "fatal error" && strings.Contains(message, "all goroutines are asleep"):
		return event{kind: incident.Hang, message: message}, true
	case name == "panic", name == "fatal error":
		return event{kind: name, message: message}, true
	case slices.Contains([]string{"SIGSEGV", "SIGABRT", "SIGBUS", "SIGFPE", "SIGILL", "SIGTRAP"}, name):
		return event{kind: name[3:], message: message, inC: true}, true
	}
	return event{}, false
}

func (t *traceback) line(line string) {
	defer func() { t.previous = line }()
	location, isPlace := strings.CutPrefix(line, "\t")
	switch {
	case t.ended:
	case strings.HasPrefix(line, "goroutine ") && strings.HasSuffix(line, "]:"):
		// Only a hang is about all goroutines. For any other end, the first that has code of Go's is the one.
		if t.ended = len(t.threads) == mostGoroutines || t.kind != incident.Hang && len(t.threads) > 0 && !strings.HasPrefix(t.threads[len(t.threads)-1].title, "goroutine 0 "); !t.ended {
			t.threads = append(t.threads, goroutine(line, t.program))
		}
	case isPlace && len(t.threads) > 0:
		location, _, _ = strings.Cut(location, " +0x")
		location, _, _ = strings.Cut(location, " fp=")
		colon := strings.LastIndexByte(location, ':')
		number, err := strconv.Atoi(location[colon+1:])
		function, _, _ := strings.Cut(t.previous, " in goroutine ")
		if open := strings.LastIndexByte(function, '('); open > 0 && strings.HasSuffix(function, ")") {
			function = function[:open]
		}
		if last := &t.threads[len(t.threads)-1]; err == nil && colon > 0 && len(last.frames) < deepest {
			last.frames = append(last.frames, finding.Frame{Function: function, File: location[:colon], Line: number})
			// It waits for its subtests, or for its turn.
			if slices.Contains([]string{"testing.(*T).Run", "testing.(*T).Parallel", "sync.(*WaitGroup).Wait"}, function) {
				last.activity = awaitsOthers
			}
		}
	}
}

// goroutines leaves out those of the runtime and of package testing.
func (t *traceback) goroutines() []thread {
	isOwn := func(frame finding.Frame) bool {
		name := strings.TrimPrefix(frame.Function, "created by ")
		return frame.File != "_testmain.go" && !slices.ContainsFunc([]string{"runtime.", "testing.", "time.goFunc"}, func(start string) bool { return strings.HasPrefix(name, start) })
	}
	if own := slices.DeleteFunc(slices.Clone(t.threads), func(each thread) bool { return !slices.ContainsFunc(each.frames, isOwn) }); len(own) > 0 {
		return own
	}
	return t.threads
}

func goroutine(header, program string) thread {
	state := header[strings.LastIndexByte(header, '[')+1 : len(header)-2]
	t := thread{program: program, title: "goroutine " + strings.Fields(header)[1] + " [" + state + "]", activity: waits}
	if strings.HasPrefix(state, "runn") {
		t.activity = runs
	} else if strings.Contains(state, "Mutex") {
		t.activity = awaitsLock
	}
	return t
}

// withCFrames adds to a traceback what the recorder has written at the program's last signal.
func (w *Watch) withCFrames(e event) []thread {
	threads := slices.Clone(e.threads)
	for _, path := range w.records(underGo) {
		if r := loadRecord(path, w.modules); r != nil && programName(r.program) == threads[0].program {
			// Go's code has no such tables, and what a search finds beyond it is chance.
			places := r.unwind(r.start)
			end := slices.IndexFunc(places, func(p place) bool {
				_, described := p.entry()
				return !described && p.module != nil && p.name == r.program
			})
			if end >= 0 {
				places = places[:end]
			}
			threads[0].places = places
			break
		}
	}
	return threads
}

func readGoroutines(from io.Reader, process int, program string) []thread {
	t := traceback{event: event{kind: incident.Hang}, program: program}
	_, _ = io.Copy(proc.NewLines(func(line []byte) { t.line(string(line)) }), from) // what has come in time will do
	for i := range t.threads {
		t.threads[i].process = process
	}
	return t.goroutines()
}

// GoOutput reads the tracebacks in what go test prints, with or without -json.
func (w *Watch) GoOutput() (output io.Writer, end func()) {
	open := map[string]*traceback{} // by package
	closeOne := func(pkg string) {
		if t := open[pkg]; t != nil && len(t.threads) > 0 {
			w.mutex.Lock()
			defer w.mutex.Unlock()
			t.threads = t.goroutines()
			w.events = append(w.events[:min(len(w.events), mostEvents)], t.event)
		}
		delete(open, pkg)
	}
	lines := proc.NewLines(func(line []byte) {
		if len(open) == 0 && !bytes.Contains(line, []byte("panic: ")) && !bytes.Contains(line, []byte("fatal error: ")) && !bytes.Contains(line, []byte("SIG")) {
			return
		}
		var said struct{ Package, Output string }
		if !bytes.HasPrefix(line, []byte("{")) || json.Unmarshal(line, &said) != nil {
			said.Output = string(line)
		}
		text := strings.TrimSuffix(said.Output, "\n")
		if begun, ok := headline(text); ok && !isOff(w.w) {
			closeOne(said.Package)
			open[said.Package] = &traceback{event: begun, program: "a Go program"}
			if said.Package != "" {
				open[said.Package].program = path.Base(said.Package) + ".test"
			}
		} else if strings.HasPrefix(text, "FAIL\t") {
			closeOne(said.Package)
		} else if strings.HasPrefix(text, "ok  \t") {
			delete(open, said.Package)
		} else if t := open[said.Package]; t != nil {
			t.line(text)
		}
	})
	return lines, func() {
		for pkg := range open {
			closeOne(pkg)
		}
	}
}
