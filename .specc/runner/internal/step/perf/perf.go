// Package perf sets up Linux's perf, and reads its counters.
package perf

import (
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// Prepare makes perf work where the machine may be changed. Its error says
// why perf cannot be used, and what would help.
func Prepare(ctx context.Context, w workspace.Workspace) error {
	if runtime.GOOS != "linux" {
		return say.Error("perf exists only on Linux")
	}
	if err := install(ctx, w); err != nil {
		return err
	}
	// Level 1 shows a process what the kernel does for it, and nothing of other processes.
	var refused error
	if level, _ := strconv.Atoi(kernelSetting("perf_event_paranoid")); level > 1 && w.MayChangeMachine {
		refused = errors.Join(host.Sysctl(ctx, w, "kernel.perf_event_paranoid", "1"), host.Sysctl(ctx, w, "kernel.kptr_restrict", "0"))
	}
	switch {
	case Counts(ctx, w, "task-clock"):
		return nil
	case refused != nil:
		return refused
	}
	return say.Error("the kernel does not let perf watch a process; to allow it: sudo sysctl -w kernel.perf_event_paranoid=1 (a container needs --cap-add PERFMON)")
}

func install(ctx context.Context, w workspace.Workspace) error {
	if err := host.Ensure(ctx, w, "perf"); err != nil {
		return err
	}
	// Ubuntu's perf is a script, which may be there without the program for the running kernel.
	if _, err := w.Command("perf", "--version").Output(ctx); err == nil {
		return nil
	}
	tools := "linux-tools-" + kernelSetting("osrelease")
	if !w.MayChangeMachine {
		return say.Errorf("perf does not start; on Ubuntu: sudo apt-get install %s", tools)
	}
	return host.Install(ctx, w, plan.Packages{Apt: []plan.Text{plan.Text(tools)}})
}

func kernelSetting(name string) string {
	value, _ := os.ReadFile("/proc/sys/kernel/" + name) // a kernel without it fails the later probe
	return strings.TrimSpace(string(value))
}

// HasHardwareCounters is false in most virtual machines, GitHub's among them.
func HasHardwareCounters() bool {
	units, _ := os.ReadDir("/sys/bus/event_source/devices") // no folder, no counters
	return slices.ContainsFunc(units, func(unit os.DirEntry) bool {
		return strings.HasPrefix(unit.Name(), "cpu") || strings.HasPrefix(unit.Name(), "arm")
	})
}

// Counts reports whether this machine can count an event.
func Counts(ctx context.Context, w workspace.Workspace, event string) bool {
	file := w.Scratch.Path("perf-probe")
	if _, err := Stat(w.Command("true"), file, event).Output(ctx); err != nil {
		return false
	}
	counters, err := ReadStat(file)
	return err == nil && slices.ContainsFunc(counters, func(c Counter) bool { return c.Counted })
}

// Stat returns a command that runs another, and writes its counters to a file.
// It exits 0 when the other is ended by a signal.
func Stat(command proc.Command, file string, events ...string) proc.Command {
	// The separator is no comma, because events and some languages' numbers hold those.
	args := []string{"perf", "stat", "-x", ";", "-o", file}
	for _, event := range events {
		args = append(args, "-e", event)
	}
	command.Args = slices.Concat(args, []string{"--"}, command.Args)
	return command
}

// Counter is one event's total. One that was not counted has no value, which is not zero.
type Counter struct {
	Event   string
	Value   float64
	Unit    string
	Counted bool
}

// ReadStat reads Stat's file. The kinds of core in a hybrid processor add up.
func ReadStat(file string) ([]Counter, error) {
	text, err := os.ReadFile(file)
	var counters []Counter
	for line := range strings.Lines(string(text)) {
		fields := strings.Split(line, ";")
		if len(fields) < 5 || fields[0] == "" {
			continue
		}
		event, hybrid := eventName(fields[2])
		at := slices.IndexFunc(counters, func(c Counter) bool { return c.Event == event })
		if at < 0 {
			at, counters = len(counters), append(counters, Counter{Event: event, Unit: fields[1]})
		}
		value, counted := number(fields[0])
		// perf scales a count up to the whole run, and so would count a hybrid's work twice.
		if running, known := number(fields[4]); hybrid && known {
			value *= running / 100
		}
		if fields[1] == "msec" {
			value, counters[at].Unit = value*1e6, "ns"
		}
		counters[at].Value += value
		counters[at].Counted = counters[at].Counted || counted
	}
	return counters, err
}

func number(text string) (value float64, ok bool) {
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return value, err == nil
}

// eventName turns cpu_core/cycles/u into cycles:u.
func eventName(printed string) (name string, hybrid bool) {
	parts := strings.Split(printed, "/")
	if len(parts) != 3 || !strings.HasPrefix(parts[0], "cpu_") {
		return printed, false
	}
	return strings.TrimSuffix(parts[1]+":"+parts[2], ":"), true
}

// Find looks an event up. For a user who may not watch the kernel, perf adds ":u" to the name.
func Find(counters []Counter, event string) Counter {
	for _, name := range []string{event, event + ":u", event + "u"} {
		if at := slices.IndexFunc(counters, func(c Counter) bool { return c.Event == name }); at >= 0 {
			return counters[at]
		}
	}
	return Counter{Event: event}
}
