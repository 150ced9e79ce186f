package lint_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/diag/diagtest"
	"example.com/specc/spec"
)

const specPath = spec.Dir + "/ci.yaml"

func render(files map[string][]byte) diag.List { return pipeline.Render(files).Diagnostics }

func TestDiagnostics(t *testing.T) { diagtest.Run(t, "testdata/*.*", render) }

func TestFindingsPointAtTheWord(t *testing.T) {
	var got []string
	for _, fault := range render(map[string][]byte{specPath: []byte(`on: push
jobs:
  a:
    runs-on: x
    name: "é ${{ secret.A }}"
    steps:
      - run: |
          true
          cd build && ctest ${{ secret.B }}
`)}) {
		got = append(got, fmt.Sprintf("%d:%d+%d", fault.Pos.Line, fault.Pos.Column, fault.Pos.Width))
	}
	assert.Equal(t, []string{"5:18+8", "9:23+5", "9:33+8"}, got)
}

// FuzzLint takes a spec through every stage, as `specc lint` does.
func FuzzLint(f *testing.F) {
	own, _ := filepath.Glob("testdata/*.yaml")
	loaders, _ := filepath.Glob("../../../spec/testdata/*/*.yaml")
	for _, seed := range append(own, loaders...) {
		data, err := os.ReadFile(seed)
		require.NoError(f, err)
		f.Add(data)
	}
	archive, err := txtar.ParseFile("testdata/projects/no-test.txtar")
	require.NoError(f, err)
	project := archive.Files
	f.Add(project[len(project)-1].Data)
	root := f.TempDir()
	require.NoError(f, os.WriteFile(filepath.Join(root, project[0].Name), project[0].Data, 0o644))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, fault := range pipeline.Lint(root, map[string][]byte{specPath: data}) {
			require.Equal(t, specPath, fault.Pos.File, fault.Message)
		}
	})
}

func TestManualListsEveryCode(t *testing.T) {
	page, err := os.ReadFile("../../../docs/lint.md")
	require.NoError(t, err)
	code := regexp.MustCompile(`(?:(?:Errorf|Warnf|failf|p\.stop)\(.*?, |diag\.(?:Error|Warning), |\.Code = )"([a-z-]+)"[,}\n]`)
	for _, folder := range []string{"compiler", "emit", "spec", "spec/internal/*", "internal/*", "internal/*/*"} {
		names, _ := filepath.Glob("../../../" + folder + "/*.go")
		for _, name := range names {
			source, err := os.ReadFile(name)
			require.NoError(t, err)
			for _, match := range code.FindAllSubmatch(source, -1) {
				listed := bytes.Contains(page, []byte("`"+string(match[1])+"`"))
				assert.True(t, listed || strings.HasSuffix(name, "_test.go"), "docs/lint.md lacks the code %s of %s", match[1], name)
			}
		}
	}
}

func TestTheCommentsAboveAScriptMoveNoFinding(t *testing.T) {
	faults := render(map[string][]byte{specPath: []byte(`on: push
jobs:
  a:
    project: make
    steps:
      - run: echo ${{ github.sha == }}
        retry: 2
`)})
	require.Len(t, faults, 1)
	assert.Equal(t, []int{6, 37}, []int{faults[0].Pos.Line, faults[0].Pos.Column})
}
