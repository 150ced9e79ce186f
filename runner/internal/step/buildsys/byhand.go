package buildsys

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/checkout/worktree"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// EnsureBuilt builds the project, unless a step has.
func EnsureBuilt(ctx context.Context, w workspace.Workspace) error {
	if _, done, err := begin(w); err != nil || done.Built {
		return err
	}
	return Build(ctx, w, plan.Build{})
}

// TestFolder is where one types the system's command for its tests.
func TestFolder(w workspace.Workspace) string {
	p := open(w)
	if p.Name == "cmake" || p.Name == "meson" {
		return w.Build.Path()
	}
	return CellsFolder(w, p.source)
}

// CellsFolder moves a folder of the checkout into the cell's copy, if it has one.
func CellsFolder(w workspace.Workspace, folder string) string {
	relative, err := filepath.Rel(w.Root, folder)
	if err == nil && filepath.IsLocal(relative) && w.System().InTree && disk.Exists(w.Build.Path(relative)) {
		return w.Build.Path(relative)
	}
	return folder
}

// Launched returns the variables with which a script's programs start through
// the workspace's launcher, as in a test step, until restore is called.
func Launched(ctx context.Context, w workspace.Workspace) (env proc.Env, restore func() error, err error) {
	added, err := Environ(ctx, w)
	w = w.With(added)
	p := open(w)
	selfStarted := facts.AnySanitizer(w.Cell.Sanitize.Has, facts.Checker.Is) && p.Language != facts.Go
	if err != nil || len(w.Extras().Launcher) == 0 || selfStarted || runtime.GOOS == "windows" {
		return w.Env.Copy(), p.launcher().Restore, err
	}
	env, err = p.launcher().Intercept(w.Build.Path(), w.Env.Copy())
	return env, p.launcher().Restore, err
}

// Loan is a build folder in the user's hands. Until End finds that it is still
// configured and compiled as the spec says, the next run would build afresh.
type Loan struct {
	w workspace.Workspace
	// stamp is nil in a job that builds nothing.
	stamp, configured []byte
	compiles          []wrapper.Compile
	copied            worktree.Record
}

// Lend hands the build folder to the user.
func Lend(w workspace.Workspace) (l *Loan, err error) {
	l = &Loan{w: w, configured: configuration(w)}
	l.stamp, _ = os.ReadFile(w.Keep.Path(stampFile))
	if l.compiles, err = wrapper.Compiles(w); err != nil || json.Unmarshal(l.stamp, &l.copied) != nil {
		l.stamp = nil
		return l, err
	}
	// After a `make clean`, what was built is no longer there.
	return l, errors.Join(w.Build.Sub(askedFolder).Discard(), w.Keep.WriteFile(stampFile, nil))
}

// HasCopy reports whether the build has a copy of the sources.
func (l *Loan) HasCopy() bool { return l.stamp != nil && l.w.System().InTree }

// CopyEdits brings that up to date. The next run still compares the checkout with the last one's.
func (l *Loan) CopyEdits(ctx context.Context) error {
	copied, err := open(l.w).list(ctx).Copy(ctx, l.copied)
	if err == nil {
		l.copied = copied
	}
	return err
}

// End reports whether the next run must build afresh.
func (l *Loan) End() (spoilt bool, err error) {
	compiles, err := wrapper.Compiles(l.w)
	if err != nil || l.stamp == nil {
		return false, err
	}
	// The other systems notice flags themselves.
	if !bytes.Equal(l.configured, configuration(l.w)) || l.HasCopy() && compiledOtherwise(l.compiles, compiles) {
		return true, nil
	}
	return false, l.w.Keep.WriteFile(stampFile, l.stamp)
}

// configuration is the options that a build folder remembers.
func configuration(w workspace.Workspace) (all []byte) {
	for _, file := range words(w.Build.Path("CMakeCache.txt"), w.Build.Path("meson-private", "cmd_line.txt"), filepath.Join(open(w).dir, "config.status")) {
		content, _ := os.ReadFile(file) // a system has one of them at most
		all = append(all, content...)
	}
	return all
}

// compiledOtherwise reports whether a file was made again with other arguments.
func compiledOtherwise(before, after []wrapper.Compile) bool {
	made, last := map[string][]string{}, map[string][]string{}
	for _, compile := range before {
		made[compile.Output] = compile.Args
	}
	for _, compile := range after {
		last[compile.Output] = compile.Args
	}
	for output, args := range last {
		if earlier, known := made[output]; known && !slices.Equal(earlier, args) {
			return true
		}
	}
	return false
}
