package emit_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyACellThatChoseNoGoGetsOneForItsGoMod(t *testing.T) {
	t.Parallel()
	for job, finds := range map[string]bool{
		"{project: go}": true,
		"{project: make, matrix: {toolchain: go}}":                true,
		"{project: make}":                                         false,
		"{project: go, matrix: {toolchain: go-1.25}}":             false,
		"{project: go, setup: [uses: actions/setup-go@v7]}":       false,
		"{project: go, steps: [uses: actions/setup-go@v7, test]}": false,
		"{project: go, matrix: {toolchain: own}}":                 false,
	} {
		text := emitted(t, "on: push\ntoolchains: {own: {like: go, setup: [uses: actions/setup-go@v7]}}\njobs:\n  test: "+job)
		assert.Equal(t, finds, strings.Contains(string(text), "go-version: ${{ steps.specc-go.outputs.version }}"), job)
	}
	mixed := emitted(t, "on: push\njobs:\n  test: {project: go, matrix: {toolchain: [go, go-1.25]}}")
	assert.Regexp(t, `id: specc-go\s+if: matrix.toolchain == 'go'\n`, string(mixed))
}
