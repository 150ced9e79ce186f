package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/proc"
)

// Copy is the place of a copied repository.
type Copy struct {
	// Store is Work's .git, or for a submodule a folder in its parent's store.
	Work, Store owned.Folder
	Env         proc.Env
	// Differs, if set, picks the tracked files that the copy lacks or has changed
	// on purpose. Git takes them for unchanged, and does not put them back.
	Differs func(name string) bool
}

// Install makes a folder of copied files a work tree in the snapshot's state,
// whatever git has done there before.
func (s *Snapshot) Install(ctx context.Context, c Copy) error {
	if err := errors.Join(clearStore(c.Store), c.Store.Sub("refs").Make(), c.Store.Sub("hooks").Make()); err != nil {
		return err
	}
	for name, file := range s.files {
		if err := errors.Join(c.Store.WriteFile(name, file.content), c.Store.SetDate(name, file.date)); err != nil {
			return err
		}
	}
	if c.Store != c.Work.Sub(".git") {
		if err := c.connect(); err != nil {
			return err
		}
	}
	copied := Repository{Dir: c.Work.Path(), Env: c.Env}
	if c.Differs != nil {
		if err := copied.skip(ctx, c.Differs); err != nil {
			return err
		}
	}
	// Plumbing such as diff-index would take a file that has a new date for a changed one.
	_, _ = copied.Run(ctx, "--git-dir=.git", "update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh") // it fails where the user's would
	return context.Cause(ctx)
}

// clearStore spares the stores of submodules, which the build itself may have cloned.
func clearStore(store owned.Folder) error {
	if info, err := os.Lstat(store.Path()); err != nil || !info.IsDir() {
		return store.Empty()
	}
	entries, err := os.ReadDir(store.Path())
	for _, entry := range entries {
		if entry.Name() != "modules" || !entry.IsDir() {
			err = errors.Join(err, store.RemoveAll(entry.Name()))
		}
	}
	return err
}

// connect has a submodule's folder and its store name each other.
func (c Copy) connect() error {
	store, storeErr := filepath.Rel(c.Work.Path(), c.Store.Path())
	work, workErr := filepath.Rel(c.Store.Path(), c.Work.Path())
	return errors.Join(storeErr, workErr,
		c.Work.RemoveAll(".git"),
		c.Work.WriteFile(".git", []byte("gitdir: "+filepath.ToSlash(store)+"\n")),
		c.Store.Append("config", []byte(setting("core.worktree", filepath.ToSlash(work)))))
}

func (r Repository) skip(ctx context.Context, wanted func(name string) bool) error {
	entries, err := r.List(ctx, "ls-files", "--stage")
	if err != nil {
		return err
	}
	var names strings.Builder
	for _, entry := range entries {
		// A file in conflict has other stages, and cannot be marked.
		if about, name, _ := strings.Cut(entry, "\t"); strings.HasSuffix(about, " 0") && wanted(name) {
			names.WriteString(name + "\x00")
		}
	}
	mark := r.command("--git-dir=.git", "update-index", "-z", "--skip-worktree", "--stdin")
	mark.Stdin = strings.NewReader(names.String())
	_, err = mark.Output(ctx)
	return err
}

// Seal stands in for a repository that git cannot read. Git then fails in the
// copy as it does in the original, and does not go on to the folders above.
func Seal(work owned.Folder) error {
	return errors.Join(work.RemoveAll(".git"), work.WriteFile(".git", []byte("gitdir: .git-could-not-be-copied\n")))
}
