//go:build unix

package container

import (
	"io/fs"
	"path/filepath"
	"syscall"
)

// ForeignFiles lists what has another owner than the folder that it is under.
// It does not look into a foreign folder.
func ForeignFiles(folder string) (paths []string) {
	var owner uint32
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error { // the callback returns no error
		if err != nil {
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return nil
		}
		if uid := info.Sys().(*syscall.Stat_t).Uid; path == folder {
			owner = uid
		} else if uid != owner {
			paths = append(paths, path)
			if entry.IsDir() {
				return fs.SkipDir
			}
		}
		return nil
	})
	return paths
}
