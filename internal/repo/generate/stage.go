package generate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/stamp"
)

const (
	lockFile = stamp.Dir + "/tmp/lock"
	stageDir = stamp.Dir + "/tmp/stage"
)

// A stage collects whole files, and then moves them into place. One run at a time has it.
type stage struct {
	root    owned.Folder
	unlock  func()
	folders map[string][]fs.DirEntry // those that are known to exist
	files   []string                 // where the staged files go; each is named by its index
}

func openStage(root owned.Folder) (*stage, error) {
	// Making the lock through the root proves that its path stays inside.
	if err := root.Append(lockFile, nil); err != nil {
		return nil, fmt.Errorf("cannot write in %s: %w", stamp.Dir, err)
	}
	unlock, err := lockedfile.MutexAt(root.Path(lockFile)).Lock()
	if err != nil {
		return nil, err
	}
	s := &stage{root: root, unlock: unlock, folders: map[string][]fs.DirEntry{}}
	if err := root.Sub(stageDir).Empty(); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *stage) close() {
	_ = s.root.RemoveAll(stageDir) // or the next run will
	s.unlock()
}

func staged(index int) string { return stageDir + "/" + strconv.Itoa(index) }

func (s *stage) add(file string, content []byte, mode fs.FileMode) error {
	err := s.makeRoom(file)
	if err == nil {
		err = s.root.WriteNew(staged(len(s.files)), content, mode)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", file, err)
	}
	s.files = append(s.files, file)
	return nil
}

// addInput is add for a file of the user's, which keeps the mode that it has.
func (s *stage) addInput(file string, content []byte, mode fs.FileMode) error {
	if err := s.add(file, content, mode); err != nil {
		return err
	}
	if info, err := os.Stat(s.root.Path(file)); err == nil {
		return s.root.Chmod(staged(len(s.files)-1), info.Mode().Perm())
	}
	return nil
}

// makeRoom finds out now what would stop a rename later.
func (s *stage) makeRoom(file string) error {
	folder := path.Dir(file)
	entries, ok := s.folders[folder]
	if !ok {
		err := s.root.Sub(folder).Make()
		if err == nil {
			err = s.root.View(func(repo fs.FS) (err error) {
				entries, err = fs.ReadDir(repo, folder)
				return err
			})
		}
		if err != nil {
			return err
		}
		s.folders[folder] = entries
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.IsDir() && entry.Name() == path.Base(file) }) {
		return errors.New("a folder is in its place")
	}
	return nil
}

// commit removes first, for the file systems on which a renamed spec's old and new files are one.
func (s *stage) commit(removals []string) error {
	for _, file := range removals {
		if err := s.root.Remove(file); err != nil {
			return fmt.Errorf("cannot remove %s: %w", file, err)
		}
	}
	for i, file := range s.files {
		if err := s.root.Rename(staged(i), file); err != nil {
			return fmt.Errorf("cannot write %s: %w", file, err)
		}
	}
	s.files = nil
	clear(s.folders)
	for _, file := range removals {
		// Removing a folder fails unless it is empty.
		for folder := path.Dir(file); strings.HasPrefix(folder, stamp.Dir+"/") && s.isFolder(folder) && s.root.Remove(folder) == nil; {
			folder = path.Dir(folder)
		}
	}
	return nil
}

func (s *stage) isFolder(name string) bool {
	info, err := os.Lstat(s.root.Path(name))
	return err == nil && info.IsDir()
}
