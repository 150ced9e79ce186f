package emit_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/internal/testing/workflowtest"
)

var updateWorkflows = flag.Bool("update", false, "rewrite testdata/*.workflow.yaml")

func emitted(t *testing.T, spec string) []byte {
	t.Helper()
	rendering := pipeline.Render(map[string][]byte{".github/specs/ci.yaml": []byte(spec)})
	for _, fault := range rendering.Diagnostics {
		t.Errorf("%d: %s", fault.Pos.Line, fault.Message)
	}
	require.False(t, t.Failed())
	text := rendering.Workflows[0].Text
	assert.Empty(t, workflowtest.Faults(t, text))
	return text
}

// Digests change with every change to the plan's form, which is not what these files show.
var digests = regexp.MustCompile(`(?m)(specc-stamp:) .*$`)

func TestWorkflows(t *testing.T) {
	specs, err := filepath.Glob("testdata/*.spec.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, specs)
	for _, path := range specs {
		t.Run(filepath.Base(path), func(t *testing.T) {
			spec, err := os.ReadFile(path)
			require.NoError(t, err)
			got, golden := digests.ReplaceAll(emitted(t, string(spec)), []byte("$1 ...")), strings.Replace(path, ".spec.", ".workflow.", 1)
			if *updateWorkflows {
				require.NoError(t, os.WriteFile(golden, got, 0o644))
			}
			want, err := os.ReadFile(golden)
			require.NoError(t, err)
			assert.Equal(t, string(want), string(got))
		})
	}
}

type parsedWorkflow struct {
	Permissions, Concurrency any
	Jobs                     map[string]map[string]any
}

func parsed(t *testing.T, text []byte) (w parsedWorkflow) {
	require.NoError(t, yaml.Unmarshal(text, &w))
	return w
}

func TestAPlainJobGetsNoDefaults(t *testing.T) {
	const plain = "on: pull_request\njobs:\n  docs: {runs-on: ubuntu-latest, env: {A: ON}, steps: [run: make docs]}\n"
	assert.Equal(t, parsed(t, []byte(plain)), parsed(t, emitted(t, plain)))

	mixed := parsed(t, emitted(t, plain+"  test: {project: make}\n"))
	assert.Equal(t, parsed(t, []byte(plain)).Jobs["docs"], mixed.Jobs["docs"])
	assert.Nil(t, mixed.Permissions)
	assert.Nil(t, mixed.Concurrency)
	assert.Equal(t, map[string]any{"contents": "read"}, mixed.Jobs["test"]["permissions"])
	assert.Equal(t, []any{"specc-runner", "docs", "test"}, mixed.Jobs["specc-report"]["needs"])
}

func TestAJobThatAlwaysRunsStillNeedsTheRunner(t *testing.T) {
	w := parsed(t, emitted(t, "on: push\njobs:\n  test: {project: make, if: always() || github.ref == 'x'}\n"))
	assert.Equal(t, "needs.specc-runner.result == 'success' && (always() || github.ref == 'x')", w.Jobs["test"]["if"])
}

func TestAJobThatChecksOutGetsNoSecondCheckout(t *testing.T) {
	count := func(with string) int {
		spec := "on: push\njobs:\n  test:\n    project: make\n    steps:\n      - {uses: actions/checkout@v6, with: " + with + "}\n      - build\n"
		return strings.Count(string(emitted(t, spec)), "uses: actions/checkout@")
	}
	const ofTheRunnerJob = 1
	assert.Equal(t, ofTheRunnerJob+1, count("{submodules: true}"))
	assert.Equal(t, ofTheRunnerJob+2, count("{repository: other/data, path: data}"))
}

func TestACheckIsNamedByItsCellUnlessItsNameReadsTheMatrix(t *testing.T) {
	for name, want := range map[string]string{"the matrix": "the matrix (${{ matrix.specc-cell }})", "n=${{ matrix.n }}": "n=${{ matrix.n }}"} {
		w := parsed(t, emitted(t, "on: push\njobs:\n  test: {project: make, matrix: {n: [1, 2]}, path: '${{ matrix.n }}', name: '"+name+"'}\n"))
		assert.Equal(t, want, w.Jobs["test"]["name"])
	}
}

func TestTheWorkflowsSettingsForGoDoNotReachTheRunnersBuild(t *testing.T) {
	w := parsed(t, emitted(t, "on: push\nenv: {GOEXPERIMENT: synctest, GOAMD64: v4, GO111MODULE: 'off'}\njobs: {test: {project: go}}\n"))
	assert.Subset(t, w.Jobs["specc-runner"]["env"], map[string]any{"GOEXPERIMENT": "", "GOAMD64": "", "GO111MODULE": ""})
}
