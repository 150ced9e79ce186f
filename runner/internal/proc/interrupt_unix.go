//go:build unix

package proc

import (
	"context"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// stopTree ends a program with all that it has started. A script gets the signal that has come, or the
// one that GitHub sends at a time-out. Other programs get SIGTERM, since Meson goes on testing after SIGINT.
func stopTree(ctx context.Context, root *os.Process, script bool) error {
	first := syscall.SIGTERM
	if script && signalOf(ctx) != syscall.SIGTERM {
		first = syscall.SIGINT
	}
	interrupt(ctx, first, func() []int { return treeOf(root.Pid) })
	return killTree(root)
}

// InterruptMarked gives the processes that KillMarked is about to kill their signal and their grace.
func InterruptMarked(ctx context.Context, pair string) {
	// In a container, the runner of a cancelled step has had no signal. It must not go on
	// and change the cell's state, but a trap that prints needs its pipes to stay open.
	own := statusOf(os.Getpid(), "Name")
	isRunner := func(pid int) bool { return own != "" && statusOf(pid, "Name") == own }
	freeze(func() []int { return slices.DeleteFunc(marked(pair), func(pid int) bool { return !isRunner(pid) }) })
	interrupt(ctx, syscall.SIGINT, func() []int { return slices.DeleteFunc(marked(pair), isRunner) })
}

// interrupt signals the processes, waits for their end, and kills what is left after the grace.
func interrupt(ctx context.Context, first syscall.Signal, list func() []int) {
	all := freeze(list)
	// A shell's background jobs ignore SIGINT. They stay until the others have ended, since a trap may need them.
	// A shell runs no trap before its command has ended, so the innermost programs lose their grace early.
	heeding, early := map[int]bool{}, map[int]bool{}
	parent := parents()
	hasChild := slices.Collect(maps.Values(parent))
	for pid := range all {
		ignored, _ := strconv.ParseUint(statusOf(pid, "SigIgn"), 16, 64) // only Linux tells
		heeds := ignored>>(first-1)&1 == 0
		if heeds {
			heeding[pid] = true
		}
		if !heeds || !slices.Contains(hasChild, pid) {
			early[pid] = true
		}
	}
	for _, pid := range innermostFirst(all, parent) {
		_, _ = syscall.Kill(pid, first), syscall.Kill(pid, syscall.SIGCONT) // it may have ended
	}
	deadline := time.Now().Add(grace)
	ended := func(awaited map[int]bool) func() bool {
		return func() bool {
			for _, set := range []map[int]bool{all, heeding, early} {
				// Another user's process, as under sudo, is out of reach.
				maps.DeleteFunc(set, func(pid int, _ bool) bool {
					return syscall.Kill(pid, 0) != nil || strings.HasPrefix(statusOf(pid, "State"), "Z")
				})
			}
			return len(awaited) == 0
		}
	}
	await(ctx, deadline.Add(-2*time.Second), ended(heeding))
	for pid := range early {
		_ = syscall.Kill(pid, syscall.SIGTERM)
	}
	await(ctx, deadline.Add(-time.Second), ended(all))
	rest := func(set map[int]bool) func() []int {
		return func() []int { return withDescendants(slices.Collect(maps.Keys(set))) }
	}
	killAll(rest(early))
	await(ctx, deadline, ended(all))
	killAll(rest(all))
}

// innermostFirst is the order in which to wake processes. Should a group lose its
// leader, or the leader its parent, while a member is stopped, all of it would get SIGHUP.
func innermostFirst(processes map[int]bool, parent map[int]int) []int {
	rank := map[int]int{}
	for pid := range processes {
		if group, _ := syscall.Getpgid(pid); group != pid {
			rank[pid]++
		}
		for above := parent[pid]; processes[above]; above = parent[above] {
			rank[pid] += 2
		}
	}
	return slices.SortedFunc(maps.Keys(processes), func(a, b int) int { return rank[b] - rank[a] })
}

// statusOf is a field of a process's status, which is empty on any system but Linux.
func statusOf(pid int, field string) string {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
	_, rest, _ := strings.Cut(string(status), field+":\t")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}
