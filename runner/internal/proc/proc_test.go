//go:build unix

package proc

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sh(script string) Command {
	return Command{Args: []string{"sh", "-c", script}, Env: Environ(os.Environ())}
}

func requireGone(t *testing.T, pid string) {
	number, err := strconv.Atoi(pid)
	require.NoError(t, err)
	require.Eventually(t, func() bool { _, alive := parents()[number]; return !alive }, time.Minute, 10*time.Millisecond)
}

func TestCancellingKillsAChildInAnotherSession(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	var child string
	command := sh("setsid sh -c 'echo $$; exec sleep 600' & wait")
	command.Stdout = NewLines(func(line []byte) { child = string(line); cancel(errors.New("enough")) })
	assert.EqualError(t, command.Run(ctx), "enough")
	requireGone(t, child)
}

func TestKillMarkedFindsADaemon(t *testing.T) {
	command := sh("setsid sleep 600 >/dev/null 2>&1 & echo $!")
	command.Env["MARK"] = t.TempDir()
	daemon, err := command.Output(t.Context())
	require.NoError(t, err)
	// While it execs, a process shows no variables.
	require.Eventually(t, func() bool { return KillMarked("MARK="+command.Env["MARK"]) > 0 }, time.Minute, 10*time.Millisecond)
	requireGone(t, daemon)
}

func TestKillMarkedSparesWhatStartedIt(t *testing.T) {
	self := os.Getpid()
	assert.Equal(t, map[int]int{-3: -2, -4: self}, withoutAncestors(map[int]int{self: -1, -1: -2, -2: 0, -3: -2, -4: self}))
}

func TestErrors(t *testing.T) {
	_, err := sh("echo why >&2; exit 3").Output(t.Context())
	assert.EqualError(t, err, "sh exited with status 3: why")
	assert.EqualError(t, sh("kill -KILL $$").Run(t.Context()), "sh was ended by a signal: killed")
	assert.ErrorIs(t, Command{Args: []string{"sh"}}.Run(t.Context()), exec.ErrNotFound)
}

func TestStreamsAreBounded(t *testing.T) {
	var lengths []int
	lines, tail := NewLines(func(line []byte) { lengths = append(lengths, len(line)) }), NewTail(4)
	for _, chunk := range []string{"a\r", "\nb", strings.Repeat("b", 1<<20), "\ncc"} {
		_, _ = lines.Write([]byte(chunk))
		_, _ = tail.Write([]byte(chunk))
	}
	lines.Flush()
	assert.Equal(t, []int{1, longestLine, 2}, lengths)
	assert.Equal(t, "b\ncc", tail.String())
}

func TestShellsFollowGitHub(t *testing.T) {
	for _, c := range []struct {
		script          Script
		goos, installed string
		want            string
	}{
		{Script{}, "linux", "bash", "bash -e {0}"},
		{Script{}, "linux", "", "sh -e {0}"},
		{Script{Container: true}, "linux", "bash", "sh -e {0}"},
		{Script{Shell: "bash"}, "windows", "", "bash --noprofile --norc -e -o pipefail {0}"},
		{Script{}, "windows", "pwsh", "pwsh -command . '{0}'"},
		{Script{}, "windows", "", "powershell -command . '{0}'"},
		{Script{Shell: "cmd"}, "windows", "", `cmd /D /E:ON /V:OFF /S /C "CALL "{0}""`},
		{Script{Shell: `perl -w "{0}"`}, "linux", "", "perl -w {0}"},
	} {
		shell, err := c.script.shell(c.goos, func(program string) bool { return program == c.installed })
		require.NoError(t, err)
		assert.Equal(t, c.want, strings.Join(shell.args, " "))
	}
	_, err := Script{Shell: "zsh"}.shell("linux", nil)
	assert.ErrorContains(t, err, "{0}")
}

func TestWindowsScriptsKeepTheirExitCodes(t *testing.T) {
	assert.Equal(t, "@echo off\r\na\r\nb\r\n", shell{extension: ".cmd"}.wrap(Script{Text: "a\nb\r\n"}, nil))
	assert.Equal(t,
		"\uFEFF$ErrorActionPreference = 'stop'; ${SPECC_BUILD} = ${env:SPECC_BUILD}\nctest\n"+
			"if ((Test-Path -LiteralPath variable:\\LASTEXITCODE)) { exit $LASTEXITCODE }\n",
		shell{extension: ".ps1"}.wrap(Script{Text: "ctest"}, Env{"SPECC_BUILD": "b", "OTHER": "x"}))
}
