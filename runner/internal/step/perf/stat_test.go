package perf

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

func newStat(t *testing.T, files map[string]string) (Stat, workspace.Workspace) {
	w := worktest.New(t, plan.Cell{}, files)
	require.NoError(t, Prepare(t.Context(), w))
	return Stat{Events: []string{"page-faults"}, Folder: w.Scratch, Run: func(command proc.Command) error { return command.Run(t.Context()) }}, w
}

func TestNoFailureIsLost(t *testing.T) {
	t.Parallel()
	stat, w := newStat(t, nil)
	for script, want := range map[string]string{
		"exit 3":           "exited with status 3",
		"kill -KILL $$":    "exited with status 137",
		"kill -KILL $PPID": "was killed",
	} {
		_, err := stat.WithShell(w.Command("true"))
		require.NoError(t, err)
		_, err = stat.WithShell(w.Command("sh", "-c", script))
		assert.ErrorContains(t, err, want, script)
	}
}

func TestShellIsNotCounted(t *testing.T) {
	t.Parallel()
	stat, w := newStat(t, nil)
	alone, err := stat.direct(w.Command("true"))
	require.NoError(t, err)
	with, err := stat.WithShell(w.Command("true"))
	require.NoError(t, err)
	without, err := stat.WithoutShell(w.Command("true"))
	require.NoError(t, err)
	assert.InDelta(t, alone[0].Value, without[0].Value, (with[0].Value-alone[0].Value)/2, "page faults")
}

func TestProgramGetsItsWordsAndVariables(t *testing.T) {
	t.Parallel()
	stat, w := newStat(t, map[string]string{"startup": "echo sourced"})
	repeater, err := Repeater(w.Scratch, 2)
	require.NoError(t, err)
	var printed strings.Builder
	command := w.Command(repeater, "printenv", "A-B", "with space")
	command.Env, command.Stdout = command.Env.With("A-B", "$1", "with space", "*", "BASH_ENV", w.Abs("startup")), &printed
	_, err = stat.WithoutShell(command)
	require.NoError(t, err)
	assert.Equal(t, "$1\n*\n$1\n*\n", printed.String())
}
