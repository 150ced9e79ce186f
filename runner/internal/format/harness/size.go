package harness

import (
	"os"
	"path/filepath"
	"strings"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/say"
)

// ListedFiles reads the output of the format size: a file on each line, or several with blanks between them.
func ListedFiles(stdoutFile, dir string) (files []string, err error) {
	stdout, err := readBounded(stdoutFile)
	from := func(name string) string {
		if filepath.IsAbs(name) {
			return filepath.Clean(name)
		}
		return filepath.Join(dir, name)
	}
	for line := range strings.Lines(strings.TrimPrefix(string(stdout), "\uFEFF")) {
		names := strings.Fields(line)
		if whole := strings.TrimSpace(line); len(names) > 1 && disk.Exists(from(whole)) {
			names = []string{whole}
		}
		for _, name := range names {
			files = append(files, from(name))
		}
	}
	return files, err
}

// FileSize measures one of them.
func FileSize(file string) (Value, error) {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return Value{}, say.Errorf("it printed %s, which is no file", file)
	}
	value := NewValue(float64(info.Size()), "B")
	value.Metric = Size
	return value, nil
}
