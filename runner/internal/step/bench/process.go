package bench

import (
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/proc"
)

// mode holds the options of a run that would disturb its timing.
type mode int

const (
	keepStdout mode = 1 << iota
	exactMemory
)

const stdoutFile, stderrFile = "stdout", "stderr"

// usage is what a process and its children used. A peakMemory of 0 is unknown.
type usage struct {
	wall, cpu  time.Duration
	peakMemory float64
}

// execute runs a command with its output in files, because reading a pipe
// would compete with it for the processor.
func execute(ctx context.Context, command proc.Command, folder owned.Folder, how mode) (usage, error) {
	stdout, err := folder.Create(stdoutFile, 0o666)
	if err != nil {
		return usage{}, err
	}
	defer stdout.Close()
	stderr, err := folder.Create(stderrFile, 0o666)
	if err != nil {
		return usage{}, err
	}
	defer stderr.Close()
	if command.Stderr = stderr; how&keepStdout != 0 {
		command.Stdout = stdout
	}
	cmd, err := command.Cmd(ctx)
	if err != nil {
		return usage{}, err
	}
	run := runChild
	if how&exactMemory != 0 {
		run = runApart
	}
	state, used, err := run(ctx, cmd)
	if state == nil {
		return usage{}, err
	}
	if !state.Success() {
		return usage{}, proc.Exited(cmd.Path, state)
	}
	used.cpu = state.UserTime() + state.SystemTime()
	return used, nil
}

func runChild(_ context.Context, cmd *exec.Cmd) (*os.ProcessState, usage, error) {
	start := time.Now()
	err := proc.Start(cmd)
	if err == nil {
		err = cmd.Wait()
	}
	used := usage{wall: time.Since(start)}
	if cmd.ProcessState != nil {
		used.peakMemory = childPeakMemory(cmd.ProcessState)
	}
	return cmd.ProcessState, used, err
}

// lastOutput is the end of what the last run wrote.
func lastOutput(folder owned.Folder, most int) (output string) {
	for _, name := range []string{stdoutFile, stderrFile} {
		file, err := os.Open(folder.Path(name))
		if err != nil {
			continue
		}
		tail := proc.NewTail(most)
		_, _ = io.Copy(tail, file) // the run's own failure is the one to report
		file.Close()
		if text := strings.TrimRight(tail.String(), "\r\n"); text != "" {
			output += text + "\n"
		}
	}
	return output
}
