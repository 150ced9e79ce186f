package sanitizer

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

// unlogged is the machine code that the wrapper did not see being built.
type unlogged struct {
	w workspace.Workspace
	// compiled and inObjects hold the base names of the sources in the journal, and in unlogged objects.
	compiled, inObjects map[string]bool
	project             map[string]string
	// shown holds the sanitizers that some unlogged object shows.
	shown map[string]bool
}

func (e *evidence) addUnlogged(w workspace.Workspace, compiles []wrapper.Compile) {
	spared := map[string]wrapper.Compile{}
	for _, compile := range compiles {
		if compile.Links && compile.Spared != "" {
			spared[compile.Output] = compile
		}
	}
	var found []*artifact
	for _, path := range suspects(w, compiles) {
		if a := examine(path); a != nil && a.isC() && !disk.IsDebugFile(path) {
			// A copy of a program that had to go without has been named with it.
			if _, excused := originalOf(path, spared); !excused {
				found = append(found, a)
			}
		}
	}
	if found == nil {
		return
	}
	all := unlogged{w: w, compiled: map[string]bool{}, inObjects: map[string]bool{}, project: projectSources(w), shown: map[string]bool{}}
	for _, compile := range compiles {
		for _, source := range compile.Sources {
			all.compiled[filepath.Base(source)] = true
		}
	}
	for _, a := range found {
		for _, sanitizer := range facts.Sanitizers() {
			all.shown[sanitizer.Name] = all.shown[sanitizer.Name] || !a.linked && a.shows(sanitizer.Evidence)
		}
		for _, name := range a.sources {
			all.inObjects[name] = all.inObjects[name] || !a.linked
		}
	}
	for _, a := range found {
		all.add(e, a)
	}
}

// suspects lists the files to examine: the build folder's, the objects of
// logged links, and logged outputs that have changed since.
func suspects(w workspace.Workspace, compiles []wrapper.Compile) []string {
	paths := binaries(w.Build.Path(), func(path string, info fs.FileInfo) bool { return !isCopied(w, path, info) })
	if len(compiles) == 0 && len(paths) == 0 && len(w.Cell.Sanitize.Tools) > 0 {
		// A `run` step may have built in the checkout, with a compiler named by its path.
		started := wrapper.Started(w)
		paths = binaries(w.Root, func(_ string, info fs.FileInfo) bool { return !info.ModTime().Before(started) })
	}
	logged := map[string]bool{}
	for _, compile := range compiles {
		logged[compile.Output] = logged[compile.Output] || compile.Aside || compile.Intact()
		if !compile.Aside {
			paths = append(paths, compile.Output)
			paths = append(paths, slices.DeleteFunc(slices.Clone(compile.Inputs), func(input string) bool { return !isObject(input) })...)
		}
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return logged[path] })
}

func (all unlogged) add(e *evidence, a *artifact) {
	own := slices.DeleteFunc(slices.Clone(a.sources), func(name string) bool { return all.project[name] == "" })
	u := unit{name: shortPath(all.w, a.path), language: facts.C, compilers: a.builtBy(), sanitizers: all.sanitizers(a), own: len(own) > 0, arch: a.arch}
	switch cross := all.w.Cell.Target.Cross; {
	case a.native && cross != nil && (cross.GoArch != runtime.GOARCH || all.w.ForWindows()):
		for _, name := range own {
			if !slices.Contains(e.aside, all.project[name]) {
				e.aside = append(e.aside, all.project[name])
			}
		}
		return
	case a.linked && !u.own:
		return // a tool that the build fetched
	case a.linked:
		if link := u; !isLibrary(a.path) {
			link.link = true
			e.units = append(e.units, link)
		}
		// Its objects speak for themselves. What is left was compiled and linked in one go.
		own = slices.DeleteFunc(own, func(name string) bool { return all.inObjects[name] || all.compiled[name] && len(u.sanitizers) > 0 })
		if len(own) == 0 {
			return
		}
	case !u.own && !disk.Within(all.w.Build.Path(), a.path):
		e.prebuilt = append(e.prebuilt, u.name)
		return
	}
	if len(own) > 0 {
		globs := all.w.Words(all.w.Cell.Sanitize.Skip)
		if !slices.ContainsFunc(own, func(name string) bool { return !wrapper.Skips(globs, all.project[name]) }) {
			u.spared = wrapper.Skipped
		}
		u.name = all.project[own[0]] + " (in " + u.name + ")"
	}
	e.units = append(e.units, u)
}

func (all unlogged) sanitizers(a *artifact) []string {
	var names []string
	for _, sanitizer := range facts.Sanitizers() {
		// A sparse one leaves nothing in code that it has no reason to check. There, a
		// neighbour with checks has to do, or a logged compile of the same source.
		vouched := sanitizer.Evidence.Sparse && !a.linked &&
			(all.shown[sanitizer.Name] || slices.ContainsFunc(a.sources, func(name string) bool { return all.compiled[name] }))
		if vouched || a.shows(sanitizer.Evidence) {
			names = append(names, sanitizer.Name)
		}
	}
	return names
}

// binaries lists the objects, libraries and programs under a folder, less those of configure probes.
func binaries(root string, wanted func(path string, info fs.FileInfo) bool) []string {
	var paths []string
	walk(root, func(path string, entry fs.DirEntry) {
		info, err := entry.Info()
		if err != nil {
			return
		}
		executable := info.Mode()&0o100 != 0 || filepath.Ext(path) == ".exe"
		if (isObject(path) || executable) && wanted(path, info) {
			paths = append(paths, path)
		}
	})
	return paths
}

// isCopied recognises a file that came into the build folder with the checkout.
func isCopied(w workspace.Workspace, path string, info fs.FileInfo) bool {
	relative, _ := filepath.Rel(w.Build.Path(), path)
	original, err := os.Stat(filepath.Join(w.Root, relative))
	return err == nil && original.Size() == info.Size()
}

// projectSources maps the base name of each of the user's C files to its path.
func projectSources(w workspace.Workspace) map[string]string {
	found := map[string]string{}
	walk(w.Root, func(path string, entry fs.DirEntry) {
		if wrapper.IsSource(path) && found[entry.Name()] == "" {
			found[entry.Name()] = shortPath(w, path)
		}
	})
	return found
}

func walk(root string, visit func(path string, entry fs.DirEntry)) {
	skipped := []string{".git", ".specc", "node_modules", "meson-private"}
	// What cannot be read is no evidence either way.
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == root:
		case entry.IsDir() && slices.ContainsFunc(skipped, func(prefix string) bool { return strings.HasPrefix(entry.Name(), prefix) }):
			return filepath.SkipDir
		case entry.IsDir() && filepath.Base(filepath.Dir(path)) == "CMakeFiles" && filepath.Ext(path) != ".dir":
			return filepath.SkipDir // a target's is NAME.dir, and all others are CMake's own trials, such as ShowIncludes
		case entry.Type().IsRegular():
			visit(path, entry)
		}
		return nil
	})
}

func shortPath(w workspace.Workspace, path string) string {
	for _, folder := range []string{w.Build.Path(), w.Root} {
		if disk.Within(folder, path) {
			return filepath.ToSlash(path[len(folder)+1:])
		}
	}
	return path
}
