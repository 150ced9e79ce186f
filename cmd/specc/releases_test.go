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

// TestEarlierReleases opens a repository as each release left it.
// scripts/record-release adds an archive. Never change one that is there.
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
			// A later release may have more to warn of, on standard error.
			succeeds := func(args ...string) string {
				var stdout, stderr strings.Builder
				status := cli.Main(t.Context(), append(args, "-C", root), &stdout, &stderr)
				require.Zero(t, status, stdout.String()+stderr.String())
				return stdout.String()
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
			if history, err := os.ReadFile(filepath.Join(root, "history.json")); err == nil { // 0.1 had neither of these
				requireHistory(t, root, string(history), succeeds)
				requireKnownFindings(t, root, succeeds)
			}
		})
	}
}

func requireHistory(t *testing.T, root, want string, specc func(args ...string) string) {
	setUp := exec.Command("sh", "-ec", "git init -q; git init -q --bare .git/origin; git -C .git/origin fetch -q ../../history.bundle 'refs/*:refs/*'; git remote add origin .git/origin")
	setUp.Dir = root
	output, err := setUp.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Contains(t, want, `"after"`, "the history must have a step")
	assert.True(t, holds(decoded(t, specc("history", "--format", "json")), decoded(t, want)), "the history has changed")
}

// requireKnownFindings has the stored result give the stored entry again, which must then cover the bug in a new run.
func requireKnownFindings(t *testing.T, root string, specc func(args ...string) string) {
	file := filepath.Join(root, ".github/specc-known.yaml")
	known, err := os.ReadFile(file)
	require.NoError(t, err)
	require.NoError(t, os.Remove(file))
	entry, _, _ := strings.Cut(strings.TrimPrefix(specc("accept", "kept/test", "--no-build"), "accepted "), "\n")
	assert.Contains(t, entry, "hash_word")
	assert.Contains(t, string(known), entry)

	require.NoError(t, os.WriteFile(file, known, 0o666))
	output, err := exec.Command("specc", "run", "kept/test", "-C", root).CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "1 known finding")
}

// TestTheRunnerReadsEarlierPlans gives today's runner the plans of each release, and one from the future.
func TestTheRunnerReadsEarlierPlans(t *testing.T) {
	t.Parallel()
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
	for file, planJSON := range releasedPlans(t) {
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

func releasedPlans(t *testing.T) map[string][]byte {
	archives, err := filepath.Glob("testdata/releases/*.zip")
	require.NoError(t, err)
	plans := map[string][]byte{}
	for _, archive := range archives {
		files, err := zip.OpenReader(archive)
		require.NoError(t, err)
		inTree, _ := fs.Glob(files, ".specc/runner/cmd/*/plan.json")
		beside, _ := fs.Glob(files, ".specc/*.plan.json")
		require.NotEmpty(t, append(inTree, beside...), archive)
		for _, file := range append(inTree, beside...) {
			plans[archive+"/"+file], err = fs.ReadFile(files, file)
			require.NoError(t, err)
		}
		require.NoError(t, files.Close())
	}
	return plans
}

func decoded(t *testing.T, text string) (value any) {
	require.NoError(t, json.Unmarshal([]byte(text), &value))
	return value
}
