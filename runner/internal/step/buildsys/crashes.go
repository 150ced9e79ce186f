package buildsys

import (
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/format/finding"
	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/instrument/incident"
	"example.com/specc/runner/internal/instrument/stacks"
	"example.com/specc/runner/internal/proc"
)

// execute runs a command that starts tests, and watches them for crashes and hangs.
func (r *testRun) execute(ctx context.Context, command proc.Command) (err error) {
	if r.watch == nil {
		if r.watch, err = stacks.Begin(r.w); err != nil {
			return err
		}
	}
	command.Observer = r.watch
	if r.w.Uses(facts.Go) {
		tracebacks, end := r.watch.GoOutput()
		defer end()
		onePipe := command.Stdout == command.Stderr
		if command.Stdout = io.MultiWriter(command.Stdout, tracebacks); onePipe {
			command.Stderr = command.Stdout
		}
	}
	err = r.project.execute(ctx, command)
	r.stopped = context.Cause(ctx)
	return err
}

// crashes lists the crashes and hangs of the attempt that has just ended, as far as they may explain a failure.
func (r *testRun) crashes(ctx context.Context, a attribution) (found []incident.Incident) {
	if r.watch == nil {
		return nil
	}
	defer r.watch.End()
	isFailed := func(c *testlog.Case) bool { return c.Status == testlog.Failed }
	stopped := r.stopped != nil
	if !stopped && r.log.Count(testlog.Failed) == 0 {
		return nil
	}
	all := r.watch.Incidents(ctx, func(process int) bool {
		cases, _ := a.commands().find(a.origins.Of(process))
		return len(cases) == 0 || slices.ContainsFunc(cases, isFailed)
	})
	for _, happened := range all {
		switch {
		case happened.Kind == stacks.RustPanic:
			happened.Survived = true
			r.addBacktrace(a.byStack(happened), happened)
		case !a.hasReported(happened) && !stacks.IsSanitizersEnd(happened):
			if stopped && happened.Kind == incident.Hang {
				r.failHung(a, happened)
			}
			found = append(found, happened)
		}
	}
	// An optimizer may have merged a test's function with another's.
	for c := range r.log.With(testlog.Failed) {
		if at := slices.IndexFunc(all, func(p incident.Incident) bool { return p.Kind == stacks.RustPanic && panickedAt(c, p) }); at >= 0 {
			r.addBacktrace([]*testlog.Case{c}, all[at])
		}
	}
	r.addPrintedCrashes(ctx, a)
	r.noteMissingStacks(a, found)
	return found
}

// failHung gives a hang a test where the driver has named none, as a script does not.
func (r *testRun) failHung(a attribution, hang incident.Incident) {
	if cases, _ := a.of(hang); len(cases) == 0 && r.log.Count(testlog.Failed) == 0 {
		r.log.Add(testlog.Case{Name: hang.Program, Status: testlog.Failed, StandIn: true, Aborted: true, Details: &testlog.Details{Message: stillRunning + r.stopped.Error()}})
	}
}

// hasReported holds for a signal with which a checker has ended a program, or that it has described itself.
func (a attribution) hasReported(crash incident.Incident) bool {
	for _, causes := range a.causes {
		for _, c := range causes {
			if c.Tool != "" && crash.Kind != incident.Hang && c.File == crash.File && c.Line == crash.Line && (c.File != "" || c.Process == crash.Process) {
				return true
			}
		}
	}
	return false
}

func panickedAt(c *testlog.Case, panicked incident.Incident) bool {
	return panicked.File != "" && mayBeIn(c, panicked) && strings.Contains(c.Output, fmt.Sprintf("%s:%d:", path.Base(panicked.File), panicked.Line))
}

// addBacktrace keeps the message and the place of a test's last panic, which Rust has printed.
func (r *testRun) addBacktrace(cases []*testlog.Case, panicked incident.Incident) {
	for _, c := range cases {
		if c.Status == testlog.Failed && c.Report == "" && strings.Contains(c.Output, "panicked at") {
			c.Locate(func(printed string) (string, bool) { return r.resolve(printed, c.Suite) })
			r.log.Blame(c, testlog.Details{Message: c.Message, File: c.File, Line: c.Line, Report: panicked.Report})
			fmt.Fprintf(r.w.Log, "\n%s failed: %s\n%s\n", c.Title(), c.Message, panicked.Report)
		}
	}
}

// noteMissingStacks says why a test has no stack, if its driver tells of a signal or a timeout.
// Where the stack is there and only its test is unknown, the log gets it.
func (r *testRun) noteMissingStacks(a attribution, found []incident.Incident) {
	explained := map[*testlog.Case]bool{}
	var unowned []incident.Incident
	for _, happened := range found {
		cases, _ := a.of(happened)
		if len(cases) == 0 && !happened.MaybeMeant {
			unowned = append(unowned, happened)
		}
		for _, c := range cases {
			explained[c] = true
		}
	}
	if r.stopped != nil && len(found) == 0 {
		r.watch.ExplainNoHang()
	}
	for c := range r.log.With(testlog.Failed) {
		hung := containsAny(c.Message, "Timeout", "TIMEOUT", "status 124")
		switch {
		case explained[c] || len(a.causes[c]) > 0 || !hung && !diedOfSignal(c):
		case len(unowned) > 0:
			fmt.Fprintf(r.w.Log, "\nin an unknown test, %s\n", unowned[0].Report)
			unowned = unowned[1:]
		case hung:
			r.watch.ExplainNoHang()
		default:
			r.watch.ExplainNoCrash()
		}
	}
}

func containsAny(text string, signs ...string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
}

// diedOfSignal knows the words of ctest, Meson, cargo and the shell.
func diedOfSignal(c *testlog.Case) bool {
	return containsAny(c.Message, "SegFault", "Exception: Illegal", "Exception: Numerical", "Bus error", "Subprocess aborted", "SIGSEGV", "SIGABRT", "SIGFPE", "SIGILL", "SIGBUS", "status 134", "status 139")
}

// tellsOf holds for a crash that was not meant: a framework that catches signals, as cmocka does, has complained of one,
// or one that forks for each test, as Check does, has blamed a signal on a function in the stack.
func tellsOf(c *testlog.Case, crash *incident.Incident) bool {
	if c.Status != testlog.Failed || crash.Tool != "" {
		return false
	}
	if crash.Caught {
		return diedOfSignal(c) || containsAny(c.Message+c.Output, "failed with exception", "memory access violation", "signal: ", "SIG"+crash.Kind)
	}
	for line := range strings.Lines(c.Output) {
		if strings.Contains(line, "Received signal") && slices.ContainsFunc(crash.Frames, func(frame finding.Frame) bool {
			return frame.Line > 0 && strings.Contains(line, ":"+strings.TrimSuffix(frame.Function, "_fn")+":")
		}) {
			return true
		}
	}
	return false
}
