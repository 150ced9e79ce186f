package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/checkout/worktree"
	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/workspace"
)

// Try runs cells in a temporary copy of the checkout, since builds and tests may write among the sources.
func Try(ctx context.Context, r Request) (status int, err error) {
	r.Trial = true
	if _, err := r.picks(); err != nil {
		return exitUnable, err
	}
	temporary, err := owned.Temporary("specc-try-")
	if err != nil {
		return exitUnable, err
	}
	defer func() { err = errors.Join(err, temporary.Discard()) }()
	top := git.Top(r.Root)
	tree := temporary.Sub("copy", filepath.Base(top))
	w := workspace.Workspace{
		Paths:    workspace.Paths{Root: r.Root, Tree: tree, Build: tree.Sub(strings.TrimPrefix(r.Root, top)), Keep: temporary.Sub("keep")},
		Settings: workspace.Settings{Env: workspace.Freeze(git.Detached(r.Env)), Parallel: runtime.NumCPU()},
		Recorder: workspace.Recorder{Result: &result.Cell{}, Log: io.Discard},
	}
	if err = errors.Join(tree.Make(), w.Keep.Make()); err == nil {
		err = worktree.CopyOnce(ctx, w)
	}
	if ctx.Err() != nil {
		return exitInterrupted, nil
	} else if err != nil {
		return exitUnable, fmt.Errorf("copying the project to try it: %w; `specc init` and `specc run` work in place", err)
	}
	for _, note := range w.Result.Notes {
		fmt.Fprintln(r.Stderr, "specc:", note)
	}
	if r.Root, err = filepath.EvalSymlinks(w.Build.Path()); err != nil {
		return exitUnable, err
	}
	return Run(ctx, r)
}
