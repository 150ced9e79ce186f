package stacks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/format/finding"
	"example.com/specc/runner/internal/instrument/incident"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
)

// RustPanic is the kind of a panic that unwinds, and that a test may well have caught.
const RustPanic = "a panic"

// IsSanitizersEnd holds for the signal with which a sanitizer ends a program after its report.
func IsSanitizersEnd(crash incident.Incident) bool {
	return crash.Kind == "ABRT" && slices.ContainsFunc(crash.Frames, func(frame finding.Frame) bool {
		return strings.HasPrefix(frame.Function, "__sanitizer::") || strings.Contains(frame.File, "san.so")
	})
}

// Watch gathers the crashes and hangs of one attempt. It is a proc.Observer.
type Watch struct {
	w workspace.Workspace

	mutex   sync.Mutex
	sources *incident.Sources
	modules modules
	events  []event
	// held keeps the programs of hung tests open, by their paths.
	held map[string]*os.File
	// refused is why a process could not be looked at.
	refused error
}

// Begin has programs record their crashes, until End.
func Begin(w workspace.Workspace) (*Watch, error) {
	watch := &Watch{w: w, sources: incident.NewSources(w), modules: modules{}, held: map[string]*os.File{}}
	if isOff(w) {
		return watch, nil
	}
	return watch, folder(w).Empty()
}

// End removes the records. From then on a program that is started by hand is as it would be without specc.
func (w *Watch) End() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, program := range w.held {
		program.Close()
	}
	_ = w.w.Scratch.RemoveAll(folder(w.w).Path()) // the next Begin reports what is out of order
}

// mostEvents bounds the work for a suite in which everything crashes.
const mostEvents = 300

// Incidents lists the hangs, then the crashes and panics, the latest first. wanted is asked about each
// crash before any work is done for it.
func (w *Watch) Incidents(ctx context.Context, wanted func(process int) bool) (found []incident.Incident) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	events := slices.Clone(w.events)
	for _, ring := range []string{crashed, forked, panicked} {
		room := mostEvents
		for _, path := range w.records(ring) {
			if r := loadRecord(path, w.modules); r != nil && wanted(r.process) {
				e := r.event()
				e.meant = e.caught || ring != crashed
				events = append(events, e)
				if room--; room == 0 {
					break
				}
			}
		}
	}
	var places []place
	for i, e := range events {
		if e.inC {
			events[i].threads = w.withCFrames(e)
		}
	}
	for _, e := range events {
		for _, t := range e.threads {
			places = append(places, t.places...)
		}
	}
	known := w.symbolize(ctx, places)
	for _, e := range events {
		e.threads = slices.Clone(e.threads)
		for i := range e.threads {
			e.threads[i].name(known)
		}
		found = append(found, e.incident(w.sources))
	}
	return found
}

// records lists a ring's files, the latest first.
func (w *Watch) records(ring string) (paths []string) {
	entries, _ := os.ReadDir(folder(w.w).Path()) // there is none when this is off
	written := map[string]int64{}
	for _, entry := range entries {
		if path := folder(w.w).Path(entry.Name()); strings.HasPrefix(entry.Name(), ring) && !strings.HasSuffix(path, keptSuffix) {
			paths, written[path] = append(paths, path), disk.Modified(path).UnixNano()
		}
	}
	// Within one tick of the clock, the numbers tell.
	slices.SortFunc(paths, func(a, b string) int {
		return cmp.Or(cmp.Compare(written[b], written[a]), len(b)-len(a), strings.Compare(b, a))
	})
	return paths
}

func (r *record) event() event {
	const segmentationFault, busError, nearby = 11, 7, 64 << 10
	kinds := map[int]string{0: RustPanic, 4: "ILL", 5: "TRAP", 6: "ABRT", busError: "BUS", 8: "FPE", segmentationFault: "SEGV"}
	e := event{kind: kinds[r.signal], caught: r.caught != 0, threads: []thread{{process: r.process, program: r.program, places: r.unwind(r.start)}}}
	// With any other code, the signal was sent, or the kernel does not tell the address.
	if (r.signal == segmentationFault || r.signal == busError) && r.code > 0 && r.code < 128 {
		switch {
		case r.address == r.pc:
			e.message = fmt.Sprintf("a call to the address %#x", r.address)
		case r.address+pageSize-r.sp < nearby:
			e.message = "stack overflow"
		default:
			e.message = fmt.Sprintf("an access to the address %#x", r.address)
		}
	}
	if e.caught {
		e.message = strings.TrimPrefix(e.message+", caught by a handler", ", ")
	}
	return e
}

// ExplainNoCrash notes why something that died of a signal has no stack.
func (w *Watch) ExplainNoCrash() {
	if why := whyNoRecorder(w.w); why != "" && !isOff(w.w) {
		w.w.Note("a crash has no stack: %s", say.Own(why))
	} else if !isOff(w.w) {
		w.w.Note("a crash has no stack: its program was not linked through specc's compiler wrapper, or catches the signal unseen")
	}
}

// ExplainNoHang notes why something that ran out of time has no stack.
func (w *Watch) ExplainNoHang() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.w.ForWindows() {
		w.w.Note("a hang has no stack in a program for Windows")
	} else if errors.Is(w.refused, errors.ErrUnsupported) {
		w.w.Note("a hang has no stack: specc takes stacks only on Linux, on x86 and arm64")
	} else if w.refused != nil {
		w.w.Note("a hang has no stack, since ptrace is not allowed here or a debugger is attached: %v", w.refused)
	}
}

// BeforeKill takes the stacks of a step that has run out of time. GitHub gives a cancelled
// step the same signal, but on a laptop whoever has pressed Ctrl-C is waiting.
func (w *Watch) BeforeKill(ctx context.Context, process int) {
	if !isOff(w.w) && (w.w.CI || errors.Is(ctx.Err(), context.DeadlineExceeded)) {
		w.sampleAll(process)
	}
}
