package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/files/git"
)

// An allowance is the most that is copied from outside the checkout, where a
// link may lead to a disk of test data, or to all of /usr.
type allowance struct{ files, bytes int64 }

var muchToCopy, littleToCopy = allowance{20_000, 512 << 20}, allowance{1000, 16 << 20}

func (a *allowance) take(file fs.FileInfo) (fits bool) {
	a.files, a.bytes = a.files-1, a.bytes-file.Size()
	return a.files >= 0 && a.bytes >= 0
}

// A follower lists what a checkout's links lead to.
type follower struct {
	*Listing
	// left is for all links together.
	left allowance
	// tried holds what became of each place, since many links may lead to one.
	tried map[string]error
}

// addTarget lists what a link leads to, ignored files too: a library may have
// been built there. What the checkout itself links to may need its neighbours.
func (f *follower) addTarget(target string, withNeighbours bool) (reach, error) {
	root := f.w.Root
	_, listed := f.Files[f.name(target)]
	switch _, err := os.Lstat(target); {
	case (listed || f.folders[target]) && (disk.Holds(root, target) || disk.Holds(target, root)):
		return reach{}, nil
	case err != nil:
		if folder := filepath.Dir(target); disk.Exists(folder) && !f.folders[folder] {
			f.Files[f.name(folder)] = File{Mode: fs.ModeDir}
		}
		return reach{}, nil
	case disk.Holds(target, root):
		return reach{}, errors.New("it holds the checkout itself")
	}
	around, most := git.Top(target), muchToCopy
	if !git.IsTop(around) || disk.Holds(around, root) {
		around, most = filepath.Dir(target), littleToCopy
	}
	if withNeighbours && !disk.Holds(around, root) && !disk.Holds(root, around) {
		if added, err := f.addOnce(around, most); err == nil {
			return added, nil
		}
	}
	return f.addOnce(target, muchToCopy)
}

func (f *follower) addOnce(start string, most allowance) (added reach, err error) {
	key := fmt.Sprint(most, start)
	if err, tried := f.tried[key]; tried {
		return reach{}, err
	}
	added, f.tried[key] = f.addWhole(start, most)
	return added, f.tried[key]
}

func (f *follower) addWhole(start string, most allowance) (reach, error) {
	files, left := map[string]File{}, f.left
	err := f.visit(start, func(path string, info fs.FileInfo, err error) error {
		switch _, listed := f.Files[f.name(path)]; {
		case err != nil || listed:
			return err
		case !copiable(info.Mode()):
			return errors.New("it holds a socket, a pipe or a device")
		case info.Mode().IsRegular() && disk.Head(path, 1) == nil:
			return errors.New("it holds a file that cannot be read")
		case !most.take(info) || !left.take(info):
			return errors.New("specc copies at most 20,000 files and 512 MB for all links")
		}
		files[f.name(path)] = fileOf(path, info)
		return nil
	})
	if err != nil {
		return reach{}, err
	}
	for name, file := range files {
		if f.Files[name] = file; file.Mode.IsDir() {
			f.folders[f.w.Abs(name)] = true
		}
	}
	f.left = left
	return reach{start, linksOf(files)}, nil
}
