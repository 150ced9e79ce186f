package profile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/specc/internal/base/argv"
	"example.com/specc/runner/internal/format/flame"
	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step/perf"
	"example.com/specc/runner/internal/workspace"
)

// simulationTime is what one step may spend under valgrind, where a program is some 50 times slower.
const simulationTime = 5 * time.Minute

func prepareValgrind(ctx context.Context, w workspace.Workspace) error {
	switch {
	case len(w.Cell.Sanitize.Tools) > 0:
		// A runtime that cannot start would leave a report, and so fail the cell.
		return say.Error("valgrind is not used in a cell that has a sanitizer")
	case len(w.Emulator()) > 0:
		return say.Error("valgrind would see only the emulator")
	}
	return host.Ensure(ctx, w, "valgrind")
}

// simulate runs the script once under callgrind, and adds up its processes.
func (p *profiler) simulate(ctx context.Context, s *subject, options ...string) (*flame.Stacks, map[string]float64, error) {
	left, tooSlow := simulationTime-p.simulated, say.Errorf("valgrind needs more than the %.0f minutes that a step gives it", simulationTime.Minutes())
	if !s.timed && 10*s.plain.wall > left {
		return nil, nil, tooSlow
	}
	ctx, cancel := context.WithTimeoutCause(ctx, left, tooSlow)
	defer cancel()
	defer func(start time.Time) { p.simulated += time.Since(start) }(time.Now())
	dumps := s.scratch.Sub("callgrind")
	if err := dumps.Empty(); err != nil {
		return nil, nil, err
	}
	defer func() { _ = s.scratch.RemoveAll(dumps.Path()) }()
	under := *s
	// Callgrind aborts on the signals with which Go preempts a goroutine.
	under.command.Env = s.command.Env.With("GODEBUG", strings.TrimPrefix(s.command.Env["GODEBUG"]+",asyncpreemptoff=1", ","), "DEBUGINFOD_URLS", "")
	valgrind := slices.Concat([]string{
		"valgrind", "--tool=callgrind", "--quiet", "--vgdb=no", "--trace-children=yes", "--trace-children-skip=*/rustc",
		// A child would otherwise start with its parent's counts.
		"--dump-before=fork",
		"--callgrind-out-file=" + filepath.Join(strings.ReplaceAll(dumps.Path(), "%", "%%"), "%p"),
	}, options)
	if s.startsGo() {
		// It also aborts on those that the go command gets from its children, so go must start valgrind.
		const launcher = "callgrind.sh"
		file, err := s.scratch.Create(launcher, 0o777)
		if err != nil {
			return nil, nil, err
		}
		_, err = fmt.Fprintf(file, "#!/bin/sh\nexec %s \"$@\"\n", argv.Quote(valgrind...))
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, nil, err
		}
		under.command.Env["GOFLAGS"] += ` "-exec='` + s.scratch.Path(launcher) + `'"`
		valgrind = nil
	}
	if err := under.runUnder(ctx, valgrind...); err != nil {
		return nil, nil, under.blame(err)
	}
	stacks, totals := &flame.Stacks{}, map[string]float64{}
	files, err := os.ReadDir(dumps.Path())
	for _, entry := range files {
		file, err := os.Open(dumps.Path(entry.Name()))
		if err != nil {
			return nil, nil, err
		}
		counts, err := stacks.ReadCallgrind(file)
		if file.Close(); err != nil || ctx.Err() != nil {
			return nil, nil, cmp.Or(context.Cause(ctx), err)
		}
		for event, count := range counts {
			totals[event] += count
		}
	}
	if err == nil && stacks.Total == 0 {
		err = say.Error("callgrind counted no instructions")
	}
	return stacks, totals, err
}

// simulatedEvents gives perf's events as sums of callgrind's. As for perf, the cache is the last level.
var simulatedEvents = map[string]string{
	"instructions": "Ir", "cache-references": "I1mr D1mr D1mw", "cache-misses": "ILmr DLmr DLmw", "branches": "Bc Bi", "branch-misses": "Bcm Bim",
	"L1-dcache-loads": "Dr", "L1-dcache-load-misses": "D1mr", "L1-dcache-stores": "Dw", "L1-icache-load-misses": "I1mr",
	"LLC-loads": "D1mr", "LLC-load-misses": "DLmr",
}

func (e event) simulation() []string {
	return strings.Fields(simulatedEvents[strings.TrimSuffix(e.name, ":u")])
}

// simulateCounters uses the same caches on every machine, so that the counts can be compared.
func (p *profiler) simulateCounters(ctx context.Context, s *subject, events []event) ([]perf.Counter, error) {
	_, totals, err := p.simulate(ctx, s, "--cache-sim=yes", "--branch-sim=yes", "--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64")
	counters := make([]perf.Counter, len(events))
	for i, e := range events {
		counters[i] = perf.Counter{Event: e.name, Counted: true}
		for _, part := range e.simulation() {
			counters[i].Value += totals[part]
		}
	}
	return counters, err
}
