package spec

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/diag/diagtest"
	"example.com/specc/internal/syntax/tree"
)

const specPath = Dir + "/ci.yaml"

func TestDiagnostics(t *testing.T) {
	diagtest.Run(t, "testdata/*/*", func(files map[string][]byte) diag.List {
		_, faults := Load(files)
		return faults
	})
}

func load(t *testing.T, config, text string) *Spec {
	t.Helper()
	set, faults := Load(map[string][]byte{ConfigPath: []byte(config), specPath: []byte(text)})
	require.Empty(t, faults)
	require.Len(t, set.Specs, 1)
	return set.Specs[0]
}

func assertSame(t *testing.T, want string, got *tree.Node) {
	t.Helper()
	assert.YAMLEq(t, want, string(tree.Marshal(got)))
}

func TestTemplatesMerge(t *testing.T) {
	s := load(t, "templates: {shared: {project: cmake, packages: [a], env: {A: shared, B: shared}}}", `
on: push
templates:
  debug: {extends: shared, project: {type: Debug}, env: {B: debug, C: debug}}
  late: {env: {C: late, D: late}}
jobs:
  test: {extends: [debug, late], packages: [b], env: {D: job}}
  short: {extends: shared}
`)
	assertSame(t, "{project: {system: cmake, type: Debug}, packages: [b], env: {A: shared, B: debug, C: late, D: job}}", s.Jobs[0].Node)
	assertSame(t, "{project: cmake, packages: [a], env: {A: shared, B: shared}}", s.Jobs[1].Node)
	assert.Same(t, s.Jobs[0].Node, s.Root.Get("jobs", "test"))
	assert.Equal(t, ConfigPath, s.Jobs[0].Node.Get("env", "A").Pos.File)
	assert.Nil(t, s.Root.Get("templates"))
}

func TestWhichJobsAreManaged(t *testing.T) {
	s := load(t, "", `
on: push
templates: {machine: {runs-on: x}}
jobs:
  plain: {extends: machine, steps: [{run: make}]}
  call: {uses: a/b/c.yml@v1}
  by-key: {checkout: false}
  by-step: {steps: [build, {test: , name: T}]}
`)
	var managed []bool
	for _, job := range s.Jobs {
		managed = append(managed, job.Managed)
	}
	assert.Equal(t, []bool{false, false, true, true}, managed)
	assertSame(t, "[{build: {}}, {test: {}, name: T}]", s.Jobs[3].Node.Get("steps"))
}

func TestASpecsDefinitionShadowsTheConfigurations(t *testing.T) {
	s := load(t, "toolchains: {a: {cc: shared, cxx: shared}, b: {cc: shared}}", "{on: push, toolchains: {a: {cc: own}}, jobs: {test: {project: make}}}")
	assertSame(t, "{a: {cc: own}, b: {cc: shared}}", s.Root.Get("toolchains"))
}

func TestWhatIsRefusedIsTakenOut(t *testing.T) {
	set, faults := Load(map[string][]byte{specPath: []byte("{on: push, jobs: {bad: {project: make, shards: x, needs: [good, gone]}, good: {project: make}}}")})
	require.Len(t, faults, 2)
	jobs := set.Specs[0].Jobs
	assertSame(t, "{project: make, needs: [good]}", jobs[0].Node)
	assert.Equal(t, []bool{true, false}, []bool{jobs[0].Broken, jobs[1].Broken})
}

func TestCheckJobSeesTheMatrixsValues(t *testing.T) {
	job, _ := tree.Parse(specPath, []byte(`
project: {system: "${{ matrix.a || inputs.b }}"}
coverage: lots
env: {V: 1.10}
future: 1
steps: [{test: {format: xml}}, {run: a, retry: "${{ inputs.n }}"}]
`))
	var got []string
	for _, fault := range CheckJob(job) {
		got = append(got, fmt.Sprint(fault.Pos.Line, " ", fault.Code))
	}
	assert.Equal(t, []string{"2 expression-not-allowed", "3 bad-value", "6 bad-value"}, got)
}

func TestTemplatesCannotMultiplyPastTheLimit(t *testing.T) {
	var text strings.Builder
	text.WriteString("on: push\ntemplates:\n  big: {project: make, packages: [" + strings.Repeat("a,", 5000) + "]}\njobs:\n")
	for i := range 100 {
		fmt.Fprintf(&text, "  j%d: {extends: big}\n", i)
	}
	set, faults := Load(map[string][]byte{specPath: []byte(text.String())})
	require.Len(t, faults, 1)
	assert.Contains(t, faults[0].Message, "200,000 nodes")
	assert.Empty(t, set.Specs)
}

func FuzzLoad(f *testing.F) {
	seeds, _ := filepath.Glob("testdata/*/*.yaml")
	for _, seed := range seeds {
		data, err := os.ReadFile(seed)
		require.NoError(f, err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		set, faults := Load(map[string][]byte{specPath: data})
		require.True(t, len(set.Specs) == 1 || faults.HasErrors(), "the spec vanished without an error")
		for _, fault := range faults {
			require.Equal(t, specPath, fault.Pos.File, fault.Message)
			require.Positive(t, fault.Pos.Line, fault.Message)
		}
	})
}

func TestAWorkflowThatMustBeTooLargeIsRefusedBeforeCompiling(t *testing.T) {
	var text strings.Builder
	text.WriteString("on: push\njobs:\n")
	for i := range 1000 {
		fmt.Fprintf(&text, "  j%d: {project: make}\n", i)
	}
	set, faults := Load(map[string][]byte{specPath: []byte(text.String())})
	require.Len(t, faults, 1)
	assert.Contains(t, faults[0].Message, "limit of 500 KB")
	assert.Empty(t, set.Specs)
}
