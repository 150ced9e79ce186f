package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/specc/runner/stamp"
)

// readNamed reads the files that a command line names, by their paths from the
// root. A folder stands for the YAML files in it.
func (a *app) readNamed(root string, names []string) (stamp.Files, error) {
	files := &namedFiles{Files: stamp.Files{}, root: root, folders: map[string]string{}}
	for _, name := range names {
		full := name
		if !filepath.IsAbs(name) {
			full = filepath.Join(a.dir, name)
		}
		if err := files.read(full); err != nil {
			if failure, ok := errors.AsType[*fs.PathError](err); ok {
				name, err = failure.Path, failure.Err
			}
			return nil, fmt.Errorf("cannot read %s: %w", name, err)
		}
	}
	return files.Files, nil
}

type namedFiles struct {
	stamp.Files
	root string
	// folders holds each folder's path without links, as the root's is.
	folders map[string]string
}

func (f *namedFiles) read(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return f.readFolder(name)
	}
	f.Files[f.fromRoot(name)], err = io.ReadAll(io.LimitReader(file, stamp.MaxInput))
	return err
}

func (f *namedFiles) readFolder(folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	found := false
	for _, entry := range entries {
		if ext := filepath.Ext(entry.Name()); (ext == ".yaml" || ext == ".yml") && entry.Name()[0] != '.' && !entry.IsDir() {
			found = true
			if err := f.read(filepath.Join(folder, entry.Name())); err != nil {
				return err
			}
		}
	}
	if !found {
		return errors.New("the folder holds no YAML file")
	}
	return nil
}

// fromRoot is a file's path from the root, or as given when it lies outside.
func (f *namedFiles) fromRoot(name string) string {
	folder, seen := f.folders[filepath.Dir(name)]
	if !seen {
		folder, _ = filepath.Abs(filepath.Dir(name))
		folder, _ = filepath.EvalSymlinks(folder) // a failure leaves the name as given
		f.folders[filepath.Dir(name)] = folder
	}
	if inside, err := filepath.Rel(f.root, filepath.Join(folder, filepath.Base(name))); err == nil && filepath.IsLocal(inside) {
		name = inside
	}
	return filepath.ToSlash(name)
}
