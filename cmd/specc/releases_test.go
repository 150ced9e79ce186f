package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/base/plantext"
	"example.com/specc/internal/bundle"
	"example.com/specc/internal/cli"
	"example.com/specc/runner/plan"
)

// TestEarlierReleases opens a repository as each release left it. Add an
// archive for a new release, and never change one that is there.
func TestEarlierReleases(t *testing.T) {
	archives, err := filepath.Glob("testdata/releases/*.zip")
	require.NoError(t, err)
	require.NotEmpty(t, archives)
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			files, err := zip.OpenReader(archive)
			require.NoError(t, err)
			defer files.Close()
			root := t.TempDir()
			require.NoError(t, os.CopyFS(root, files))
			specc := func(args ...string) (status int, output string) {
				var out strings.Builder
				return cli.Main(t.Context(), append(args, "-C", root), &out, &out), out.String()
			}
			succeeds := func(args ...string) string {
				status, output := specc(args...)
				require.Zero(t, status, output)
				return output
			}

			cells, err := os.ReadFile(filepath.Join(root, "cells.json"))
			require.NoError(t, err)
			assert.True(t, holds(decoded(t, succeeds("plan", "--format", "json")), decoded(t, string(cells))), "the cells have changed")
			_, drift := specc("drift")
			assert.NotRegexp(t, `: (edited|pin)`, drift, "its files must be known for specc's own")
			for _, edited := range []string{".specc/runner/main.go", ".specc/runner.tar.gz"} {
				if original, err := os.ReadFile(filepath.Join(root, edited)); err == nil {
					require.NoError(t, os.WriteFile(filepath.Join(root, edited), []byte("mine"), 0o666))
					status, output := specc("generate", "--no-build")
					assert.Equal(t, 1, status)
					assert.Contains(t, output, edited)
					require.NoError(t, os.WriteFile(filepath.Join(root, edited), original, 0o666))
				}
			}
			succeeds("generate", "--no-build")
			succeeds("drift")
			assert.NoDirExists(t, filepath.Join(root, ".specc/runner"))
			workflow, err := os.ReadFile(filepath.Join(root, ".github/workflows/plain.yml"))
			require.NoError(t, err)
			assert.Contains(t, string(workflow), "octo/tool@"+strings.Repeat("a", 40), "the lock's pins must hold")
		})
	}
}

// TestTheRunnerReadsEarlierPlans gives today's runner each plan of release 0.1, and one from the future.
func TestTheRunnerReadsEarlierPlans(t *testing.T) {
	t.Parallel()
	files, err := zip.OpenReader("testdata/releases/0.1.0.zip")
	require.NoError(t, err)
	defer files.Close()
	program, err := bundle.Build(t.Context(), bundle.Source(bundle.Runner), bundle.Runner, runtime.GOOS, runtime.GOARCH)
	require.NoError(t, err)
	list := func(planJSON []byte) (string, error) {
		folder := t.TempDir()
		defer os.RemoveAll(folder)
		// A file that this process has open for writing is busy in a child that another test starts.
		write := exec.Command("sh", "-c", "cat > runner && chmod +x runner")
		write.Dir, write.Stdin = folder, bytes.NewReader(slices.Concat(program, plantext.Attachment(planJSON)))
		require.NoError(t, write.Run())
		output, err := exec.Command(filepath.Join(folder, "runner"), "plan", "-C", folder).CombinedOutput()
		return string(output), err
	}
	plans, err := fs.Glob(files, ".specc/runner/cmd/*/plan.json")
	require.NoError(t, err)
	require.NotEmpty(t, plans)
	for _, file := range plans {
		planJSON, err := fs.ReadFile(files, file)
		require.NoError(t, err)
		var old plan.Plan
		require.NoError(t, json.Unmarshal(planJSON, &old))
		output, err := list(planJSON)
		require.NoError(t, err, "%s: %s", file, output)
		for _, job := range old.Jobs {
			for _, cell := range job.Cells {
				if cell.NotOn == nil {
					assert.Contains(t, output, cell.ID)
				}
			}
		}
	}
	output, err := list([]byte(`{"format": 99, "jobs": "what no runner of today can read"}`))
	assert.Error(t, err)
	assert.Contains(t, output, "a newer specc")
}

func decoded(t *testing.T, text string) (value any) {
	require.NoError(t, json.Unmarshal([]byte(text), &value))
	return value
}
