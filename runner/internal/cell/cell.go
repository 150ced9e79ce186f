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

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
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
	// Only narrows the test steps.
	Only workspace.Selection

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

const keepFolder = "keep"

// outputs is all of a checkout that a run may change.
func outputs(root string) owned.Folder { return owned.At(filepath.Join(root, ".specc", "out")) }

// Folder is where a cell of a checkout builds and leaves its results.
func Folder(root string, c *plan.Cell) owned.Folder { return outputs(root).Sub(c.Slug()) }

// Out is the cell's $SPECC_OUT.
func (r *Runner) Out() owned.Folder { return Folder(r.Root, r.Cell).Sub("results") }

// Reset forgets an earlier run, but for its build.
func (r *Runner) Reset() error {
	paths := r.paths()
	err := errors.Join(paths.Out.Discard(), paths.Scratch.Discard())
	// A build that has put a link in its folder's place must not lead the next one there.
	if info, absent := os.Lstat(paths.Tree.Path()); absent == nil && !info.IsDir() {
		err = errors.Join(err, paths.Tree.Discard())
	}
	return errors.Join(err, r.makeFolders(paths))
}

func (r *Runner) paths() workspace.Paths {
	tree := Folder(r.Root, r.Cell).Sub("build")
	paths := workspace.Paths{Root: r.Root, Tree: tree, Build: tree, Out: r.Out(), Scratch: r.Private.Sub("scratch"), Keep: r.Private.Sub(keepFolder)}
	// Git in the copy must find each file at the path that it tracks.
	if !r.CI && facts.SystemNamed(r.Cell.Project.System).InTree {
		paths.Build = tree.Sub(strings.TrimPrefix(r.Root, git.Top(r.Root)))
	}
	return paths
}

// workspace has a step's own variables, and nothing that the cell's contributors add.
func (r *Runner) workspace(paths workspace.Paths, env proc.Env, into *result.Cell) workspace.Workspace {
	env = env.With("SPECC_CELL", r.Cell.ID, "SPECC_BUILD", paths.Build.Path(), "SPECC_OUT", paths.Out.Path())
	settings := workspace.Resolve(r.Cell, r.Job.Values, env)
	settings.CI, settings.MayChangeMachine, settings.Parallel = r.CI, r.MayChangeMachine, r.Parallel
	settings.Only, settings.Again, settings.Secrets = r.Only, r.Again, r.withholds()
	settings.Scripted = isScripted(r.Job.Steps)
	return workspace.Workspace{Paths: paths, Settings: settings, Recorder: workspace.Recorder{Result: into, Log: r.Log, Progress: r.Progress}}
}

func (r *Runner) makeFolders(paths workspace.Paths) error {
	for _, folder := range []owned.Folder{paths.Build, paths.Out, paths.Scratch, paths.Keep} {
		if err := folder.Make(); err != nil {
			return err
		}
	}
	return MakeOutputs(r.Root)
}

// MakeOutputs makes the folder of all cells. It ignores itself, since .specc/.gitignore may not be generated or checked out.
func MakeOutputs(root string) error {
	if err := outputs(root).WriteNew(".gitignore", []byte("*\n"), 0o666); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
