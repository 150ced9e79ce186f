// Package owned is the only place where specc writes or removes files.
//
// Every change is made through a Folder, and cannot leave it: not by "..", and
// not by a symbolic link that a repository holds or a build has made.
package owned

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Folder is a place that specc may change. It need not exist yet. Its methods
// take a file's path from the folder, or an absolute path that lies in it.
type Folder struct {
	// top is trusted, and may be a link to another disk. The way from there is not.
	top, below string
}

// ErrLocked says that someone else has locked a folder.
var ErrLocked = errors.New("the folder is locked")

// At takes a folder for specc's to change. The caller answers for that.
func At(path string) Folder { return Folder{top: filepath.Clean(path), below: "."} }

// Beside is for one file that lies in no folder of specc's, such as $GITHUB_ENV.
func Beside(file string) (folder Folder, name string) {
	return At(filepath.Dir(file)), filepath.Base(file)
}

// Temporary makes a private folder among the system's temporary files.
func Temporary(prefix string) (Folder, error) { return At(os.TempDir()).Unique(prefix) }

// Sub is a folder inside this one.
func (f Folder) Sub(names ...string) Folder {
	return Folder{f.top, filepath.Join(f.below, filepath.Join(names...))}
}

// Unique makes a private folder inside this one, under a new name.
func (f Folder) Unique(prefix string) (Folder, error) {
	name := prefix + strings.ToLower(rand.Text()[:10])
	return f.Sub(name), f.add(name, func(root *os.Root, name string) error { return root.Mkdir(name, 0o700) })
}

// Path names the folder, or a file in it, for reading and for other programs.
func (f Folder) Path(names ...string) string {
	return filepath.Join(f.top, f.below, filepath.Join(names...))
}

func (f Folder) String() string { return f.Path() }

// Make creates the folder, with its parents, unless it is there.
func (f Folder) Make() error {
	if info, err := os.Stat(f.Path()); err == nil && info.IsDir() {
		return nil
	}
	if err := os.MkdirAll(f.top, 0o777); err != nil {
		return err
	}
	return At(f.top).use(f.below, func(root *os.Root, name string) error { return root.MkdirAll(name, 0o777) })
}

// Discard removes the folder. Of a link in its place, only the link goes.
func (f Folder) Discard() error { return At(f.top).RemoveAll(f.below) }

// Empty leaves the folder there, with nothing in it.
func (f Folder) Empty() error {
	if err := f.Discard(); err != nil {
		return err
	}
	return f.Make()
}

// View lends the folder's files to a reader, which can follow no link out of it.
func (f Folder) View(read func(fs.FS) error) error {
	root, err := f.open()
	if err != nil {
		return err
	}
	defer root.Close()
	return read(root.FS())
}

func (f Folder) open() (*os.Root, error) {
	top, err := os.OpenRoot(f.top)
	if err != nil || f.below == "." {
		return top, err
	}
	defer top.Close()
	return top.OpenRoot(f.below)
}

// privilegeNotHeld is Windows' refusal to make a link.
const privilegeNotHeld = 1314

// use opens the folder for one change, and words a failure with the file's whole path.
func (f Folder) use(name string, change func(root *os.Root, name string) error) error {
	name = f.relative(name)
	if !filepath.IsLocal(name) {
		return fmt.Errorf("%s is outside %s, where specc writes", name, f)
	}
	root, err := f.open()
	if err == nil {
		defer root.Close()
		err = change(root, name)
	}
	switch errno, isSystem := errors.AsType[syscall.Errno](err); {
	case errno == privilegeNotHeld:
		return fmt.Errorf("%s must be a symbolic link, and Windows allows those only with Developer Mode turned on", f.Path(name))
	case isSystem:
		return &fs.PathError{Op: "change", Path: f.Path(name), Err: errno}
	case Escapes(err):
		return fmt.Errorf("%s lies behind a symbolic link that is absolute or leads out of %s, and specc writes through no such link", f.Path(name), f)
	}
	return err
}

// Escapes recognises the refusal to follow a link out of a folder, which the os package does not export.
func Escapes(err error) bool {
	return err != nil && strings.HasSuffix(err.Error(), "path escapes from parent")
}

// add is use for a change that makes a file, and so may need its folders made.
func (f Folder) add(name string, change func(root *os.Root, name string) error) error {
	if err := f.use(name, change); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := f.Make(); err != nil {
		return err
	}
	return f.use(name, func(root *os.Root, name string) error {
		if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
		return change(root, name)
	})
}

func (f Folder) relative(name string) string {
	if filepath.IsAbs(name) {
		if inside, err := filepath.Rel(f.Path(), name); err == nil && filepath.IsLocal(inside) {
			return inside
		}
	}
	return filepath.Clean(name)
}
