package bench

import (
	"os"
	"syscall"
)

var runApart = runChild

func childPeakMemory(state *os.ProcessState) float64 {
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss)
}
