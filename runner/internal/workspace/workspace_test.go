package workspace_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

func TestOnlyTheSpecsOwnTextIsExpanded(t *testing.T) {
	w := workspace.Workspace{
		Env:    proc.Env{"HOME": "/h", "V1": "$HOME ${{ inputs.b }}"},
		Values: map[string]string{"inputs.a": "V1", "inputs.b": "V2"},
	}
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
