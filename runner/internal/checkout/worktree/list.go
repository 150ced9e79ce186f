// Package worktree lists the files of a checkout, and keeps a cell's copy of them.
//
// The copy is for build systems that write among their sources. It is a work
// tree of its own: each repository in it has its own .git, and its links lead
// to copies too, so that nothing done there reaches a file of the user's.
package worktree

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/workspace"
)

// File is what tells whether a file, a link or an empty folder has changed.
type File struct {
	Size, Time int64
	Mode       fs.FileMode
	Link       string `json:",omitempty"`
}

func fileOf(path string, info fs.FileInfo) File {
	if info.IsDir() {
		return File{Mode: fs.ModeDir}
	}
	file := File{Size: info.Size(), Time: info.ModTime().UnixNano(), Mode: info.Mode()}
	if info.Mode()&fs.ModeSymlink != 0 {
		file.Link, _ = os.Readlink(path) // a link that has just gone is left out when it is copied
	}
	return file
}

func copiable(mode fs.FileMode) bool { return mode.Type()&^(fs.ModeDir|fs.ModeSymlink) == 0 }

// Listing is a checkout as it stands. A file's name is its path from the root,
// with forward slashes, or its absolute path if it lies outside.
type Listing struct {
	Files map[string]File

	w workspace.Workspace
	// folders says of each path that files are listed under whether it is a folder, and no link.
	folders map[string]bool
	// reaimed is the links that must read otherwise in a copy.
	reaimed map[string]bool
	// intact says of each file that Examine found in the copy whether it is still as it was copied.
	intact map[string]bool
}

// List finds the files under a folder that git does not ignore. Without git they are all files.
func List(ctx context.Context, w workspace.Workspace, folder string) *Listing {
	l := &Listing{Files: map[string]File{}, w: w, folders: map[string]bool{folder: true}, reaimed: map[string]bool{}}
	l.listRepository(ctx, folder)
	return l
}

func (l *Listing) name(path string) string {
	if disk.Within(l.w.Root, path) {
		return filepath.ToSlash(path[len(l.w.Root)+1:])
	}
	return path
}

// isOutput recognises what specc keeps in a checkout and does not commit.
func (l *Listing) isOutput(path string) bool {
	_, rest, found := strings.Cut("/"+filepath.ToSlash(l.name(path)), "/.specc/")
	first, _, _ := strings.Cut(rest, "/")
	return found && path != l.w.Root && slices.Contains([]string{"out", "bin", "tmp"}, first)
}

func (l *Listing) listRepository(ctx context.Context, folder string) {
	names, err := git.Repository{Dir: folder, Env: l.w.Env.Copy()}.List(ctx, "ls-files", "--cached", "--others", "--exclude-standard")
	if err != nil || len(names) == 0 {
		l.walk(folder, func(File) bool { return true })
		return
	}
	l.addNamed(ctx, folder, names)
}

func (l *Listing) addNamed(ctx context.Context, folder string, names []string) {
	for _, name := range names {
		path := filepath.Join(folder, name)
		if path == folder || l.isOutput(path) {
			continue
		}
		info, err := os.Lstat(path)
		switch {
		case !l.isFolder(filepath.Dir(path)) || err != nil: // tracked, but deleted
		case !info.IsDir():
			l.add(path, info)
		case git.IsTop(path): // a submodule, or a clone
			l.add(path, info)
			l.listRepository(ctx, path)
		default:
			l.walk(path, func(File) bool { return true })
		}
	}
}

// isFolder is false for a tracked folder that has become a link. Git goes on
// naming the files below it, which are now someone else's: the link stands for them.
func (l *Listing) isFolder(path string) bool {
	real, known := l.folders[path]
	if known {
		return real
	}
	if info, err := os.Lstat(path); err == nil && l.isFolder(filepath.Dir(path)) {
		if real = info.IsDir(); !real {
			l.add(path, info)
		}
	}
	l.folders[path] = real
	return real
}

func (l *Listing) add(path string, info fs.FileInfo) {
	if info.IsDir() {
		l.folders[path] = true
	}
	if copiable(info.Mode()) && path != l.w.Root {
		l.Files[l.name(path)] = fileOf(path, info)
	}
}

// walk adds the wanted files under a path, whatever git says of them.
func (l *Listing) walk(start string, wanted func(File) bool) {
	_ = l.visit(start, func(path string, info fs.FileInfo, err error) error {
		// What cannot be read cannot be built.
		if err == nil && wanted(fileOf(path, info)) && (l.folders[path] || l.isFolder(filepath.Dir(path))) {
			l.add(path, info)
		}
		return nil
	})
}

// visit passes over what git and specc keep for themselves.
func (l *Listing) visit(start string, each filepath.WalkFunc) error {
	return filepath.Walk(start, func(path string, info fs.FileInfo, err error) error {
		switch {
		case filepath.Base(path) != ".git" && !l.isOutput(path):
			return each(path, info, err)
		case err == nil && info.IsDir():
			return fs.SkipDir
		}
		return nil
	})
}

// AddRest adds what git tracks beside a checkout that is a subfolder of its
// work tree, unless that is too much to copy for every cell.
func (l *Listing) AddRest(ctx context.Context) {
	top := l.top()
	if top == l.w.Root {
		return
	}
	tracked, _ := git.Repository{Dir: top, Env: l.w.Env.Copy()}.List(ctx, "ls-files") // copying the repository reports a fault
	rest := slices.DeleteFunc(slices.Clone(tracked), func(name string) bool { return disk.Holds(l.w.Root, filepath.Join(top, name)) })
	if len(rest) == len(tracked) {
		return // the repository, perhaps that of a home folder, knows nothing of the project
	}
	left := muchToCopy
	for _, name := range rest {
		if info, err := os.Lstat(filepath.Join(top, name)); err == nil && !left.take(info) {
			return
		}
	}
	l.folders[top] = true
	l.addNamed(ctx, top, rest)
}

// AddIgnored adds the files that git ignores and that are newer than a date,
// such as those that ./configure wrote in an earlier step.
func (l *Listing) AddIgnored(ctx context.Context, since time.Time) {
	for _, folder := range append(l.repositories(l.w.Root), l.w.Root) {
		names, _ := git.Repository{Dir: folder, Env: l.w.Env.Copy()}.List(ctx, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory") // without git, all is listed
		for _, name := range names {
			l.walk(filepath.Join(folder, name), func(file File) bool { return file.Time >= since.UnixNano() })
		}
	}
}

// repositories lists the tops of the listed work trees, parents first, but for those that hold a folder.
func (l *Listing) repositories(inner string) (tops []string) {
	for folder, real := range l.folders {
		if real && !disk.Holds(folder, inner) && git.IsTop(folder) {
			tops = append(tops, folder)
		}
	}
	slices.Sort(tops)
	return tops
}
