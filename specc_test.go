package specc_test

import (
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc"
	"example.com/specc/internal/cli"
	"example.com/specc/internal/testing/foldertest"
)

const (
	specPath    = ".github/specs/ci.yaml"
	lockPath    = ".specc/lock.yaml"
	managedSpec = "on: push\njobs:\n  test:\n    project: cmake\n    setup: [{uses: octo/tool@v1}]\n"
	plainSpec   = "on: push\njobs:\n  test:\n    runs-on: ubuntu-24.04\n    steps: [{run: ctest}]\n"
)

var lockText = "version: 1\nactions:\n" +
	"  octo/tool@v1: {ref: v1, commit: " + strings.Repeat("a", 40) + "}\n" +
	"  actions/checkout: {ref: v9, commit: " + strings.Repeat("b", 40) + "}\n"

type texts map[string]string

func (t texts) files() map[string][]byte {
	files := map[string][]byte{}
	for path, text := range t {
		files[path] = []byte(text)
	}
	return files
}

func filesIn(t *testing.T, root string) map[string][]byte {
	files, folder := map[string][]byte{}, os.DirFS(root)
	require.NoError(t, fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(path, ".specc/tmp/") {
			files[path], err = fs.ReadFile(folder, path)
		}
		return err
	}))
	return files
}

func assertSameFiles(t *testing.T, want, got map[string][]byte) {
	require.Equal(t, slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got)))
	for path := range want {
		assert.Equal(t, string(want[path]), string(got[path]), path)
	}
}

func TestGenerateAgreesWithTheCommandLine(t *testing.T) {
	for name, repository := range map[string]map[string][]byte{
		"an example":  filesIn(t, "examples/rust"),
		"a warning":   texts{specPath: plainSpec}.files(),
		"a lock":      texts{specPath: managedSpec, lockPath: lockText}.files(),
		"a config":    texts{specPath: managedSpec, ".github/specc.yml": "check: false\n"}.files(),
		"errors":      texts{specPath: managedSpec + "    pakages: [a]\n", ".github/specs/other.yml": plainSpec}.files(),
		"a breach":    texts{specPath: managedSpec, ".github/specs/policy.cue": "name!: string\n"}.files(),
		"a bad lock":  texts{specPath: managedSpec, lockPath: "version: 2\n"}.files(),
		"a huge spec": texts{specPath: managedSpec + strings.Repeat("\n", 2<<20)}.files(),
		"other files": texts{
			specPath: managedSpec, "ci.yaml": "{", "policy.cue": "{", ".github/workflows/own.yml": plainSpec, ".github/specs/README.md": "{",
			".github/specs/old/ci.yaml": "{", ".github/specs/ci.yaml.orig": "{", ".github/specs/.ci.yaml": "{", "vendor/a/" + specPath: "{",
		}.files(),
	} {
		t.Run(name, func(t *testing.T) {
			generated, diagnostics := specc.Generate(repository)

			root := foldertest.Of(t, repository)
			var linted bytes.Buffer
			cli.Main(t.Context(), []string{"-C", root, "lint", "--format", "json"}, &linted, io.Discard)
			said, err := json.Marshal(map[string]any{"diagnostics": append([]specc.Diagnostic{}, diagnostics...)})
			require.NoError(t, err)
			assert.JSONEq(t, linted.String(), string(said))

			status := cli.Main(t.Context(), []string{"-C", root, "generate", "--no-build"}, io.Discard, io.Discard)
			assert.Equal(t, status != 0, generated == nil)
			maps.Copy(repository, generated)
			assertSameFiles(t, filesIn(t, root), repository)

			again, _ := specc.Generate(repository)
			assertSameFiles(t, generated, again)
		})
	}
}

func TestGenerateHonoursTheLock(t *testing.T) {
	generated, diagnostics := specc.Generate(texts{specPath: managedSpec, lockPath: lockText}.files())
	require.Empty(t, diagnostics)
	workflow := string(generated[".github/workflows/ci.yaml"])
	assert.Regexp(t, `octo/tool@a{40} # v1`, workflow)
	assert.Regexp(t, `actions/checkout@b{40} # v9`, workflow)
	assert.Regexp(t, `actions/upload-artifact@[0-9a-f]{40} # v`, workflow)
}

func TestGenerateRefusesWhatWasMeantForAnInput(t *testing.T) {
	for path, remedy := range map[string]string{
		".github/specs/other.YAML": "rename it to other.yaml",
		".github/specc.YML":        "rename it to specc.yml",
		"./.github/specc.yaml":     "write it as .github/specc.yaml",
		"/.specc/lock.yaml":        "write it as .specc/lock.yaml",
		`.github\specs\other.yaml`: "write it as .github/specs/other.yaml",
	} {
		generated, diagnostics := specc.Generate(texts{specPath: managedSpec, path: ""}.files())
		assert.Nil(t, generated, path)
		require.Len(t, diagnostics, 1, path)
		assert.Regexp(t, "^"+regexp.QuoteMeta(path)+": error: .*"+remedy+`.*\[misnamed-file\]$`, diagnostics[0].String())
	}
}

func TestGenerateNeedsASpecOrWhatOneLeft(t *testing.T) {
	for _, files := range []map[string][]byte{nil, texts{"ci.yaml": managedSpec}.files()} {
		generated, diagnostics := specc.Generate(files)
		assert.Nil(t, generated)
		require.Len(t, diagnostics, 1)
		assert.Equal(t, "no-spec", diagnostics[0].Code)
	}
	left, _ := specc.Generate(texts{specPath: managedSpec}.files())
	generated, diagnostics := specc.Generate(left)
	assert.Empty(t, diagnostics)
	assert.Contains(t, generated, ".github/workflows/specc-check.yml")
	assert.NotContains(t, generated, ".github/workflows/ci.yaml")
}

func TestCallsOfGenerateShareNothing(t *testing.T) {
	first, _ := specc.Generate(texts{specPath: managedSpec}.files())
	given := texts{specPath: managedSpec, lockPath: string(first[lockPath])}
	files := given.files()
	var calls sync.WaitGroup
	for range 4 {
		calls.Go(func() {
			generated, _ := specc.Generate(files)
			assert.True(t, maps.EqualFunc(first, generated, bytes.Equal))
			for _, content := range generated {
				clear(content)
			}
		})
	}
	calls.Wait()
	assert.Equal(t, given.files(), files)
}

// The other module is the manual's. It takes this one's requirements, so it needs no network.
func TestAnotherModuleCanGenerate(t *testing.T) {
	here, err := os.Getwd()
	require.NoError(t, err)
	read := func(path string) string {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		return string(content)
	}
	program := regexp.MustCompile("(?s)```go\n(package main\n.*?)```").FindStringSubmatch(read("docs/api.md"))
	require.NotNil(t, program)
	run := exec.Command("go", "run", "-buildvcs=false", "-trimpath", ".")
	run.Env = append(os.Environ(), "GOPROXY=off", "GOWORK=off", "CGO_ENABLED=0")
	run.Dir = foldertest.Of(t, texts{
		"main.go": program[1],
		"go.sum":  read("go.sum"),
		"go.mod": strings.Replace(read("go.mod"), "module example.com/specc", "module example.org/other", 1) +
			"require example.com/specc v0.0.0\nreplace example.com/specc => " + strconv.Quote(filepath.ToSlash(here)) + "\n",
	}.files())
	output, err := run.CombinedOutput()
	require.NoError(t, err, string(output))
	assert.Regexp(t, `\A# Generated by specc from .github/specs/ci.yaml(?s).*actions/checkout@[0-9a-f]{40}`, string(output))
}
