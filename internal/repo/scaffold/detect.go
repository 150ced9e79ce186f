// Package scaffold finds a repository's projects and writes its first spec.
package scaffold

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
)

// Project is a build system and its folder, relative to the repository root.
type Project struct {
	System, Dir string
}

// deepest is how many folders down a project is looked for.
const deepest = 3

// sidelines are folders whose projects are not the repository's own.
var sidelines = []string{
	"3rdparty", "contrib", "deps", "doc", "docs", "example", "examples", "extern", "external", "node_modules",
	"samples", "subprojects", "target", "testdata", "third-party", "third_party", "thirdparty", "vendor",
}

var nativeSources = []string{".c", ".cc", ".cpp", ".cxx", ".cu", ".hip"}

// Systems lists the build systems that Detect knows.
func Systems() []string {
	var systems []string
	for _, system := range facts.Systems() {
		systems = append(systems, system.Name)
	}
	return systems
}

// Detect returns the projects in or nearest below a folder. A system other
// than "" looks for that one alone.
func Detect(repo fs.FS, folder, system string) []Project {
	level := []string{folder}
	for range deepest + 1 {
		var found []Project
		var below []string
		for _, dir := range level {
			entries, _ := fs.ReadDir(repo, dir) // what cannot be read cannot be built
			if name := systemOf(repo, dir, entries, system); name != "" {
				found = append(found, Project{name, dir})
			}
			for _, entry := range entries {
				if entry.IsDir() && !isSideline(entry.Name()) {
					below = append(below, path.Join(dir, entry.Name()))
				}
			}
		}
		if found != nil {
			return found
		}
		level = below
	}
	return nil
}

// Around returns the projects that someone working in a folder means: the
// outermost one that holds the folder, since a subfolder's Makefile or manifest
// is mostly a part of that, else those below it, else the repository's.
func Around(repo fs.FS, folder, system string) []Project {
	var outermost []Project
	for dir, last := folder, ""; dir != last; dir, last = path.Dir(dir), dir {
		entries, _ := fs.ReadDir(repo, dir) // what cannot be read cannot be built
		if name := systemOf(repo, dir, entries, system); name != "" {
			outermost = []Project{{name, dir}}
		}
	}
	if outermost != nil {
		return outermost
	}
	if below := Detect(repo, folder, system); below != nil {
		return below
	}
	return Detect(repo, ".", system)
}

func systemOf(repo fs.FS, dir string, entries []fs.DirEntry, wanted string) string {
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name && !entry.IsDir() })
	}
	if has("CMakeCache.txt") {
		return "" // a build folder, whose Makefile is generated
	}
	for _, system := range facts.Systems() {
		index := slices.IndexFunc(system.Markers, has)
		if index < 0 || wanted != "" && wanted != system.Name {
			continue
		}
		text, _ := fs.ReadFile(repo, path.Join(dir, system.Markers[index])) // the build will say what is wrong
		if !regexp.MustCompile(system.Top).Match(text) {
			continue
		}
		if !system.Chores || wanted != "" || hasNativeSources(repo, dir) || strings.Contains(string(text), "$(CC)") {
			return system.Name
		}
	}
	return ""
}

func isSideline(folder string) bool {
	return strings.HasPrefix(folder, ".") || strings.HasPrefix(folder, "_") || slices.Contains(sidelines, strings.ToLower(folder))
}

func hasNativeSources(repo fs.FS, dir string) bool {
	found := false
	_ = fs.WalkDir(repo, dir, func(name string, entry fs.DirEntry, err error) error { // the callback returns no error
		switch {
		case err != nil:
		case entry.IsDir() && name != dir && isSideline(entry.Name()):
			return fs.SkipDir
		case slices.Contains(nativeSources, path.Ext(name)):
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}
