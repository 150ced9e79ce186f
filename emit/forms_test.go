package emit_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/base/plantext"
	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/internal/testing/workflowtest"
	"example.com/specc/runner/plan"
	"example.com/specc/runner/stamp"
)

var runnerCommit, toolCommit = strings.Repeat("a", 40), strings.Repeat("b", 40)

func published(spec, pins string) *pipeline.Rendering {
	return pipeline.Render(stamp.Files{
		".github/specs/ci.yaml": []byte(spec), stamp.ConfigPath: []byte("runner: {from: octo/runner}"),
		stamp.LockPath: []byte("version: 1\nactions:\n" + pins),
	})
}

func runnerPin(release string) string {
	return "  octo/runner: {ref: runner-v" + release + ", commit: " + runnerCommit + "}\n"
}

func TestAPublishedRunnerHasAFirstJobOnlyWhereOneIsNeeded(t *testing.T) {
	t.Parallel()
	const job = "jobs: {test: {project: make}}\n"
	pairwise := func(values int) string {
		axis := "["
		for i := range values {
			axis += fmt.Sprintf("a-rather-long-value-%d,", i)
		}
		return fmt.Sprintf("on: [push, pull_request]\njobs:\n  test:\n    project: {system: make, args: '${{ matrix.a }} ${{ matrix.b }} ${{ matrix.c }}'}\n"+
			"    combine: {pull_request: pairwise}\n    matrix: {a: %[1]s], b: %[1]s], c: %[1]s]}\n", axis)
	}
	for spec, want := range map[string]bool{
		"on: push\n" + job: false,
		"on: pull_request\njobs: {test: {project: make, runs-on: self-hosted}}": false,
		pairwise(2):                 false,
		pairwise(6):                 true, // its cells do not fit in one expression
		"on: workflow_call\n" + job: true,
		"on: {merge_group: , pull_request: {paths: [src/**]}}\nreport: {required: true}\n" + job: true,
	} {
		rendering := published(spec, runnerPin("99.0.0"))
		require.Empty(t, rendering.Diagnostics, spec)
		text := rendering.Workflows[0].Text
		assert.Empty(t, workflowtest.Faults(t, text))
		jobs := parsed(t, text).Jobs
		assert.Equal(t, want, jobs["specc-runner"] != nil, spec)
		assert.Equal(t, len(jobs), strings.Count(string(text), "uses: octo/runner@"+runnerCommit+" # runner-v99.0.0\n"))
		assert.NotRegexp(t, `setup-go|go build|\.tar\.gz`, string(text))
	}
}

func TestTheEventsChoiceOfCellsDoublesNoQuote(t *testing.T) {
	t.Parallel()
	rendering := published("on: pull_request\njobs: {test: {project: make, runs-on: self-hosted, path: '${{ matrix.a }}', matrix: {a: [it's, that's]}}}", runnerPin("99.0.0"))
	require.Empty(t, rendering.Diagnostics)
	assert.Regexp(t, `fromJSON\((?s:.*)'\[\{"a":"it\\u0027s".*"that\\u0027s"`, string(rendering.Workflows[0].Text))
}

func TestAPublishedRunnerNeedsItsPin(t *testing.T) {
	t.Parallel()
	for pins, want := range map[string]string{"": "unpinned-runner", runnerPin("0.0.1"): "older-runner"} {
		faults := published(managedSpec, pins).Diagnostics
		require.Len(t, faults, 1)
		assert.Equal(t, want+" "+stamp.ConfigPath, faults[0].Code+" "+faults[0].Pos.File)
	}
}

func TestOnlyTheCheckUsesAPublishedSpecc(t *testing.T) {
	t.Parallel()
	files := published(managedSpec, runnerPin("99.0.0")).Files()
	assert.Contains(t, string(files[stamp.CheckWorkflow]), "run: specc-step check")

	files = published(managedSpec, runnerPin("99.0.0")+"  octo/runner:specc: {ref: specc-v99.0.0, commit: "+toolCommit+"}\n").Files()
	assert.Regexp(t, `(?s)uses: octo/runner@`+toolCommit+` # specc-v99.0.0\n.*specc lint.*specc drift`, string(files[stamp.CheckWorkflow]))
	assert.NotContains(t, string(files[".github/workflows/ci.yaml"]), toolCommit)
	assert.Empty(t, workflowtest.Faults(t, files[stamp.CheckWorkflow]))
}

func TestTheLargestMatrixTravelsWithItsWorkflow(t *testing.T) {
	t.Parallel()
	values := strings.Split("abcdefghijklmnop", "")
	spec := fmt.Sprintf("on: push\njobs:\n  test:\n    project: cmake\n    matrix: {x: [%[1]s], y: [%[1]s]}\n    steps:\n      - build\n", strings.Join(values, ", "))
	for i := range 9 {
		spec += fmt.Sprintf("      - test: {filter: '%s${{ matrix.x }}-${{ matrix.y }}-%d'}\n", strings.Repeat("long_name_", 20), i)
	}
	text := emitted(t, spec)
	assert.Less(t, len(text), 100<<10)

	root, _ := tree.Parse("", text)
	var carried plan.Plan
	for _, step := range root.Get("jobs", "test", "steps").Items {
		for _, variable := range step.Get("env").Entries() {
			assert.Less(t, len(variable.Value.Text), 32_767)
		}
		if step.Get("id").Str() == "specc-plan" {
			planJSON, err := plantext.Decode([]byte(step.Get("run").Text))
			require.NoError(t, err)
			require.NoError(t, json.Unmarshal(planJSON, &carried))
		}
	}
	require.Len(t, carried.Jobs[0].Cells, 256)
	last := carried.Jobs[0].Cells[255].Actions
	assert.True(t, strings.HasSuffix(string(last[slices.Max(slices.Collect(maps.Keys(last)))].Test.Filter), "_p-p-8"))
}

// Release 0.1 wrote 140 such jobs within GitHub's limit.
func TestAWorkflowWithNoRoomForItsPlanCommitsIt(t *testing.T) {
	t.Parallel()
	spec := "on: [push, pull_request]\njobs:\n"
	for i := range 140 {
		spec += fmt.Sprintf("  j%d: {project: cmake, matrix: {toolchain: [gcc, clang], sanitizer: [asan, tsan]}}\n", i)
	}
	spec += "  speed: {steps: [bench: {run: ./bench, samples: 5}]}\n"
	files := filesOf(t, spec, "")
	assert.Contains(t, string(files[".github/workflows/ci.yaml"]), `"file":".specc/ci.committed.json"`)
	assert.Contains(t, string(files[".github/workflows/ci.yaml"]), "run: ./bench\n")
	assert.Contains(t, string(files[".specc/ci.committed.json"]), "ci/j139/clang/tsan")
	assert.NotContains(t, string(files[".specc/ci.committed.json"]), "preface")
}
