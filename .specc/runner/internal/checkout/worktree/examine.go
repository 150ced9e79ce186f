package worktree

import (
	"context"
	"crypto/sha256"
	"io"
	"os"
	"path/filepath"
	"slices"

	"example.com/specc/runner/internal/files/git"
)

// Examine looks at the copy as an earlier run left it, and lists the files that
// the build changed there. A program that the user had built is not among them:
// the cell was meant to build its own.
func (l *Listing) Examine(last Record) (altered []string) {
	c := l.copier()
	l.intact = make(map[string]bool, len(last.Sources))
	for name, file := range last.Sources {
		from := l.w.Abs(name)
		folder, below := l.placeOf(from)
		to := folder.Path(below)
		info, err := os.Lstat(to)
		if err != nil || l.Files[name] != file || !c.real[to] && !c.isReal(filepath.Dir(to)) {
			continue
		}
		now := fileOf(to, info)
		l.intact[name] = now.Mode.Type() == file.Mode.Type() && now.Link == file.Link &&
			(!file.Mode.IsRegular() || now.Size == file.Size && now.Time == last.Dates[name] || isCompiled(from) || digest(from) == digest(to))
		if !l.intact[name] {
			altered = append(altered, name)
		}
	}
	slices.Sort(altered)
	return altered
}

// IsRegenerated reports whether an altered file is the build's own product, and not git's doing.
func (l *Listing) IsRegenerated(ctx context.Context, name string) bool {
	path := l.copyOf(l.w.Abs(name)).Path()
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular() && l.Files[name].Mode.IsRegular() && !git.Wrote(ctx, l.w.Env.Copy(), path)
}

// Spare has Copy leave an altered file as it is.
func (l *Listing) Spare(name string) { l.intact[name] = true }

func digest(path string) string {
	sum := sha256.New()
	if file, err := os.Open(path); err == nil {
		_, _ = io.Copy(sum, file) // half a file differs from the whole
		file.Close()
	}
	return string(sum.Sum(nil))
}

// checkedOut lists what git tracks in the copy and the user does not have: a
// `git checkout` of the last run may have brought back a file that they deleted.
func (c copier) checkedOut(ctx context.Context, last Record) (names []string) {
	for top := range last.Repositories {
		if copied := c.copyOf(c.w.Abs(top)).Path(); c.isReal(copied) && git.IsTop(copied) {
			tracked, _ := git.Repository{Dir: copied, Env: c.w.Env.Copy()}.List(ctx, "ls-files") // a damaged one is about to be replaced
			for _, file := range tracked {
				name := c.name(filepath.Join(c.w.Abs(top), file))
				if _, kept := c.Files[name]; !kept {
					names = append(names, name)
				}
			}
		}
	}
	return names
}
