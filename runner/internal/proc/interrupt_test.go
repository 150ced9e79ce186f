//go:build unix

package proc

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/base/owned"
)

// hang prints its process id, and waits.
const hang = `sh -c 'echo $$; exec sleep 600'`

// asInARun catches SIGINT. Where the tests were started in the background, their scripts would ignore it otherwise.
func asInARun(t *testing.T) context.Context {
	ctx, stop := UntilSignal(t.Context(), errors.New("interrupted"))
	t.Cleanup(stop)
	return ctx
}

// cancelled runs a script until it prints a process id. It returns what the script printed afterwards.
func cancelled(t *testing.T, shell, text string) (pid, after string) {
	ctx, cancel := context.WithCancelCause(asInARun(t))
	command, err := Script{Text: text, Shell: shell, Dir: t.TempDir()}.Command(Environ(os.Environ()), owned.At(t.TempDir()))
	assert.NoError(t, err)
	var lines []string
	command.Stdout = NewLines(func(line []byte) { lines = append(lines, string(line)); cancel(errors.New("enough")) })
	assert.EqualError(t, command.Run(ctx), "enough")
	return lines[0], strings.Join(lines[1:], " ")
}

func TestTrapsRunAndEverythingEnds(t *testing.T) {
	t.Parallel()
	// The cases wait side by side, since some use up the grace.
	var cases sync.WaitGroup
	for _, shell := range []string{"bash", "sh"} {
		for name, c := range map[string]struct{ script, want string }{
			"exit":                 {"trap 'echo clean' EXIT\n" + hang + "\necho on", "clean"},
			"interrupt":            {"trap 'echo clean; exit 1' INT\n" + hang, "clean"},
			"terminate":            {"trap 'echo clean; exit 1' TERM\n" + hang, "clean"},
			"a trap's commands":    {"trap 'sh -c \"sleep 0.2; echo slow\"; echo clean' EXIT\n" + hang, "slow clean"},
			"an inner script":      {`bash -c "trap 'sleep 0.2; echo clean' EXIT; echo \$\$; while :; do sleep 0.1; done"; :`, "clean"},
			"a server for a trap":  {"trap 'sleep 0.2; kill $!; echo clean' EXIT\n" + hang + " &\nwait", "clean"},
			"a server's own trap":  {`sh -c "trap 'echo clean; exit' TERM; echo \$\$; while :; do sleep 0.1; done" & wait`, "clean"},
			"an orphan":            {"(" + hang + " &); sleep 600", ""},
			"a deaf command":       {"trap 'echo clean' EXIT\n" + `sh -c 'trap "" INT TERM; echo $$; exec sleep 600'`, "clean"},
			"a deaf script":        {"trap '' INT TERM; echo $$; while :; do sleep 600 || :; done", ""},
			"a trap without end":   {"trap 'echo begun; sleep 600' EXIT\n" + hang, "begun"},
			"another deaf session": {`setsid sh -c 'trap "" INT TERM; echo $$; exec sleep 600' & wait`, ""},
		} {
			cases.Go(func() {
				t.Run(shell+"/"+name, func(t *testing.T) {
					pid, after := cancelled(t, shell, c.script)
					assert.Equal(t, c.want, after)
					requireGone(t, pid)
				})
			})
		}
	}
	cases.Wait()
}

func TestAGroupsLeaderIsWokenLast(t *testing.T) {
	leader := exec.Command("sleep", "600")
	isolate(leader)
	require.NoError(t, leader.Start())
	defer func() { _, _ = leader.Process.Kill(), leader.Wait() }()
	root, child, grandchild, orphan := leader.Process.Pid, -2, -3, -4
	assert.Equal(t, []int{grandchild, child, orphan, root},
		innermostFirst(map[int]bool{root: true, child: true, grandchild: true, orphan: true}, map[int]int{child: root, grandchild: child}))
}

func TestDefaultTrapsChangeNothingElse(t *testing.T) {
	command, err := Script{Text: "#!/bin/bash\ntrap 'echo $?' EXIT\necho $LINENO\nexit 3", Shell: "bash"}.Command(Environ(os.Environ()), owned.At(t.TempDir()))
	require.NoError(t, err)
	output, err := command.Output(t.Context())
	assert.EqualError(t, err, "bash exited with status 3")
	assert.Equal(t, "3\n3", output)
}

func TestASecondSignalEndsTheGrace(t *testing.T) {
	ctx, stop := UntilSignal(t.Context(), errors.New("enough"))
	defer stop()
	require.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGTERM))
	<-ctx.Done()
	assert.Equal(t, syscall.SIGTERM, signalOf(context.WithoutCancel(ctx)))
	await(ctx, time.Now().Add(time.Hour), func() bool { return syscall.Kill(os.Getpid(), syscall.SIGINT) != nil })
}

// In a container a cancel ends only the Docker client, so the last step finds the runner of the cancelled one.
func TestTheLeftoversOfACancelledStepGetTheirSignal(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	shell, err := exec.LookPath("sh")
	require.NoError(t, err)
	runner := filepath.Join(folder, filepath.Base(os.Args[0]))
	require.NoError(t, os.Symlink(shell, runner))
	step := Command{
		Args: []string{runner, "-c", `bash -c "$0"; touch went-on`, "trap 'touch clean' EXIT; echo $$; while :; do sleep 0.1; done"},
		Dir:  folder, Env: Environ(os.Environ()).With("MARK", folder),
	}
	var finish sync.WaitGroup
	step.Stdout = NewLines(func([]byte) {
		finish.Go(func() {
			InterruptMarked(t.Context(), "MARK="+folder)
			assert.Positive(t, KillMarked("MARK="+folder))
		})
	})
	assert.ErrorContains(t, step.Run(t.Context()), "killed")
	finish.Wait()
	assert.FileExists(t, filepath.Join(folder, "clean"))
	assert.NoFileExists(t, filepath.Join(folder, "went-on"))
}
