package profile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/step/timeline"
)

const samplesFile, traceFile = "timeline.txt", "timeline.json"

func (p *profiler) timeline(ctx context.Context, s *subject) (string, error) {
	file, err := s.out.Create(traceFile, 0o666)
	if err != nil {
		return "", err
	}
	defer file.Close()
	trace := timeline.NewTrace(file, p.samples)
	for n := range p.samples {
		p.w.Progress(fmt.Sprintf("%s: timeline %d of %d", s.label, n+1, p.samples))
		if err := p.traceOnce(ctx, s, trace.NewSample()); err != nil {
			return "", err
		}
	}
	if trace.Cut() {
		p.w.Note("the timeline of %s shows only the first and the long events of each sample; its totals are whole", s.label)
	}
	return trace.Explain(), errors.Join(trace.Close(), s.out.WriteFile(samplesFile, trace.Table()))
}

// traceOnce takes both views of one run, on one clock. Context switches need no tracepoints, so no root.
func (p *profiler) traceOnce(ctx context.Context, s *subject, sample *timeline.Sample) error {
	calls, switches := s.scratch.Path("timeline.strace"), s.scratch.Path("timeline.data")
	defer func() { _, _ = s.scratch.Remove(calls), s.scratch.Remove(switches) }()
	tracers := []string{"strace", "-f", "-ttt", "-T", "-s", "64", "-o", calls, "--"}
	if p.hasPerf {
		tracers = append(perfRecord(switches, "--event", "dummy:u", "--switch-events", "--clockid", "CLOCK_REALTIME"), tracers...)
	}
	if err := s.runUnder(ctx, tracers...); err != nil {
		return err
	}
	file, err := os.Open(calls)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := io.Copy(proc.NewLines(sample.ReadStraceLine), file); err != nil || !p.hasPerf {
		return err
	}
	return p.perfScript(ctx, switches, sample.ReadSwitchLine, "--show-switch-events", "--fields", "tid,time")
}
