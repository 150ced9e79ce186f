package workspace_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

func TestOnlyTheSpecsOwnTextIsExpanded(t *testing.T) {
	w := workspace.Resolve(&plan.Cell{}, map[string]string{"inputs.a": "V1", "inputs.b": "V2"}, proc.Env{"HOME": "/h", "V1": "$HOME ${{ inputs.b }}"})
	assert.Equal(t,
		[]string{"/h//h", "$ORIGIN", "$HOME ${{ inputs.b }}", ""},
		w.Words([]plan.Text{"$HOME/${HOME}", "$ORIGIN", "${{ inputs.a }}", "${{ inputs.b }}", ""}))
	_, err := w.Count("samples", "${{ inputs.a }}", 1)
	assert.ErrorContains(t, err, "samples must be a whole number")
}

func TestSourcePath(t *testing.T) {
	w := worktest.New(t, plan.Cell{}, map[string]string{"src/a.c": ""})
	worktest.Write(t, w.Build.Path(), map[string]string{"generated.c": ""})
	for path, want := range map[string]string{
		"./src/a.c": "src/a.c", w.Build.Path("src/a.c"): "src/a.c",
		w.Build.Path("generated.c"): "", "/usr/include/stdio.h": "", "src": "",
	} {
		got, _ := w.SourcePath(path)
		assert.Equal(t, want, got, path)
	}
}

func TestASwitchWhoseExpressionIsEmptyIsOff(t *testing.T) {
	const expression = "${{ vars.X }}"
	written := plan.Cell{
		Coverage: &plan.Coverage{Enabled: expression, Tests: expression}, Cache: plan.Cache{Enabled: expression}, Sanitize: plan.Sanitize{Instrument: expression},
	}
	for value, on := range map[string]bool{"": false, "false": false, "False": false, "true": true} {
		got := workspace.Resolve(&written, map[string]string{"vars.X": "V"}, proc.Env{"V": value}).On
		assert.Equal(t, workspace.Switches{Coverage: on, TestCode: on, Cache: on, Instrument: on}, got, "%q", value)
	}
	assert.Equal(t, workspace.Switches{Cache: true, Instrument: true}, workspace.Resolve(&plan.Cell{}, nil, nil).On)
	assert.True(t, workspace.Resolve(&plan.Cell{Coverage: &plan.Coverage{Min: "80"}}, nil, nil).On.Coverage)
}

func TestACountMayBeSpeltAsAnyNumber(t *testing.T) {
	count, err := workspace.Settings{}.Count("samples", "2.0", 1)
	assert.NoError(t, err)
	assert.Equal(t, 2, count)
}

func TestAdditionsMergeInOrder(t *testing.T) {
	var log, watched strings.Builder
	w := workspace.Workspace{Recorder: workspace.Recorder{Log: &log}}.With(workspace.Additions{
		Env:    proc.Env{"A": "1", "B": "1", "C": "1"},
		Extras: workspace.Extras{CompilerFlags: []string{"-first"}, Launcher: []string{"qemu"}, Ccache: "ccache"},
	}).With(workspace.Additions{
		Env: proc.Env{"B": "2"}, Unset: []string{"C"}, Watcher: &watched,
		Extras: workspace.Extras{CompilerFlags: []string{"-second"}, Launcher: []string{"valgrind"}},
	}).With(workspace.Additions{})
	assert.Equal(t, proc.Env{"A": "1", "B": "2"}, w.Env.Copy())
	assert.Equal(t, workspace.Extras{CompilerFlags: []string{"-first", "-second"}, Launcher: []string{"valgrind"}, Ccache: "ccache"}, w.Extras())
	fmt.Fprint(w.Log, "output")
	assert.Equal(t, []string{"output", "output"}, []string{log.String(), watched.String()})
}

func TestNothingChangesAWorkspaceThatItWasGiven(t *testing.T) {
	added := workspace.Additions{Env: proc.Env{"A": "1", "B": "1"}, Extras: workspace.Extras{Launcher: []string{"qemu"}}}
	w := workspace.Workspace{}.With(added)

	added.Env["A"], added.Launcher[0] = "changed", "changed"
	w.Command().Env["A"], w.Env.Copy()["A"], w.Extras().Launcher[0] = "changed", "changed", "changed"
	w.With(workspace.Additions{Env: proc.Env{"A": "changed"}})
	draft := w.Draft()
	draft.Env["A"], draft.Env["EMPTY"] = "changed", ""
	delete(draft.Env, "B")

	assert.Equal(t, proc.Env{"A": "1", "B": "1"}, w.Env.Copy())
	assert.Equal(t, []string{"qemu"}, w.Extras().Launcher)
	assert.Equal(t, "changed", draft.Expand("$A"))
	assert.Equal(t, workspace.Additions{Env: proc.Env{"A": "changed", "EMPTY": ""}, Unset: []string{"B"}}, draft.Additions())
}
