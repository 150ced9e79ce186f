package timeline

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"time"
)

// mostEvents keeps a trace small enough for a browser.
const mostEvents = 200_000

// Each thread has two tracks, because its calls and its waits overlap.
const (
	callsTrack = iota
	schedulerTrack
)

// Trace is the samples of one program. It writes their events as they come,
// in the Trace Event format that Perfetto and Chrome open: a process for each
// sample, all starting at zero.
type Trace struct {
	out       *bufio.Writer
	separator string
	samples   []*Sample
	// allowance is each sample's share of mostEvents.
	allowance int
	named     map[[2]int]bool
	cut       bool
}

// NewTrace starts a trace that will have the given number of samples.
func NewTrace(out io.Writer, samples int) *Trace {
	return &Trace{out: bufio.NewWriter(out), separator: "[", allowance: mostEvents / samples}
}

// NewSample starts the next run.
func (t *Trace) NewSample() *Sample {
	s := &Sample{trace: t, number: len(t.samples) + 1, spent: map[string]time.Duration{}, threads: map[int]*thread{}}
	t.samples, t.named = append(t.samples, s), map[[2]int]bool{}
	t.write(event{Phase: "M", Name: "process_name", Process: s.number, Args: map[string]string{"name": "sample"}})
	return s
}

// Cut reports whether events were left out of the file.
func (t *Trace) Cut() bool { return t.cut }

// Close ends the file, and reports any failure to write it.
func (t *Trace) Close() error {
	fmt.Fprintln(t.out, "\n]")
	return t.out.Flush()
}

type event struct {
	Phase   string            `json:"ph"`
	Name    string            `json:"name"`
	Process int               `json:"pid"`
	Track   int               `json:"tid"`
	Start   int64             `json:"ts"`
	Length  int64             `json:"dur"`
	Args    map[string]string `json:"args,omitempty"`
}

func (t *Trace) span(s *Sample, thread, track int, name, call string, start, length time.Duration) {
	// Half of the allowance is kept for long events, which are the ones that make a tail.
	if s.written >= t.allowance || s.written >= t.allowance/2 && length < time.Millisecond {
		t.cut = true
		return
	}
	s.written++
	e := event{Phase: "X", Name: name, Process: s.number, Track: 2*thread + track, Start: (start - s.start).Microseconds(), Length: length.Microseconds()}
	if !t.named[[2]int{thread, track}] {
		t.named[[2]int{thread, track}] = true
		title := fmt.Sprintf("thread %d: %s", thread, [...]string{callsTrack: "system calls", schedulerTrack: "off the CPU"}[track])
		t.write(event{Phase: "M", Name: "thread_name", Process: e.Process, Track: e.Track, Args: map[string]string{"name": title}})
	}
	if call != "" {
		e.Args = map[string]string{"call": fmt.Sprintf("%.200s", call)}
	}
	t.write(e)
}

func (t *Trace) write(e event) {
	text, _ := json.Marshal(e) // strings and integers cannot fail
	fmt.Fprintf(t.out, "%s\n%s", t.separator, text)
	t.separator = ","
}
