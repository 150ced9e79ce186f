package bench

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/step/sweep"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

type files = map[string]string

func newSide(t testing.TB, script string, content files) sweep.Side {
	w := worktest.New(t, plan.Cell{ID: "ci/bench"}, content)
	worktest.Setenv(&w, explainSwitch, "0")
	return sweep.Side{Workspace: w, Script: proc.Script{Text: script, Dir: w.Root}}
}

func build(t testing.TB, side sweep.Side, args ...string) {
	t.Helper()
	require.NoError(t, side.Workspace.Command(args...).Run(t.Context()))
}

// succeed runs a step that must pass, and returns the cell's rows.
func succeed(t testing.TB, step plan.Bench, head sweep.Side, base *sweep.Side) []result.Bench {
	t.Helper()
	require.NoError(t, Run(t.Context(), step, "", head, base))
	return head.Workspace.Result.Bench
}

func read(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(data)
}

func axis(name string, values ...plan.Text) plan.Axis { return plan.Axis{Name: name, Values: values} }

// spinner is a C program whose work is proportional to ROUNDS.
const spinner = `int main(void) {
	unsigned long x = 1;
	for (long i = 0; i < ROUNDS; i++) {
		x = x * x + 1;
		__asm__ volatile("" : "+r"(x));
	}
	return 0;
}`
