package buildsys

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

// TestEverySystem holds each system that counts its tests to the same promises, on one build.
func TestEverySystem(t *testing.T) {
	t.Parallel()
	for _, system := range []string{"cmake", "meson", "autotools", "cargo", "go"} {
		t.Run(system, func(t *testing.T) {
			t.Parallel()
			files, code := sample(system)
			w := newWorkspace(t, plan.Project{System: system}, files)
			for _, program := range Needs(w) {
				require.True(t, w.Env.Has(program), program)
			}
			require.NoError(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}))
			assert.Equal(t, "4 passed, 0 failed, 0 skipped, 0 flaky", counts(w))

			t.Run("failure", func(t *testing.T) { reportsFailure(t, w, code) })
			t.Run("skip", func(t *testing.T) { countsSkips(t, w) })
			t.Run("retry", func(t *testing.T) { retriesOnlyFailures(t, w) })
			t.Run("filter", func(t *testing.T) { filters(t, w) })
			t.Run("selection", func(t *testing.T) { selects(t, w) })
			t.Run("shards", func(t *testing.T) { shards(t, w) })
			t.Run("launcher", func(t *testing.T) { launchesPrograms(t, w) })
			t.Run("hang", func(t *testing.T) { namesHungTest(t, w) })
			assert.ElementsMatch(t, slices.Collect(maps.Keys(files)), workTree(t, w))
			t.Run("compile error", func(t *testing.T) { placesCompileError(t, w, code) })
		})
	}
}

func reportsFailure(t *testing.T, w workspace.Workspace, code string) {
	w = nextStep(t, w, "FAIL", "beta")
	assert.ErrorContains(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{Attempts: 2}), "beta")
	assert.Equal(t, "3 passed, 1 failed, 0 skipped, 0 flaky", counts(w))
	require.Len(t, w.Result.Tests.Failures, 1)
	failure := w.Result.Tests.Failures[0]
	assert.Equal(t, []any{code, 10, "expected 4"}, []any{failure.File, failure.Line, failure.Message})
	assert.Empty(t, w.Result.Problems)
	junit := readJUnitFile(t, w)
	assert.Equal(t, []int{4, 1, 4}, []int{junit.Tests, junit.Failures, len(junit.Suites[0].Cases)})
}

func countsSkips(t *testing.T, w workspace.Workspace) {
	if w.Cell.Project.System == "cargo" {
		return // it decides that when it compiles; see TestCargo
	}
	w = nextStep(t, w, "SKIP", strings.Join(fourTests, " "))
	assert.ErrorContains(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}), "no tests ran: all 4 were skipped")
}

func retriesOnlyFailures(t *testing.T, w workspace.Workspace) {
	step := nextStep(t, w, "FLAKY", "beta")
	require.NoError(t, Test(t.Context(), asStep(t, step), plan.Test{}, Retry{Attempts: 3}))
	assert.Equal(t, "3 passed, 0 failed, 0 skipped, 1 flaky", counts(step))
	assert.Equal(t, []string{"alpha", "beta", "beta", "delta", "gamma"}, ran(step))
	assert.Contains(t, step.Result.Tests.FlakyNames[0], "beta")

	// Where a crash takes later tests with it, the retry owes them a run.
	step = nextStep(t, w, "CRASH", "beta", "RUST_TEST_THREADS", "1")
	require.NoError(t, Test(t.Context(), asStep(t, step), plan.Test{}, Retry{Attempts: 2}))
	assert.Equal(t, "3 passed, 0 failed, 0 skipped, 1 flaky", counts(step))
	assert.Equal(t, fourTests, slices.Compact(ran(step)))
}

