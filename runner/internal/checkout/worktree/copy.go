package worktree

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/disk"
)

// Record is what a copy was made from, and how it was left.
type Record struct {
	Sources map[string]File
	// Dates is those of the copied files, by which a change in the copy shows.
	Dates map[string]int64 `json:",omitempty"`
	// Repositories holds the digest of each one's snapshot, by the name of its top.
	Repositories map[string]string `json:",omitempty"`
}

// top is the folder of the user's that the workspace's Tree stands for.
func (l *Listing) top() string {
	return strings.TrimSuffix(l.w.Root, strings.TrimPrefix(l.w.Build.Path(), l.w.Tree.Path()))
}

// placeOf gives the folder that holds a path's copy, and the name there.
func (l *Listing) placeOf(path string) (folder owned.Folder, name string) {
	if top := l.top(); disk.Holds(top, path) {
		return l.w.Tree, cmp.Or(strings.TrimPrefix(path[len(top):], string(filepath.Separator)), ".")
	}
	return l.w.Linked(), filepath.Join(".", strings.Replace(path, filepath.VolumeName(path), strings.Trim(filepath.VolumeName(path), `:\`), 1))
}

func (l *Listing) copyOf(path string) owned.Folder {
	folder, name := l.placeOf(path)
	return folder.Sub(name)
}

// Copy brings the cell's copy up to date. After Examine, which is for the start
// of a run, it also takes back what the build and git have done to the files and
// the repositories there. Later in the run that is the build's own work, and stays.
func (l *Listing) Copy(ctx context.Context, last Record) (Record, error) {
	c, starting := l.copier(), l.intact != nil
	now := Record{Sources: l.Files, Dates: make(map[string]int64, len(l.Files))}
	unwanted := slices.Collect(maps.Keys(last.Sources))
	if starting {
		unwanted = append(unwanted, c.checkedOut(ctx, last)...)
	}
	for _, name := range unwanted {
		_, kept := l.Files[name]
		if intact, examined := l.intact[name]; !kept || examined && !intact {
			if err := c.remove(name); err != nil {
				return now, err
			}
		}
	}
	for name, file := range l.Files {
		date, recorded := last.Dates[name]
		if !recorded || !l.intact[name] {
			var err error
			if date, err = c.update(name, file, last); err != nil && !errors.Is(err, fs.ErrNotExist) { // another cell's temporary file
				return now, err
			}
		}
		if now.Dates[name] = date; ctx.Err() != nil {
			return now, context.Cause(ctx)
		}
	}
	var err error
	now.Repositories, err = l.copyRepositories(ctx, last.Repositories, starting)
	return now, errors.Join(err, l.w.Build.Make())
}

// A copier follows no link in the copy, where a folder of the last run may be one now.
type copier struct {
	*Listing
	// real is the copy's folders that are known to be no links.
	real map[string]bool
}

func (l *Listing) copier() copier {
	return copier{l, map[string]bool{l.w.Tree.Path(): true, l.w.Linked().Path(): true}}
}

func (c copier) isReal(path string) bool {
	if !c.real[path] && c.isReal(filepath.Dir(path)) {
		info, err := os.Lstat(path)
		if c.real[path] = err == nil && info.IsDir(); c.real[path] && info.Mode()&0o200 == 0 {
			// A build has made it read-only. It lies in one of the two, and the other refuses.
			_, _ = c.w.Tree.Chmod(path, 0o755), c.w.Linked().Chmod(path, 0o755)
		}
	}
	return c.real[path]
}

// remove leaves a folder, which may hold products.
func (c copier) remove(name string) error {
	folder, below := c.placeOf(c.w.Abs(name))
	if path := folder.Path(below); !c.isReal(path) && c.isReal(filepath.Dir(path)) {
		return folder.Remove(below)
	}
	return nil
}

func (c copier) makeFolder(folder owned.Folder, name string) error {
	if c.isReal(folder.Path(name)) {
		return nil
	}
	if err := c.makeFolder(folder, filepath.Dir(name)); err != nil {
		return err
	}
	return folder.Sub(name).Empty()
}

// update copies one file if need be, and returns the date that the copy was given.
func (c copier) update(name string, file File, last Record) (int64, error) {
	from := c.w.Abs(name)
	folder, to := c.placeOf(from)
	if file.Mode.IsDir() {
		return 0, c.makeFolder(folder, to)
	}
	if err := c.makeFolder(folder, filepath.Dir(to)); err != nil {
		return 0, err
	}
	// The first copy keeps the dates, which order generated files. A later
	// one must be newer than its products, even if it came from a backup.
	date := time.Unix(0, file.Time)
	if info, err := os.Lstat(folder.Path(to)); err == nil {
		if last.Sources[name] == file && info.Mode().Type() == file.Mode.Type() {
			return last.Dates[name], nil
		}
		if err := folder.RemoveAll(to); err != nil {
			return 0, err
		}
		date = time.Time{}
	}
	if file.Mode&fs.ModeSymlink != 0 {
		return 0, folder.Symlink(file.Link, to)
	}
	err := copyFile(from, folder, to, file.Mode.Perm(), date)
	return disk.Modified(folder.Path(to)).UnixNano(), err
}

// copyFile dates the copy, unless date is zero.
func copyFile(from string, folder owned.Folder, to string, mode fs.FileMode, date time.Time) error {
	if err := folder.CopyIn(from, to, mode|0o200); err != nil {
		return err
	}
	switch {
	case isCompiled(from):
		// What the user built by hand has none of the cell's flags: make must find it too old.
		date = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	case date.After(time.Now()):
		return nil
	}
	return folder.SetDate(to, date)
}

func isCompiled(path string) bool {
	start := disk.Head(path, 8)
	magics := []string{"\x7fELF", "!<arch>\n", "!<thin>\n", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "BC\xc0\xde", "MZ\x90", "\x64\x86"}
	return slices.ContainsFunc(magics, func(magic string) bool { return bytes.HasPrefix(start, []byte(magic)) })
}
