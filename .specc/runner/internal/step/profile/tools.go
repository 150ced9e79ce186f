package profile

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"

	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step/perf"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// tool is one kind of profile. collect writes its files, and sums them up in a line.
type tool struct {
	name    string
	program string
	files   []string
	collect func(p *profiler, ctx context.Context, s *subject) (summary string, err error)
}

var tools = []tool{
	{"counters", "perf", []string{countersFile}, (*profiler).counters},
	{"stacks", "perf", []string{flameFile, foldedFile}, (*profiler).stacks},
	{"syscalls", "strace", []string{syscallsFile}, (*profiler).syscalls},
	{"timeline", "strace", []string{samplesFile, traceFile}, (*profiler).timeline},
}

// prepare sets the step's tools up, and leaves out with a note those that cannot work here.
func (p *profiler) prepare(ctx context.Context, step plan.Profile) error {
	programs := map[string]func() error{
		"perf":   sync.OnceValue(func() error { return perf.Prepare(ctx, p.w) }),
		"strace": sync.OnceValue(func() error { return prepareStrace(ctx, p.w) }),
	}
	names := p.w.Words(step.Tools)
	if len(names) == 0 {
		names = []string{"counters"}
	}
	for _, name := range names {
		at := slices.IndexFunc(tools, func(t tool) bool { return t.name == name })
		if at < 0 {
			return say.Errorf("tools are counters, stacks, syscalls and timeline, not %q", name)
		}
		if err := programs[tools[at].program](); err != nil {
			p.w.Note("no profile of %s: %s", name, oneLine(err))
			continue
		}
		p.tools = append(p.tools, tools[at])
		switch name {
		case "counters":
			p.probeEvents(ctx, p.w.Words(step.Events))
		case "timeline":
			err := programs["perf"]()
			if p.hasPerf = err == nil; !p.hasPerf {
				p.w.Note("the timeline lacks the scheduler: %s", oneLine(err))
			}
		}
	}
	return context.Cause(ctx)
}

func prepareStrace(ctx context.Context, w workspace.Workspace) error {
	if runtime.GOOS != "linux" {
		return say.Error("strace exists only on Linux")
	}
	if err := host.Ensure(ctx, w, "strace"); err != nil {
		return err
	}
	if _, err := w.Command("strace", "-o", "/dev/null", "true").Output(ctx); err != nil {
		return say.Errorf("strace may not trace here (a container needs --cap-add SYS_PTRACE): %w", err)
	}
	return nil
}

func oneLine(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }
