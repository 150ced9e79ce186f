package lint

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"

	"example.com/specc/internal/base/buildfiles"
	"example.com/specc/internal/base/cmakepresets"
)

// Repository is the files beside a workflow. A nil one has none. Specs may be checked against it side by side.
type Repository struct {
	home     string
	files    fs.FS
	projects *buildfiles.Projects
	// Each row of a matrix asks for the same files.
	texts, presets sync.Map
}

// NewRepository reads nothing before a rule asks. Home is its folder as diagnostics name it: from the root, or absolute.
func NewRepository(root, home string) *Repository {
	files := os.DirFS(filepath.Join(root, home))
	if filepath.IsAbs(home) {
		files = os.DirFS(home)
	}
	return &Repository{home: home, files: files, projects: buildfiles.NewProjects(files)}
}

// text is empty for a file that is missing or too long for a script.
func (r *Repository) text(file string) string {
	if r == nil {
		return ""
	}
	return remembered(&r.texts, path.Clean(file), func() string { return buildfiles.Text(r.files, path.Clean(file), 4*maxScript) })
}

// presets are a folder's on all systems, since a preset's condition may name one.
type presets struct {
	configures []cmakepresets.Configure
	tests      []cmakepresets.Test
}

func (r *Repository) presetsIn(dir, checkout string) presets {
	return remembered(&r.presets, [2]string{dir, checkout}, func() (all presets) {
		for _, system := range []string{"linux", "darwin", "windows"} {
			if read, err := cmakepresets.Read(r.files, dir, cmakepresets.Place{Root: checkout, OS: system, Shared: true}); err == nil {
				all.configures, all.tests = append(all.configures, read.Configures()...), append(all.tests, read.Tests()...)
			}
		}
		return all
	})
}

// configurePreset gives variables that the caller may change.
func (r *Repository) configurePreset(dir, name, checkout string) (variables map[string]string, folder string, found bool) {
	for _, preset := range r.presetsIn(dir, checkout).configures {
		if preset.Name == name {
			variables = map[string]string{}
			for name, value := range preset.Variables {
				variables[name] = cmp.Or(value, buildfiles.Unknown) // $env{NAME} comes out empty here
			}
			return variables, preset.BinaryDir, true
		}
	}
	return nil, "", false
}

// testFolder is where a test preset looks for tests. It is unknown if the preset fails without any.
func (r *Repository) testFolder(dir, name, checkout string) string {
	for _, preset := range r.presetsIn(dir, checkout).tests {
		if preset.Name == name && preset.BinaryDir != "" && !preset.NeedsTests() {
			return preset.BinaryDir
		}
	}
	return unknown
}

func remembered[T any](known *sync.Map, key any, read func() T) T {
	value, _ := known.LoadOrStore(key, sync.OnceValue(read))
	return value.(func() T)()
}
