package emit_test

import (
	"bytes"
	"debug/elf"
	"go/format"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/emit"
	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/internal/testing/workflowtest"
	"example.com/specc/runner/stamp"
)

const (
	plainSpec   = "on: push\njobs: {test: {runs-on: ubuntu-24.04, steps: [{uses: octo/tool@v1}]}}\n"
	managedSpec = "on: push\njobs: {test: {project: cmake}}\n"
)

func filesOf(t *testing.T, spec, config string) stamp.Files {
	rendering := pipeline.Render(stamp.Files{".github/specs/ci.yaml": []byte(spec), stamp.ConfigPath: []byte(config)})
	require.Empty(t, rendering.Diagnostics)
	return rendering.Files()
}

func TestPlainSpecsGetOnlyWhatTheirCheckNeeds(t *testing.T) {
	t.Parallel()
	for config, want := range map[string][]string{
		"": {
			".specc/runner", ".specc/runner/base/annotation", ".specc/runner/base/configfile", ".specc/runner/base/driftkind",
			".specc/runner/base/misnamed", ".specc/runner/cmd/specc-check", ".specc/runner/stamp",
		},
		"check: false":             nil,
		"check: {install: make x}": nil,
	} {
		folders := stamp.Files{}
		for file := range filesOf(t, plainSpec, config) {
			if strings.HasPrefix(file, stamp.RunnerDir) {
				folders[path.Dir(file)] = nil
			}
		}
		assert.Equal(t, want, folders.Paths(), config)
	}
}

func TestNilPinsAreTheBuiltInOnes(t *testing.T) {
	t.Parallel()
	inputs := stamp.Files{".github/specs/ci.yaml": []byte(managedSpec)}
	compiled, faults := pipeline.Compile(inputs)
	require.Empty(t, faults)
	want := pipeline.Render(inputs).Files()
	for _, workflow := range []*emit.Workflow{emit.SpecWorkflow(compiled[0], inputs, nil), emit.CheckWorkflow(nil, inputs, nil)} {
		assert.Regexp(t, `uses: actions/checkout@[0-9a-f]{40} # v`, string(workflow.Text))
		assert.Equal(t, string(want[workflow.Path]), string(workflow.Text))
	}
}

func TestTheCheckOfPlainSpecsBuilds(t *testing.T) {
	t.Parallel()
	_, err := emit.Binary(t.Context(), filesOf(t, plainSpec, ""), "specc-check", runtime.GOOS, runtime.GOARCH)
	assert.NoError(t, err)
}

func TestTheModuleIsWholeAndNeedsNothingElse(t *testing.T) {
	t.Parallel()
	files, packages := filesOf(t, managedSpec, ""), map[string]bool{}
	for file := range files {
		packages[strings.Replace(path.Dir(file), stamp.Dir, "example.com/specc", 1)] = true
	}
	for file, content := range files {
		if path.Ext(file) != ".go" {
			continue
		}
		formatted, err := format.Source(content)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(content, formatted), "a repository's own gofmt would change %s", file)
		parsed, err := parser.ParseFile(token.NewFileSet(), file, content, parser.ImportsOnly)
		require.NoError(t, err)
		for _, spec := range parsed.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			assert.True(t, packages[imported] || !strings.Contains(imported, ".") && imported != "testing", "%s imports %s", file, imported)
		}
	}
}

func TestBothFormsOfTheCheckAreValidWorkflows(t *testing.T) {
	t.Parallel()
	for config, want := range map[string]string{
		"runs-on: [self-hosted, linux]":   "runs-on: [self-hosted, linux]",
		"check: true":                     "./cmd/specc-check",
		`check: {install: "a: b\nc # d"}`: "run: |-\n          a: b\n          c # d\n",
	} {
		text := filesOf(t, plainSpec, config)[stamp.CheckWorkflow]
		assert.Contains(t, string(text), want)
		assert.Empty(t, workflowtest.Faults(t, text), config)
	}
}

func TestRefsAreWrittenWhereBotsAndStampsFindThem(t *testing.T) {
	t.Parallel()
	assert.Equal(t, []stamp.Use{{Action: "octo/tool", Ref: "v1"}}, stamp.Uses(string(filesOf(t, plainSpec, "")[".github/workflows/ci.yaml"])))
}

func TestARunnerIsStaticWhateverTheEnvironment(t *testing.T) {
	t.Setenv("GOFLAGS", "-race")
	t.Setenv("GOOS", "plan9")
	t.Setenv("GOWORK", filepath.Join(t.TempDir(), "go.work"))
	t.Setenv("GOPROXY", "off")
	output := filepath.Join(t.TempDir(), "runner")
	require.NoError(t, emit.BuildRunner(t.Context(), []byte("{}"), "linux", "amd64", output))
	binary, err := elf.Open(output)
	require.NoError(t, err)
	defer binary.Close()
	assert.Nil(t, binary.Section(".interp"))
}
