package emit_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMSYS2GetsItsSourcesWithoutCarriageReturns(t *testing.T) {
	t.Parallel()
	const job = "on: push\njobs:\n  test:\n    project: cmake\n    runs-on: windows-2025\n    matrix: "
	mixed := string(emitted(t, job+"{toolchain: [msvc, msys2-ucrt64]}"))
	assert.Contains(t, mixed, "GIT_CONFIG_PARAMETERS: ${{ matrix.specc-git }}")
	assert.Equal(t, 1, strings.Count(mixed, "core.autocrlf=input"))
	assert.NotContains(t, string(emitted(t, job+"{toolchain: [msvc, mingw]}")), "GIT_CONFIG_PARAMETERS")
}
