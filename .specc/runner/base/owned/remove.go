package owned

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Remove removes a file, a link or an empty folder, if it is there.
func (f Folder) Remove(name string) error { return f.remove(name, (*os.Root).Remove) }

// RemoveAll removes a file, a link or a folder with all that it holds, if it is there.
func (f Folder) RemoveAll(name string) error {
	return f.remove(name, func(root *os.Root, name string) error {
		err := root.RemoveAll(name)
		if errors.Is(err, fs.ErrPermission) {
			// Go's module cache and `make distcheck` leave folders that may not be changed.
			makeWritable(root, name)
			err = root.RemoveAll(name)
		}
		return err
	})
}

func (f Folder) remove(name string, how func(*os.Root, string) error) error {
	if err := f.use(name, how); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// makeWritable leaves it to the removal to report what could not be opened up.
func makeWritable(root *os.Root, name string) {
	if info, err := root.Lstat(name); err != nil || !info.IsDir() {
		return
	}
	_ = root.Chmod(name, 0o700)
	entries, _ := fs.ReadDir(root.FS(), filepath.ToSlash(name))
	for _, entry := range entries {
		makeWritable(root, filepath.Join(name, entry.Name()))
	}
}
