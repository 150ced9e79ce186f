package profile

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"
)

// wantedStacks is enough to see half a percent. Each takes 16 KB on disk,
// because unwinding by DWARF, which needs no frame pointers, copies the stack.
const wantedStacks = 3000

// Usage is what a run takes, by the clock and on all processors together.
type Usage struct{ wall, cpu time.Duration }

// Measure times a function that runs programs and waits for them.
func Measure(run func()) Usage {
	start, before := time.Now(), childrenCPU()
	run()
	wall := time.Since(start)
	return Usage{wall, min(childrenCPU()-before, wall*time.Duration(runtime.NumCPU()))}
}

// childrenCPU is zero where there is no /proc, and so no perf either.
func childrenCPU() time.Duration {
	stat, _ := os.ReadFile("/proc/self/stat")
	var user, system time.Duration
	if fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:])); len(fields) > 14 {
		_, _ = fmt.Sscan(fields[13]+" "+fields[14], &user, &system)
	}
	return (user + system) * 10 * time.Millisecond
}

// frequency is the samples a second for a batch of runs. perf takes that many of each busy
// thread, so it falls beyond four of those, which keeps a recording to some 200 MB.
func (u Usage) frequency(runs int) int {
	return min(int(wantedStacks/max(u.wall, u.cpu/4).Seconds())/runs, 4999) | 1 // odd, so as not to keep step with timers
}
