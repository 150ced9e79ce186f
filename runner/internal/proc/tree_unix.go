//go:build unix

package proc

import (
	"maps"
	"os"
	"os/exec"
	"slices"
	"syscall"
)

func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// Start starts what Cmd has prepared.
func Start(cmd *exec.Cmd) error { return cmd.Start() }

// treeOf walks the parents as well as the group, because Ninja and
// Meson give their children groups of their own.
func treeOf(root int) []int {
	return withDescendants(slices.DeleteFunc(slices.Collect(maps.Keys(parents())), func(pid int) bool {
		group, _ := syscall.Getpgid(pid) // it may have ended
		return pid != root && group != root
	}))
}

// KillMarked kills the processes that inherited the NAME=VALUE pair, with
// their descendants, and counts them.
func KillMarked(pair string) int { return killAll(func() []int { return marked(pair) }) }

func killTree(root *os.Process) error {
	killAll(func() []int { return treeOf(root.Pid) })
	_ = syscall.Kill(-root.Pid, syscall.SIGKILL) // the group may be empty by now
	return nil
}

// freeze stops the processes, so that none can start a child, or lose its parent, between the listing and a signal.
func freeze(list func() []int) map[int]bool {
	frozen := map[int]bool{}
	for grew := true; grew; {
		grew = false
		for _, pid := range list() {
			if !frozen[pid] {
				frozen[pid], grew = true, true
				_ = syscall.Kill(pid, syscall.SIGSTOP) // it may have ended
			}
		}
	}
	return frozen
}

func killAll(list func() []int) int {
	frozen := freeze(list)
	// Youngest first: a group that loses its leader is woken with SIGHUP, and its traps would run.
	for _, pid := range slices.Backward(slices.Sorted(maps.Keys(frozen))) {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	return len(frozen)
}

func descendants(root int) []int { return withDescendants([]int{root})[1:] }

// withDescendants may list a process twice.
func withDescendants(found []int) []int {
	if len(found) == 0 {
		return nil
	}
	children := map[int][]int{}
	for pid, parent := range parents() {
		children[parent] = append(children[parent], pid)
	}
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}

// withoutAncestors takes this process and those above it out of a map of parents.
// What starts a step, such as a container hook's shell, has the step's variables too.
func withoutAncestors(parents map[int]int) map[int]int {
	for pid := os.Getpid(); pid != 0; {
		parent := parents[pid]
		delete(parents, pid)
		pid = parent
	}
	return parents
}
