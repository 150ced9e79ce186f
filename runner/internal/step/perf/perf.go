// Package perf sets up Linux's perf, runs programs under it, and reads its counters.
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
