package profile

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"example.com/specc/runner/internal/format/flame"
)

const flameFile, foldedFile = "flame.svg", "stacks.folded"

// wantedStacks is enough to see half a percent. Each takes 16 KB on disk,
// because unwinding by DWARF, which needs no frame pointers, copies the stack.
const wantedStacks = 3000

func (p *profiler) stacks(ctx context.Context, s *subject) (string, error) {
	stacks, err := p.sampleStacks(ctx, s)
	if err != nil {
		return "", err
	}
	summary := "no samples: the program hardly used the processor"
	if hottest := stacks.Hottest(3); len(hottest) > 0 {
		var shares []string
		for _, function := range hottest {
			shares = append(shares, fmt.Sprintf("%.0f%% %.60s", 100*float64(function.Samples)/float64(stacks.Total), function.Name))
		}
		summary = fmt.Sprintf("%s, of %d samples", strings.Join(shares, ", "), stacks.Total)
	}
	return summary, errors.Join(
		s.out.WriteFile(foldedFile, stacks.Folded()),
		s.out.WriteFile(flameFile, stacks.Graph(s.label)),
	)
}

// sampleStacks runs a short program several times, as one run gives too few samples.
func (p *profiler) sampleStacks(ctx context.Context, s *subject) (*flame.Stacks, error) {
	data := s.scratch.Path("stacks.data")
	frequency := min(max(int(wantedStacks/s.plain.Seconds()), 11), 4999) | 1 // odd, so as not to keep step with timers
	var stacks flame.Stacks
	for runs, start := 0, time.Now(); runs < 10 && stacks.Total < wantedStacks/10 && time.Since(start) < 5*time.Second; runs++ {
		if err := s.runUnder(ctx, perfRecord(data, "--freq", strconv.Itoa(frequency), "--call-graph", "dwarf,16384")...); err != nil {
			return nil, err
		}
		// With inlined frames, perf starts addr2line for every address and takes minutes.
		if err := p.perfScript(ctx, data, stacks.ReadPerfLine, "--no-inline", "--fields", "comm,ip,sym,dso"); err != nil {
			return nil, err
		}
	}
	return &stacks, nil
}
