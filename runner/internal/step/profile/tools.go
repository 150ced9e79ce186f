package profile

import (
	"context"
	"errors"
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
	name string
	// programs lists those that can do it, the best first.
	programs []string
	files    []string
	collect  func(p *profiler, ctx context.Context, s *subject) (summary string, err error)
}

var tools = []tool{
	{"counters", []string{"perf", "valgrind"}, []string{countersFile}, (*profiler).counters},
	{"stacks", []string{"perf", "valgrind"}, []string{flameFile, foldedFile}, (*profiler).stacks},
	{"syscalls", []string{"strace"}, []string{syscallsFile}, (*profiler).syscalls},
	{"timeline", []string{"strace"}, []string{samplesFile, traceFile}, (*profiler).timeline},
}

// programs sets each one up when it is first asked for.
type programs map[string]func() error

func (p *profiler) programs(ctx context.Context) programs {
	return programs{
		"perf":     sync.OnceValue(func() error { return perf.Prepare(ctx, p.w) }),
		"valgrind": sync.OnceValue(func() error { return prepareValgrind(ctx, p.w) }),
		"strace":   sync.OnceValue(func() error { return prepareStrace(ctx, p.w) }),
	}
}

// any stops at the first that works. Its error says what each one lacks.
func (p programs) any(names ...string) error {
	var lacks []string
	for _, name := range names {
		err := p[name]()
		if err == nil {
			return nil
		}
		lacks = append(lacks, oneLine(err))
	}
	return errors.New(strings.Join(lacks, "; "))
}

// prepare sets the step's tools up, and leaves out with a note those that cannot work here.
func (p *profiler) prepare(ctx context.Context, step plan.Profile) error {
	programs := p.programs(ctx)
	names := p.w.Words(step.Tools)
	if len(names) == 0 {
		names = []string{"counters"}
	}
	for _, name := range names {
		at := slices.IndexFunc(tools, func(t tool) bool { return t.name == name })
		if at < 0 {
			return say.Errorf("tools are counters, stacks, syscalls and timeline, not %q", name)
		}
		if err := programs.any(tools[at].programs...); err != nil {
			p.w.Note("no profile of %s: %s", name, err)
			continue
		}
		p.tools = append(p.tools, tools[at])
		if name == "syscalls" {
			continue
		}
		err := programs.any("perf")
		switch p.hasPerf = err == nil; {
		case p.hasPerf:
		case name == "timeline":
			p.w.Note("the timeline lacks the scheduler: %s", err)
		default:
			p.w.Note("valgrind stands in for perf: %s", err)
		}
		if name == "counters" {
			p.probeEvents(ctx, p.w.Words(step.Events), programs)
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
