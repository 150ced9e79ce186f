package sweep

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

func TestPoints(t *testing.T) {
	w := worktest.New(t, plan.Cell{}, nil)
	worktest.Setenv(&w, "THREADS", "8", "SPECC_VALUE_1", "4")
	w.Values = map[string]string{"inputs.most": "SPECC_VALUE_1"}
	points, err := Points(w, []plan.Axis{
		{Name: "on", Values: []plan.Text{"$SPECC_BUILD", "$THREADS", "8"}},
		{Name: "n", From: "1", To: "${{ inputs.most }}", Factor: "4"},
	})
	require.NoError(t, err)
	assert.Equal(t, "[on=$SPECC_BUILD n=1 on=$SPECC_BUILD n=4 on=8 n=1 on=8 n=4]", fmt.Sprint(points))

	_, err = Points(w, []plan.Axis{{Name: "n", From: "1", To: "${{ inputs.none }}"}})
	assert.EqualError(t, err, `sweep.n: to must be a number, not ""`)
}

func TestCommandDoesWhatTheShellWould(t *testing.T) {
	w := worktest.New(t, plan.Cell{}, map[string]string{"show": "#!/bin/sh\nprintf '<%s>' \"$@\" $A", "bare": "echo bare"})
	require.NoError(t, w.Command("chmod", "+x", "bare").Run(t.Context()))
	point := Point{{Axis: "a-b", text: "x  'y'"}}
	for _, c := range []struct {
		script, want string
		direct       bool
	}{
		{`./show "${SPECC_SWEEP_A_B}" $SPECC_SWEEP_A_B '' --k='$V'`, `<x  'y'><x><'y'><><--k=$V>`, true},
		{"./show \\\n  1\n", "<1>", true},
		{"A=1 ./show", "<1>", false},
		{"./show s*", "<show>", false},
		{"./show 1\n./show 2", "<1><2>", false},
		{"./show 1 # 2", "<1>", false},
		{"./bare", "bare", false},
		{"exit 0", "", false},
	} {
		command, direct, err := Side{Workspace: w, Script: proc.Script{Text: c.script, Dir: w.Root}}.Command(t.Context(), point)
		require.NoError(t, err)
		output, err := command.Output(t.Context())
		require.NoError(t, err)
		assert.Equal(t, c.want, output, c.script)
		assert.Equal(t, c.direct, direct, c.script)
	}
}

func TestProgram(t *testing.T) {
	for script, want := range map[string]string{
		`$SPECC_BUILD/examples/matmul 64`:           "matmul",
		"# warm\ncd data; \"${SPECC_BUILD}/t\" big": "t",
		`cd x && N=2 ./bench.sh`:                    "bench.sh",
		`"${SPECC_SWEEP_PROGRAM}"`:                  "run",
	} {
		assert.Equal(t, want, Side{Script: proc.Script{Text: script}}.Program())
	}
}
