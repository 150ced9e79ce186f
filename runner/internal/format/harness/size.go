package harness

import (
	"os"
	"strings"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/say"
)

// ListedFiles reads the output of the format size: a file on each line, or several with blanks between them.
func ListedFiles(stdoutFile, dir string) (files []string, err error) {
	stdout, err := readBounded(stdoutFile)
	for line := range strings.Lines(strings.TrimPrefix(string(stdout), "\uFEFF")) {
		names := strings.Fields(line)
		if whole := strings.TrimSpace(line); len(names) > 1 && disk.Exists(disk.Abs(dir, whole)) {
			names = []string{whole}
		}
		for _, name := range names {
			files = append(files, disk.Abs(dir, name))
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
