package owned

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// WriteFile is Write for an ordinary file.
func (f Folder) WriteFile(name string, content []byte) error { return f.Write(name, content, 0o666) }

// Write replaces a file in one step, so that a reader, or the run after a
// killed one, finds it whole. A link of that name is replaced, not followed.
func (f Folder) Write(name string, content []byte, mode fs.FileMode) error {
	return f.add(name, func(root *os.Root, name string) error {
		draft := filepath.Join(filepath.Dir(name), ".specc-"+rand.Text()[:10])
		err := root.WriteFile(draft, content, mode)
		if err == nil {
			err = root.Rename(draft, name)
		}
		if err != nil {
			_ = root.Remove(draft) // it may never have been made
		}
		return err
	})
}

// WriteNew writes a file unless the name is taken, which is an fs.ErrExist.
func (f Folder) WriteNew(name string, content []byte, mode fs.FileMode) error {
	file, err := f.openFile(name, os.O_WRONLY|os.O_EXCL, mode)
	return fill(file, err, content)
}

// Create opens a new file in the place of any old one. It does not write into
// that, which may be another name of a file of the user's.
func (f Folder) Create(name string, mode fs.FileMode) (*os.File, error) {
	file, err := f.openFile(name, os.O_WRONLY|os.O_EXCL, mode)
	if !errors.Is(err, fs.ErrExist) {
		return file, err
	}
	if err := f.Remove(name); err != nil {
		return nil, err
	}
	return f.openFile(name, os.O_WRONLY|os.O_EXCL, mode)
}

// CopyIn copies a file from anywhere into the folder.
func (f Folder) CopyIn(from, name string, mode fs.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := f.Create(name, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// OpenLog opens a file to add to its end, and makes it if need be.
func (f Folder) OpenLog(name string) (*os.File, error) {
	return f.openFile(name, os.O_WRONLY|os.O_APPEND, 0o666)
}

// Append adds to a file in one write, which keeps the lines of several processes apart.
func (f Folder) Append(name string, content []byte) error {
	file, err := f.OpenLog(name)
	return fill(file, err, content)
}

func (f Folder) openFile(name string, flags int, mode fs.FileMode) (file *os.File, err error) {
	err = f.add(name, func(root *os.Root, name string) (err error) {
		file, err = root.OpenFile(name, flags|os.O_CREATE, mode)
		return err
	})
	return file, err
}

func fill(file *os.File, err error, content []byte) error {
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

// Symlink makes a symbolic link. Its target may be anywhere.
func (f Folder) Symlink(target, name string) error {
	return f.add(name, func(root *os.Root, name string) error { return root.Symlink(target, name) })
}

// Link gives a file of the folder a second name.
func (f Folder) Link(existing, name string) error {
	return f.add(name, func(root *os.Root, name string) error { return root.Link(f.relative(existing), name) })
}

// Rename moves a file within the folder, over any that has the new name.
func (f Folder) Rename(from, to string) error {
	return f.use(to, func(root *os.Root, to string) error { return root.Rename(f.relative(from), to) })
}

// Chmod sets a file's mode.
func (f Folder) Chmod(name string, mode fs.FileMode) error {
	return f.use(name, func(root *os.Root, name string) error { return root.Chmod(name, mode) })
}

// SetDate sets a file's time of change, unless date is zero.
func (f Folder) SetDate(name string, date time.Time) error {
	return f.use(name, func(root *os.Root, name string) error { return root.Chtimes(name, date, date) })
}

// WriteStart changes the first bytes of a file in place, under all of its names.
func (f Folder) WriteStart(name string, content []byte) error {
	file, err := f.openFile(name, os.O_WRONLY, 0o666)
	return fill(file, err, content)
}
