// Package workspace is a step's view of its cell: folders, variables, and
// where output goes.
//
// In CI every step is a process of its own, so whatever must outlive a step
// is kept in Scratch or in Result.
package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/specc/runner/base/owned"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/plan"
)

// Workspace is one checkout of the project, as one step of one cell sees it.
// All folders are absolute and exist.
type Workspace struct {
	Cell *plan.Cell
	// Result is the cell's result so far.
	Result *result.Cell

	// Root is the checkout. It is the user's, so its type has no way to write.
	Root string
	// Build is $SPECC_BUILD. A local run finds it as the last one left it. A build
	// system that builds among its sources has its copy of the checkout there.
	Build owned.Folder
	// Tree is Build, unless Root is a subfolder of git's work tree. Build is then that subfolder of Tree.
	Tree owned.Folder
	Out  owned.Folder // $SPECC_OUT, which is uploaded; empty when the cell starts
	// Scratch is private, and empty when the cell starts.
	Scratch owned.Folder
	// Keep is private, and lives as long as Build does.
	Keep owned.Folder

	// Env is the step's variables. It is the step's own copy, to change at will.
	Env proc.Env
	// Values is plan.Job.Values.
	Values map[string]string
	Extras Extras

	// Log takes the output of builds and tests, which GitHub is kept from
	// reading as commands.
	Log io.Writer
	// Progress shows a few words on what is happening now.
	Progress func(status string)

	// FirstStep says that no step of the spec comes before this one.
	FirstStep bool

	CI bool
	// MayChangeMachine is true in CI, and locally with --setup.
	MayChangeMachine bool
	// Parallel is how many processes a build or a test run should use.
	Parallel int
}

// Extras is what the cell's sanitizers, coverage and target add to the
// commands of its build system.
type Extras struct {
	// CompilerFlags and RustFlags are appended by the compiler wrapper.
	CompilerFlags []string
	RustFlags     []string
	// Ccache is the program that the wrapper runs compiles through, if any.
	Ccache    string
	CargoArgs []string // for cargo build and cargo test
	GoFlags   []string // for go build and go test
	// Launcher goes in front of each test program, and not of the test
	// driver: an emulator, or a checker such as valgrind.
	Launcher []string
	// Prefix goes in front of the test driver or script, as setarch does.
	Prefix []string
	// GoProfiles is a folder in which each go test leaves a coverage profile of its own.
	GoProfiles string
	// Miri makes cargo interpret the tests.
	Miri bool
}

// Note adds a line to the result, once. The format must be a literal.
func (w *Workspace) Note(format string, args ...any) { w.Result.Note(format, args...) }

// Command prepares a program to run in the checkout with the step's variables and log.
func (w *Workspace) Command(args ...string) proc.Command {
	return proc.Command{Args: args, Dir: w.Root, Env: w.Env, Stdout: w.Log, Stderr: w.Log}
}

// Run shows a command in the log and runs it.
func (w *Workspace) Run(ctx context.Context, command proc.Command) error {
	fmt.Fprintln(w.Log, "$", command)
	return command.Run(ctx)
}

// Abs resolves a path that starts at the repository root.
func (w *Workspace) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(w.Root, path)
}

// Linked holds the copies of what the checkout's links lead to, outside it.
func (w *Workspace) Linked() owned.Folder { return w.Keep.Sub("linked") }

// SourcePath turns a path that a tool printed into one relative to the
// repository root, with forward slashes. It fails for a file that is not the
// project's own: a system header, or something fetched or generated.
func (w *Workspace) SourcePath(path string) (relative string, ok bool) {
	path = w.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil && !disk.Within(w.Root, path) {
		path = resolved
	}
	base := w.Root
	if disk.Within(w.Build.Path(), path) {
		base = w.Build.Path()
	}
	relative, err := filepath.Rel(base, path)
	if err != nil || !filepath.IsLocal(relative) || disk.Within(".specc", relative) {
		return "", false
	}
	if info, err := os.Stat(filepath.Join(w.Root, relative)); err != nil || info.IsDir() {
		return "", false
	}
	return filepath.ToSlash(relative), true
}

// Save keeps a value in Scratch for the cell's later steps.
func (w *Workspace) Save(name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return w.Scratch.WriteFile(name+".json", data)
}

// Load reads what Save kept. It leaves value as it is when there is nothing.
func (w *Workspace) Load(name string, value any) (found bool, err error) {
	data, err := os.ReadFile(w.Scratch.Path(name + ".json"))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, json.Unmarshal(data, value)
}
