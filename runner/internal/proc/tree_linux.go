package proc

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"syscall"
)

// AdoptOrphans makes this process the parent of every daemon below it, even
// one that has cleared its environment. The function returned kills them all.
func AdoptOrphans() (kill func()) {
	const setChildSubreaper = 36
	_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, setChildSubreaper, 1, 0) // KillMarked still works without it
	return func() { killAll(func() []int { return descendants(os.Getpid()) }) }
}

func marked(pair string) []int {
	return treesWhere(func(pid int) bool {
		environ, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ") // another user's is not ours to kill
		return slices.ContainsFunc(bytes.Split(environ, []byte{0}), func(p []byte) bool { return string(p) == pair })
	})
}

// treesWhere lists the marked processes with their descendants.
func treesWhere(isMarked func(pid int) bool) (found []int) {
	for pid := range withoutAncestors(parents()) {
		if isMarked(pid) {
			found = append(found, pid)
		}
	}
	return withDescendants(found)
}

// parents maps each live process to its parent.
func parents() map[int]int {
	found := map[int]int{}
	entries, _ := os.ReadDir("/proc") // without /proc, the process group is all that can be reached
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		// The program's name comes first, and may hold anything.
		fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
		if len(fields) > 1 && string(fields[0]) != "Z" {
			found[pid], _ = strconv.Atoi(string(fields[1]))
		}
	}
	return found
}
