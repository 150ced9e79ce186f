// Package cell carries out the steps of one cell, in CI and locally alike.
//
// Its caller plays GitHub's part: it evaluates conditions and expressions, and
// hands each step its variables, folder and script. In CI every step is a new
// process, so a Runner keeps nothing in memory from one step to the next.
package cell

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/step/buildsys"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// Runner runs one cell.
type Runner struct {
	Job  *plan.Job
	Cell *plan.Cell
	// Root is the repository's checkout.
	Root string
	// Private holds what the runner remembers. In CI it is outside the
	// workspace, which a checkout step may wipe.
	Private owned.Folder
	// Again is the command that reproduces the cell.
	Again string

	CI               bool
	MayChangeMachine bool
	InContainer      bool
	Parallel         int

	Log      io.Writer
	Progress func(status string)
}

// Invocation is a step as GitHub has evaluated it.
type Invocation struct {
	Index int
	Env   proc.Env
	// Dir and Script are empty for a step without a `run`.
	Dir, Script string
}

// outputs is all of a checkout that a run may change.
func outputs(root string) owned.Folder { return owned.At(filepath.Join(root, ".specc", "out")) }

// Folder is where a cell of a checkout builds and leaves its results.
func Folder(root string, c *plan.Cell) owned.Folder { return outputs(root).Sub(c.Slug()) }

// Out is the cell's $SPECC_OUT.
func (r *Runner) Out() owned.Folder { return Folder(r.Root, r.Cell).Sub("results") }

// Reset forgets an earlier run, but for its build.
func (r *Runner) Reset() error {
	w := r.workspace(nil, nil)
	err := errors.Join(w.Out.Discard(), w.Scratch.Discard())
	// A build that has put a link in its folder's place must not lead the next one there.
	if info, absent := os.Lstat(w.Tree.Path()); absent == nil && !info.IsDir() {
		err = errors.Join(err, w.Tree.Discard())
	}
	return errors.Join(err, r.makeFolders(w))
}

func (r *Runner) scratch() owned.Folder { return r.Private.Sub("scratch") }

func (r *Runner) workspace(env proc.Env, into *result.Cell) *workspace.Workspace {
	w := &workspace.Workspace{
		Cell: r.Cell, Result: into, Values: r.Job.Values,
		Root: r.Root, Tree: Folder(r.Root, r.Cell).Sub("build"), Out: r.Out(),
		Scratch: r.scratch(), Keep: r.Private.Sub("keep"),
		Log: r.Log, Progress: r.Progress, CI: r.CI, MayChangeMachine: r.MayChangeMachine, Parallel: r.Parallel,
	}
	// Git in the copy must find each file at the path that it tracks.
	if w.Build = w.Tree; !r.CI && buildsys.InTree(r.Cell) {
		w.Build = w.Tree.Sub(strings.TrimPrefix(r.Root, git.Top(r.Root)))
	}
	w.Env = env.With("SPECC_CELL", r.Cell.ID, "SPECC_BUILD", w.Build.Path(), "SPECC_OUT", w.Out.Path())
	return w
}

func (r *Runner) makeFolders(w *workspace.Workspace) error {
	for _, folder := range []owned.Folder{w.Build, w.Out, w.Scratch, w.Keep} {
		if err := folder.Make(); err != nil {
			return err
		}
	}
	// The folder ignores itself, since .specc/.gitignore may not be generated or checked out.
	if err := outputs(r.Root).WriteNew(".gitignore", []byte("*\n"), 0o666); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
