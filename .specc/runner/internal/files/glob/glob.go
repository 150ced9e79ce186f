// Package glob matches slash-separated paths, where ** stands for any number of folders.
package glob

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Match reports whether pattern matches name, or a folder that name is in.
func Match(pattern, name string) bool {
	return match(strings.Split(path.Clean(pattern), "/"), strings.Split(name, "/"))
}

func match(pattern, name []string) bool {
	switch {
	case len(pattern) == 0:
		return true
	case pattern[0] == "**":
		return match(pattern[1:], name) || len(name) > 0 && match(pattern, name[1:])
	case len(name) == 0:
		return false
	}
	matched, _ := path.Match(pattern[0], name[0]) // a malformed pattern matches only itself
	return (matched || pattern[0] == name[0]) && match(pattern[1:], name[1:])
}

// Files lists the files that the patterns select, sorted. A relative pattern
// starts at root, and one that starts with ! takes files out again.
func Files(root string, patterns []string) []string {
	var files []string
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if !filepath.IsAbs(pattern) {
			pattern = filepath.Join(root, pattern)
		}
		selects := func(file string) bool { return Match(filepath.ToSlash(pattern), filepath.ToSlash(file)) }
		if negated {
			files = slices.DeleteFunc(files, selects)
			continue
		}
		start := pattern
		for start != root && strings.ContainsAny(strings.TrimPrefix(start, root), "*?[") {
			start = filepath.Dir(start)
		}
		// What cannot be read cannot be selected.
		_ = filepath.WalkDir(start, func(file string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && selects(file) {
				files = append(files, file)
			}
			return nil
		})
	}
	slices.Sort(files)
	return slices.Compact(files)
}
