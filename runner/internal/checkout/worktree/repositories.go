package worktree

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"

	"example.com/specc/internal/base/owned"
	"example.com/specc/internal/base/parallel"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/files/git"
)

// A repository is one work tree among the copied files.
type repository struct {
	top      string
	snapshot *git.Snapshot
	err      error
}

// copyRepositories gives each work tree its .git, and returns their digests.
func (l *Listing) copyRepositories(ctx context.Context, last map[string]string, starting bool) (map[string]string, error) {
	var all []*repository
	for _, top := range slices.Insert(l.repositories(l.top()), 0, l.top()) {
		if git.IsTop(top) {
			all = append(all, &repository{top: top})
		}
	}
	l.sideBySide(all, func(r *repository) { r.snapshot, r.err = git.Repository{Dir: r.top, Env: l.w.Env.Copy()}.Snapshot(ctx) })

	digests := map[string]string{}
	var due []*repository
	var problems []error
	for _, r := range all {
		name := l.name(r.top)
		if r.err != nil {
			if !errors.Is(r.err, exec.ErrNotFound) && ctx.Err() == nil {
				l.w.Note("git does not work in the copy of %s, since it cannot read the original: %v", name, r.err)
			}
			digests[name], problems = "sealed", append(problems, git.Seal(l.copyOf(r.top)))
		} else if digests[name] = r.snapshot.Digest(); starting || digests[name] != last[name] {
			due = append(due, r)
		}
	}
	for name := range last {
		if digests[name] == "" {
			_ = l.copyOf(l.w.Abs(name)).RemoveAll(".git") // a file or a link may have taken the folder's place
		}
	}
	// A submodule's store lies in its parent's, which must be in order first.
	for len(due) > 0 {
		var ready, waiting []*repository
		for _, r := range due {
			if slices.Contains(due, parentOf(r, all)) {
				waiting = append(waiting, r)
			} else {
				ready = append(ready, r)
			}
		}
		l.sideBySide(ready, func(r *repository) {
			r.err = r.snapshot.Install(ctx, git.Copy{Work: l.copyOf(r.top), Store: l.storeOf(r, all), Env: l.w.Env.Copy(), Differs: l.differs(r.top)})
		})
		for _, r := range ready {
			problems = append(problems, r.err)
		}
		due = waiting
	}
	return digests, errors.Join(problems...)
}

func (l *Listing) sideBySide(all []*repository, work func(*repository)) {
	parallel.Each(all, l.w.Parallel, func(_ int, r *repository) { work(r) })
}

// parentOf finds the repository that keeps a submodule's store, if any does.
func parentOf(r *repository, all []*repository) *repository {
	for _, other := range slices.Backward(all) {
		if other.snapshot != nil && disk.Within(other.top, r.top) && disk.Within(filepath.Join(other.snapshot.Store, "modules"), r.snapshot.Store) {
			return other
		}
	}
	return nil
}

func (l *Listing) storeOf(r *repository, all []*repository) owned.Folder {
	if parent := parentOf(r, all); parent != nil {
		return l.storeOf(parent, all).Sub(r.snapshot.Store[len(parent.snapshot.Store):])
	}
	return l.copyOf(r.top).Sub(".git")
}

// differs picks a work tree's files beside the checkout that were not copied, and
// its links that were aimed anew: `git reset` would lead those back to the user's files.
func (l *Listing) differs(top string) func(name string) bool {
	partial := disk.Within(top, l.w.Root)
	if !partial && len(l.reaimed) == 0 {
		return nil
	}
	return func(name string) bool {
		path := filepath.Join(top, name)
		_, listed := l.Files[l.name(path)]
		return l.reaimed[l.name(path)] || partial && !listed && !disk.Holds(l.w.Root, path)
	}
}
