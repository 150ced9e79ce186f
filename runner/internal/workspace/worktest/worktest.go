// Package worktest makes workspaces for tests. It is not copied to users.
package worktest

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// New returns a workspace over a fresh checkout that holds files. Its log is the test's.
func New(t testing.TB, cell plan.Cell, files map[string]string) workspace.Workspace {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	folder := func(name string) owned.Folder {
		made := owned.At(filepath.Join(root, ".specc", "out")).Sub("cell", name)
		if err := made.Make(); err != nil {
			t.Fatal(err)
		}
		return made
	}
	paths := workspace.Paths{
		Root: root, Build: folder("build"), Tree: folder("build"), Out: folder("results"), Scratch: folder("scratch"), Keep: folder("keep"),
	}
	env := machineEnv().With("SPECC_CELL", cell.ID, "SPECC_BUILD", paths.Build.Path(), "SPECC_OUT", paths.Out.Path())
	w := workspace.Workspace{
		Paths: paths, Settings: workspace.Resolve(&cell, nil, env),
		Recorder: workspace.Recorder{Result: &result.Cell{ID: cell.ID}, Log: t.Output(), Progress: func(string) {}},
	}
	w.Parallel = 2
	Write(t, root, files)
	return w
}

// machineEnv leaves out the flags and the wrapper of a cell that runs these tests.
func machineEnv() proc.Env {
	env := proc.Environ(os.Environ())
	env["GOFLAGS"] = "-buildvcs=false"
	delete(env, "GORACE")
	folders := slices.DeleteFunc(filepath.SplitList(env["PATH"]), func(folder string) bool {
		return disk.Exists(folder, "specc-wrapper.json")
	})
	return env.With("PATH", strings.Join(folders, string(os.PathListSeparator)))
}

// Write puts files under a folder. One that starts with #! is executable.
func Write(t testing.TB, folder string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path, mode := filepath.Join(folder, name), os.FileMode(0o644)
		if len(content) > 1 && content[:2] == "#!" {
			mode = 0o755
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), mode); err != nil {
			t.Fatal(err)
		}
	}
}

// Setenv sets variables, whose names and values alternate.
func Setenv(w *workspace.Workspace, namesAndValues ...string) {
	w.Env = workspace.Freeze(w.Env.With(namesAndValues...))
}

// Add merges what each contributor returns, as a cell does.
func Add(t testing.TB, w workspace.Workspace, contributors ...func(context.Context, workspace.Workspace) (workspace.Additions, error)) workspace.Workspace {
	t.Helper()
	for _, contribute := range contributors {
		added, err := contribute(t.Context(), w)
		if err != nil {
			t.Fatal(err)
		}
		w = w.With(added)
	}
	return w
}
