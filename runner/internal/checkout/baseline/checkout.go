package baseline

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
)

// Checkout replaces dir with what the workspace's root held at a commit,
// including the submodules that the user has checked out. It is a clone that
// borrows the user's objects: unlike a worktree, it leaves no trace there.
func Checkout(ctx context.Context, w workspace.Workspace, commit string, dir owned.Folder) error {
	err := dir.Discard()
	if err == nil {
		err = clone(ctx, repository{w, w.Root}, dir, commit)
	}
	if err != nil {
		return say.Errorf("checking out the baseline %.12s: %w", commit, err)
	}
	return nil
}

func clone(ctx context.Context, from repository, folder owned.Folder, commit string) error {
	to := repository{from.w, folder.Path()}
	store, err := from.git(ctx, "rev-parse", "--git-common-dir")
	if err != nil {
		return err
	}
	if !filepath.IsAbs(store) {
		store = filepath.Join(from.dir, store)
	}
	if _, err := from.git(ctx, "clone", "--quiet", "--shared", "--no-checkout", "--template=", "--config=remote.origin.pushurl="+git.NoPush, store, to.dir); err != nil {
		return err
	}
	// git ignores --shared when the source is shallow, and copies only its branches.
	if err := folder.WriteFile(".git/objects/info/alternates", []byte(filepath.Join(store, "objects")+"\n")); err != nil {
		return err
	}
	if _, err := to.git(ctx, "update-ref", "--no-deref", "HEAD", commit); err != nil {
		return err
	}
	// The project may be a folder of a larger repository.
	tree := commit + ":" + from.ask(ctx, "rev-parse", "--show-prefix")
	if _, err := to.git(ctx, "read-tree", "--reset", "-u", tree); err != nil {
		return err
	}
	return cloneSubmodules(ctx, from, folder)
}

func cloneSubmodules(ctx context.Context, from repository, folder owned.Folder) error {
	submodules, err := git.Repository{Dir: folder.Path(), Env: from.w.Env.Copy()}.Submodules(ctx)
	if err != nil {
		return err
	}
	for _, submodule := range submodules {
		source := repository{from.w, filepath.Join(from.dir, submodule.Path)}
		if _, err := os.Stat(filepath.Join(source.dir, ".git")); err != nil {
			continue
		}
		if err := clone(ctx, source, folder.Sub(submodule.Path), submodule.Commit); err != nil {
			return say.Errorf("submodule %s: %w", submodule.Path, err)
		}
	}
	return nil
}

// Describe names the commit that is checked out in dir, for people.
func Describe(ctx context.Context, w workspace.Workspace, dir string) say.Own {
	if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil {
		return "a download without its history"
	}
	return say.Own(fmt.Sprintf("commit %.10s", repository{w, dir}.commit(ctx, "HEAD")))
}
