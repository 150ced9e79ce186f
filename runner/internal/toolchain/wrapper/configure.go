package wrapper

import (
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/runner/internal/files/disk"
)

// isConfigureProbe recognises the test programs of CMake, autoconf and Meson.
// A sanitizer would turn some of their answers from yes to no.
func (v invocation) isConfigureProbe(line ccLine) bool {
	if v.isBelow(v.dir, "CMakeFiles") {
		return true
	}
	files := slices.Concat(line.sources, []string{line.output, v.dir})
	if slices.ContainsFunc(files, func(path string) bool { return v.isBelow(v.abs(path), "meson-private") }) {
		return true
	}
	// libtool reads a link of conftest.o, and repeats all that it sees there in each library of C++.
	if !slices.ContainsFunc(slices.Concat(files, line.inputs), isConftest) {
		return false
	}
	// A project may have a conftest.c of its own. confdefs.h is there only while autoconf's script runs.
	return disk.Exists(v.dir, "confdefs.h") || disk.Exists(v.dir, "..", "confdefs.h") ||
		slices.ContainsFunc(line.sources, func(source string) bool {
			return isConftest(source) && !disk.Exists(v.Root, v.relative(source))
		})
}

func isConftest(path string) bool {
	name := filepath.Base(path)
	return strings.TrimSuffix(name, filepath.Ext(name)) == "conftest"
}

// isBelow looks for a folder in a path, but not in the path of the checkout itself.
func (v invocation) isBelow(path, folder string) bool {
	return strings.Contains("/"+v.relative(path)+"/", "/"+folder+"/")
}

// relative gives a path from the root of the checkout, or of the cell's copy. Any other stays absolute.
func (v invocation) relative(path string) string {
	path = v.abs(path)
	for _, top := range []string{v.Build, v.Root} {
		if disk.Holds(top, path) {
			return filepath.ToSlash(strings.TrimPrefix(path[len(top):], string(filepath.Separator)))
		}
	}
	return filepath.ToSlash(path)
}
