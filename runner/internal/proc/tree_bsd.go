//go:build unix && !linux

package proc

import (
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// AdoptOrphans cannot adopt here; the function returned kills the descendants.
func AdoptOrphans() (kill func()) {
	return func() { killAll(func() []int { return descendants(os.Getpid()) }) }
}

func marked(pair string) (found []int) {
	others := withoutAncestors(parents())
	for pid, words := range processes("-E", "-ww", "-o", "pid=,command=") {
		if _, other := others[pid]; other && slices.Contains(words, pair) {
			found = append(found, pid)
		}
	}
	return withDescendants(found)
}

func parents() map[int]int {
	found := map[int]int{}
	for pid, words := range processes("-o", "pid=,ppid=") {
		found[pid], _ = strconv.Atoi(words[0])
	}
	return found
}

// processes maps each pid to the other words of its line in ps, leaving ps itself out.
func processes(args ...string) map[int][]string {
	ps := exec.Command("/bin/ps", append([]string{"-A"}, args...)...)
	listing, err := ps.Output()
	if err != nil {
		return nil
	}
	found := map[int][]string{}
	for line := range strings.Lines(string(listing)) {
		words := strings.Fields(line)
		if len(words) < 2 {
			continue
		}
		if pid, err := strconv.Atoi(words[0]); err == nil && pid != ps.Process.Pid {
			found[pid] = words[1:]
		}
	}
	return found
}
