package profile

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/format/flame"
	symbols "example.com/specc/runner/internal/instrument/stacks"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/step/perf"
)

const flameFile, foldedFile = "flame.svg", "stacks.folded"

func (p *profiler) stacks(ctx context.Context, s *subject) (string, error) {
	stacks, _, err := p.collectStacks(ctx, s)
	if err != nil && !p.hasPerf {
		return "", leftOut{err}
	} else if err != nil {
		return "", err
	}
	summary := "no samples: the program hardly used the processor"
	if hottest := stacks.Hottest(3); len(hottest) > 0 {
		summary = fmt.Sprintf("%s, of %s", shares("%.0f%% %s", hottest), amount(stacks))
	}
	return summary, errors.Join(
		s.out.WriteFile(foldedFile, stacks.Folded()),
		s.out.WriteFile(flameFile, stacks.Graph(s.label, s.side.Origin(ctx), amount(stacks))),
	)
}

func shares(format string, functions []flame.Function) string {
	var all []string
	for _, function := range functions {
		all = append(all, fmt.Sprintf(format, 100*function.Share, function.Brief()))
	}
	return strings.Join(all, ", ")
}

// amount says how much was counted, and by which tool.
func amount(stacks *flame.Stacks) string {
	if stacks.Exact {
		return result.Amount(float64(stacks.Total), stacks.Unit()) + " simulated by callgrind"
	}
	return result.Count(stacks.Total, "sample") + " by perf"
}

// collectStacks also returns the cost of one run: its seconds on the processor, or its instructions.
func (p *profiler) collectStacks(ctx context.Context, s *subject) (stacks *flame.Stacks, cost float64, err error) {
	if s.isGo() {
		// `go test` and `go run` strip their program, and delete it before perf can read it.
		folder, env := s.scratch.Sub("go-work"), s.command.Env
		if err := folder.Make(); err != nil {
			return nil, 0, err
		}
		s.command.Env = env.With("GOFLAGS", "-work '-ldflags=-s=false -w=false' "+env["GOFLAGS"], "GOTMPDIR", folder.Path())
		defer func() { s.command.Env, _ = env, s.scratch.RemoveAll(folder.Path()) }()
	}
	if p.hasPerf {
		return p.sampleStacks(ctx, s)
	}
	callers := "--separate-callers=48"
	if s.isGo() {
		callers = "--separate-callers=1" // callgrind loses track of the others when goroutines switch
	}
	if stacks, _, err = p.simulate(ctx, s, callers); err != nil {
		return nil, 0, err
	}
	stacks.Drop(s.overhead)
	return stacks, float64(stacks.Total), nil
}

// sampleStacks runs a short program many times, as one run gives too few samples.
func (p *profiler) sampleStacks(ctx context.Context, s *subject) (stacks *flame.Stacks, seconds float64, err error) {
	data, repeats, unwind := s.scratch.Path("stacks.data"), 1, "dwarf,16384"
	defer func() { _ = s.scratch.Remove(data) }()
	if s.isGo() {
		unwind = "fp" // Go has frame pointers, and none of the tables that perf reads
	}
	// A starter has its price: perf takes the C library's address in a parent for that in its child, and may lose callers.
	var starter []string
	if s.plain.wall < 30*time.Millisecond {
		repeats = min(int(600*time.Millisecond/s.plain.wall), 50)
		repeater, err := perf.Repeater(s.scratch, repeats)
		if err != nil {
			return nil, 0, err
		}
		starter = []string{repeater}
	}
	frequency := s.plain.frequency(repeats)
	record := append(perfRecord(data, "--event", "cpu-clock", "--freq", strconv.Itoa(frequency), "--call-graph", unwind), starter...)
	stacks = &flame.Stacks{}
	rounds, own := 0, regexp.MustCompile(`^(perf|perf-exec|`+perf.RepeaterName+`)(\n|$)`)
	for start := time.Now(); rounds < 10 && stacks.Total*repeats < wantedStacks/3 && time.Since(start) < 5*time.Second; rounds++ {
		if err := s.runUnder(ctx, record...); err != nil {
			return nil, 0, err
		}
		var recording flame.Recording
		// Only when verbose does perf print a C++ function's parameters.
		if err := p.perfScript(ctx, data, recording.ReadLine, "--no-inline", "--verbose", "--fields", "comm,ip,sym,dso"); err != nil {
			return nil, 0, err
		}
		_ = s.scratch.Remove(data) // perf would keep it as stacks.data.old
		// To find inlined functions, perf itself would start addr2line for every address, and take minutes.
		recording.AddTo(stacks, func(file string, offsets []uint64) map[uint64][]string {
			if s.isGo() {
				return nil // frame pointers give the address after a call, which may be another function's
			}
			return symbols.Functions(ctx, p.w, file, offsets)
		})
		stacks.Drop(own)
		stacks.Drop(s.overhead)
	}
	return stacks, float64(stacks.Total) / float64(frequency*repeats*rounds), nil
}

func (s *subject) isGo() bool {
	return s.side.Workspace.Uses(facts.Go) || s.startsGo() || strings.Contains(s.side.Script.Text, "-test.bench")
}

func (s *subject) startsGo() bool {
	return regexp.MustCompile(`\bgo +(-C[ =]\S+ +)?(test|run)\b`).MatchString(s.side.Script.Text)
}
