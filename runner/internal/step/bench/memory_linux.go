package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"example.com/specc/runner/internal/proc"
)

// childPeakMemory is 0 unless the child outgrew this process: Linux starts a
// child's peak at its parent's, which would hide any small program's.
func childPeakMemory(state *os.ProcessState) float64 {
	var own syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &own) != nil || peakMemory(state) <= float64(own.Maxrss)*1024 {
		return 0
	}
	return peakMemory(state)
}

func peakMemory(state *os.ProcessState) float64 {
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024
}

// runApart has the small sh start the program, so that its peak memory is its
// own. The program waits until sh has gone and this process has adopted it.
func runApart(ctx context.Context, cmd *exec.Cmd) (*os.ProcessState, usage, error) {
	const launcher = `{ trap - INT QUIT; read _ <&3; exec "$@" 3<&-; } 4>&- & echo $! >&4`
	proc.AdoptOrphans()
	gate, release, gateErr := os.Pipe()
	pids, pidWriter, pidErr := os.Pipe()
	for _, file := range []*os.File{gate, release, pids, pidWriter} {
		defer file.Close()
	}
	if err := errors.Join(gateErr, pidErr); err != nil {
		return nil, usage{}, err
	}
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", launcher, "sh", cmd.Path}, cmd.Args[1:]...)
	cmd.ExtraFiles = []*os.File{gate, pidWriter}
	if err := cmd.Run(); err != nil {
		return nil, usage{}, err
	}
	defer context.AfterFunc(ctx, func() { _ = cmd.Cancel() })() // its group lives on
	var pid int
	if _, err := fmt.Fscanln(pids, &pid); err != nil {
		return nil, usage{}, err
	}
	program, _ := os.FindProcess(pid) // it cannot fail on Linux
	start := time.Now()
	release.Close()
	state, err := program.Wait()
	if err != nil {
		return nil, usage{}, err
	}
	return state, usage{wall: time.Since(start), peakMemory: peakMemory(state)}, nil
}
