package cache

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

func inCI(t *testing.T, cell plan.Cell) workspace.Workspace {
	w := worktest.New(t, cell, nil)
	w.CI = true
	w.Env = workspace.Freeze(proc.Env{"PATH": w.Env.Get("PATH"), "RUNNER_TEMP": "/temp", "GITHUB_OUTPUT": w.Scratch.Path("outputs")})
	return w
}

func TestTheUsersOwnFolderStays(t *testing.T) {
	w := inCI(t, plan.Cell{Cache: plan.Cache{Size: "2G"}, Toolchain: plan.Toolchain{Go: plan.Installed}})
	worktest.Setenv(&w, "CCACHE_DIR", "/mine")
	added, err := Configure(t.Context(), w)
	require.NoError(t, err)
	assert.Equal(t, proc.Env{"CCACHE_MAXSIZE": "2G", "CCACHE_COMPILERCHECK": "content", "GOCACHE": "/temp/specc-cache/go"}, added.Env)
	assert.FileExists(t, added.Ccache)
}

func TestALaptopHasNoCache(t *testing.T) {
	added, err := Configure(t.Context(), worktest.New(t, plan.Cell{}, nil))
	require.NoError(t, err)
	assert.Zero(t, added)
}

func TestEachCompilerHasItsOwnKey(t *testing.T) {
	announce := func(compiler string) map[string]string {
		w := worktest.Add(t, inCI(t, plan.Cell{ID: "ci/test", Cache: plan.Cache{Paths: []plan.Text{"~/.conan"}}}), Configure)
		worktest.Setenv(&w, "CC", compiler)
		require.NoError(t, Announce(t.Context(), w))
		outputs, err := actions.ReadPairs(w.Env.Get("GITHUB_OUTPUT"))
		require.NoError(t, err)
		return outputs
	}
	gcc := announce("gcc")
	assert.Equal(t, "/temp/specc-cache/ccache\n~/.conan", gcc["cache-paths"])
	assert.Equal(t, gcc["cache-key"], announce("gcc")["cache-key"])
	assert.NotEqual(t, gcc["cache-key"], announce("clang")["cache-key"])
}
