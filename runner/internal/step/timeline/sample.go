// Package timeline lines up the system calls and context switches of repeated
// runs, to show what the slow ones did that the others did not.
package timeline

import (
	"strconv"
	"strings"
	"time"
)

// The two ways to spend time outside a system call.
const (
	preempted = "preemption"
	running   = "its own code"
)

// Sample is one traced run.
type Sample struct {
	trace      *Trace
	number     int
	start, end time.Duration // since the epoch
	// spent adds up the time by system call, and that of being preempted, over all threads.
	spent   map[string]time.Duration
	calls   int
	threads map[int]*thread
	written int
}

type thread struct {
	// call began at callStart, and its end is on a later line.
	call      string
	callStart time.Duration
	// idleSince is when the thread last left a system call.
	idleSince time.Duration
	// off is why the thread left its CPU at offSince.
	off      string
	offSince time.Duration
}

// ReadStraceLine takes a line of `strace -f -ttt -T`.
func (s *Sample) ReadStraceLine(line []byte) {
	id, at, text, ok := splitLine(string(line))
	if !ok {
		return
	}
	if s.start == 0 {
		s.start = at
	}
	s.end = max(s.end, at)
	t := s.threads[id]
	if t == nil {
		t = &thread{idleSince: at}
		s.threads[id] = t
	}
	switch {
	case strings.HasPrefix(text, "+++"), strings.HasPrefix(text, "---"): // an exit or a signal
		return
	case strings.HasPrefix(text, "<..."):
		_, rest, _ := strings.Cut(text, "resumed>")
		text, at = t.call+rest, t.callStart
	default:
		s.spent[running] += max(0, at-t.idleSince)
		t.idleSince = at
	}
	if call, unfinished := strings.CutSuffix(text, " <unfinished ...>"); unfinished {
		t.call, t.callStart = call, at
		return
	}
	name, _, isCall := strings.Cut(text, "(")
	open := strings.LastIndex(text, " <")
	if !isCall || open < 0 || at == 0 {
		return
	}
	if length, ok := seconds(strings.TrimSuffix(text[open+2:], ">")); ok {
		s.calls++
		s.spent[name] += length
		t.idleSince = at + length
		s.trace.span(s, id, callsTrack, name, text[:open], at, length)
	}
}

// ReadSwitchLine takes a line of `perf script --show-switch-events --fields
// tid,time`. It comes after strace's lines, which say what threads are the program's.
func (s *Sample) ReadSwitchLine(line []byte) {
	id, at, text, ok := splitLine(string(line))
	t := s.threads[id]
	switch {
	case !ok || t == nil || at < s.start:
	case strings.HasPrefix(text, "PERF_RECORD_SWITCH OUT preempt"):
		t.off, t.offSince = preempted, at
	case strings.HasPrefix(text, "PERF_RECORD_SWITCH OUT"):
		t.off, t.offSince = "blocked", at
	case strings.HasPrefix(text, "PERF_RECORD_SWITCH IN") && t.off != "":
		length := at - t.offSince
		if t.off == preempted {
			s.spent[preempted] += length
			// strace took that time for the program's, as it mostly falls between calls.
			s.spent[running] = max(0, s.spent[running]-length)
		}
		// strace itself blocks the thread for a moment twice in every call.
		if t.off == preempted || length >= 100*time.Microsecond {
			s.trace.span(s, id, schedulerTrack, t.off, "", t.offSince, length)
		}
		t.off = ""
	}
}

// splitLine reads "THREAD SECONDS TEXT", which is how both tools start a line.
func splitLine(line string) (thread int, at time.Duration, text string, ok bool) {
	id, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
	stamp, text, _ := strings.Cut(strings.TrimSpace(rest), " ")
	thread, err := strconv.Atoi(id)
	at, ok = seconds(strings.TrimSuffix(stamp, ":"))
	return thread, at, strings.TrimSpace(text), ok && err == nil
}

func seconds(text string) (time.Duration, bool) {
	duration, err := time.ParseDuration(text + "s")
	return duration, err == nil
}

func (s *Sample) wall() time.Duration { return s.end - s.start }