func filters(t *testing.T, w workspace.Workspace) {
	step := nextStep(t, w)
	require.NoError(t, Test(t.Context(), asStep(t, step), plan.Test{Filter: "(beta|delta|gamma)$", Exclude: "delta"}, Retry{}))
	assert.Equal(t, []string{"beta", "gamma"}, ran(step))
	assert.ErrorContains(t, Test(t.Context(), asStep(t, nextStep(t, w)), plan.Test{Filter: "absent"}, Retry{}), "no tests")

	step = nextStep(t, w)
	err := Test(t.Context(), asStep(t, step), plan.Test{Labels: []plan.Text{"alpha-label", "beta-label|gamma-label"}, ExcludeLabels: []plan.Text{"beta-label"}}, Retry{})
	if system := w.Cell.Project.System; system != "cmake" && system != "meson" {
		assert.ErrorContains(t, err, "test.labels has no meaning for "+system)
		return
	}
	require.NoError(t, err)
	assert.Equal(t, []string{"alpha", "gamma"}, ran(step))
}

func shards(t *testing.T, w workspace.Workspace) {
	for count, want := range map[int][]int{2: {2, 1}, 4: {1, 1, 1, 0}} {
		var all []string
		for index := 1; index <= count; index++ {
			step := nextStep(t, w)
			step.Cell.Shard = plan.Shard{Index: index, Count: count}
			require.NoError(t, Test(t.Context(), asStep(t, step), plan.Test{Exclude: "alpha"}, Retry{}))
			assert.Equal(t, want[index-1], step.Result.Tests.Passed)
			assert.Equal(t, want[index-1] == 0, step.Result.Tests.EmptyShard)
			all = append(all, ran(step)...)
		}
		assert.ElementsMatch(t, fourTests[1:], all)
	}
}

func launchesPrograms(t *testing.T, w workspace.Workspace) {
	w = nextStep(t, w)
	folder := w.Scratch.Path("a b")
	worktest.Write(t, folder, map[string]string{"launcher": "#!/bin/sh\necho \"$1|$2\" >>\"$0.log\"\nshift\nexec \"$@\"\n"})
	w = w.With(workspace.Additions{Extras: workspace.Extras{
		Launcher: []string{filepath.Join(folder, "launcher"), "it's one word"}, Prefix: []string{"env", "FAIL=gamma"},
	}})
	assert.ErrorContains(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}), "gamma")
	assert.Equal(t, fourTests, ran(w))
	launched := strings.Split(strings.TrimSpace(read(t, folder, "launcher.log")), "\n")
	assert.Len(t, launched, map[bool]int{false: 4, true: 1}[open(w).launches])
	assert.Regexp(t, `^it's one word\|.*(launched|sample-\w+|\.test)$`, launched[0])
}

func namesHungTest(t *testing.T, w workspace.Workspace) {
	w = nextStep(t, w, "HANG", "gamma")
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	go func() {
		for ctx.Err() == nil && len(ran(w)) < len(fourTests) {
			time.Sleep(20 * time.Millisecond)
		}
		time.Sleep(500 * time.Millisecond) // for the others to be reported
		cancel(errors.New("out of time"))
	}()
	assert.Regexp(t, "^out of time; still running: .*gamma", Test(ctx, asStep(t, w), plan.Test{}, Retry{Attempts: 2}))
	assert.Equal(t, 4, readJUnitFile(t, w).Tests)
}

func placesCompileError(t *testing.T, w workspace.Workspace, code string) {
	files, _ := sample(w.Cell.Project.System)
	worktest.Write(t, w.Root, map[string]string{code: strings.Replace(files[code], `"FAIL"`, "undeclared", 1)})
	w = nextRun(t, w)
	assert.ErrorContains(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{Attempts: 2}), code+":10: ")
	require.NotEmpty(t, w.Result.Problems)
	assert.Equal(t, []any{code, 10}, []any{w.Result.Problems[0].File, w.Result.Problems[0].Line})
	assert.Zero(t, w.Result.Tests.Failed)
}

func TestEverySystemOfTheCatalogIsImplemented(t *testing.T) {
	t.Parallel()
	var names []string
	for _, system := range facts.Systems() {
		names = append(names, system.Name)
	}
	assert.ElementsMatch(t, names, slices.Collect(maps.Keys(systems())))
}
