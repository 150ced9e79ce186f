// Package disk answers small questions about files, where one that cannot be read counts as absent.
package disk

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// Exists reports whether there is anything at the path that the parts make.
func Exists(parts ...string) bool {
	_, err := os.Stat(filepath.Join(parts...))
	return err == nil
}

// Modified is a file's time of change, or the start of 1970 when there is no file.
func Modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Unix(0, 0)
	}
	return info.ModTime()
}

// Head is a file's first bytes.
func Head(path string, size int) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(size)))
	return start
}

// Within reports whether a clean path lies below a folder.
func Within(folder, path string) bool {
	if runtime.GOOS == "windows" {
		folder, path = strings.ToLower(folder), strings.ToLower(path)
	}
	return strings.HasPrefix(path, folder+string(filepath.Separator))
}

// Holds is Within, or the folder itself.
func Holds(folder, path string) bool { return path == folder || Within(folder, path) }

// Abs is the clean path that a name means in a folder. An absolute name does not depend on the folder.
func Abs(folder, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(folder, name)
}

// Nearest is the file of a name in a folder or the closest above it, and empty if there is none.
func Nearest(folder, name string) string {
	for ; !Exists(folder, name); folder = filepath.Dir(folder) {
		if folder == filepath.Dir(folder) {
			return ""
		}
	}
	return filepath.Join(folder, name)
}
