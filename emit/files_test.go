package emit_test

import (
	"bytes"
	"debug/elf"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/emit"
	"example.com/specc/internal/base/archive"
	"example.com/specc/internal/bundle"
	"example.com/specc/internal/model/untracked"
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

func TestWhatEachFormCommits(t *testing.T) {
	t.Parallel()
	const always = ".specc/.gitattributes .specc/.gitignore .specc/lock.yaml .specc/manifest"
	for _, test := range []struct{ spec, config, more string }{
		{managedSpec, "", " .specc/runner.tar.gz"},
		{managedSpec, "runner: packed", " .specc/runner.tar.gz"},
		{managedSpec, "runner: {path: third-party/specc}", ""},
		{plainSpec, "", " .specc/runner.tar.gz"},
		{plainSpec, "check: false", ""},
		{plainSpec, "check: {install: make x}", ""},
	} {
		committed := slices.DeleteFunc(filesOf(t, test.spec, test.config).Paths(), func(file string) bool { return stamp.IsWorkflow(file) || untracked.Is(file) })
		assert.Equal(t, always+test.more, strings.Join(committed, " "), test.config)
	}
}

func TestTheArchiveIsTheTreeOfSource(t *testing.T) {
	t.Parallel()
	for spec, hasRunner := range map[string]bool{managedSpec: true, plainSpec: false} {
		packed, err := archive.Read(filesOf(t, spec, "")[archive.Path])
		require.NoError(t, err)
		assert.Contains(t, string(packed["LICENSE"]), "MIT License")
		assert.Equal(t, hasRunner, packed["cmd/specc-runner/main.go"] != nil)
		unpacked := map[string][]byte{}
		for file, content := range filesOf(t, spec, "runner: source") {
			if name, inside := strings.CutPrefix(file, stamp.RunnerDir+"/"); inside && path.Ext(name) != ".license" {
				unpacked[name] = content
			}
		}
		assert.True(t, maps.EqualFunc(packed, bundle.WithoutComments(unpacked), bytes.Equal))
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

func TestBinaryBuildsFromGeneratedFiles(t *testing.T) {
	t.Parallel()
	for _, config := range []string{"", "runner: source"} {
		_, err := emit.Binary(t.Context(), filesOf(t, plainSpec, config), "specc-check", runtime.GOOS, runtime.GOARCH)
		assert.NoError(t, err)
	}
	binary, err := emit.Binary(t.Context(), filesOf(t, managedSpec, ""), "ci", runtime.GOOS, runtime.GOARCH)
	require.NoError(t, err)
	assert.True(t, bytes.Contains(binary, []byte(`"id": "ci/test"`)))
	_, err = emit.Binary(t.Context(), filesOf(t, managedSpec, ""), "other", runtime.GOOS, runtime.GOARCH)
	assert.ErrorContains(t, err, "lack its plan")
}

func TestTheModuleIsWholeAndNeedsNothingElse(t *testing.T) {
	t.Parallel()
	files, packages := filesOf(t, managedSpec, "runner: source"), map[string]bool{}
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
		"check: {branches: trunk}":        "branches:\n      - trunk\n",
		"check: true":                     "./cmd/specc-check",
		`check: {install: "a: b\nc # d"}`: "run: |-\n          a: b\n          c # d\n",
	} {
		text := filesOf(t, plainSpec, config)[stamp.CheckWorkflow]
		assert.Contains(t, string(text), want)
		assert.Empty(t, workflowtest.Faults(t, text), config)
	}
}

func TestAJobNamesADamagedArchive(t *testing.T) {
	t.Parallel()
	files, folder := filesOf(t, plainSpec, ""), t.TempDir()
	require.NoError(t, os.CopyFS(folder, fstest.MapFS{archive.Path: {Data: files[archive.Path][:5000]}}))
	steps := parsed(t, files[stamp.CheckWorkflow]).Jobs["specc-check"]["steps"].([]any)
	script := exec.Command("sh", "-ec", steps[len(steps)-1].(map[string]any)["run"].(string))
	script.Dir, script.Env = folder, append(script.Environ(), "RUNNER_TEMP="+t.TempDir())
	output, err := script.Output()
	assert.Error(t, err)
	assert.Contains(t, string(output), "::error::"+archive.Path+" cannot be unpacked")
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
