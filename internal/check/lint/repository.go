package lint

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"example.com/specc/internal/base/buildfiles"
	"example.com/specc/internal/base/cmakepresets"
)

// Repository is the files beside a workflow. A nil one has none. Specs may be checked against it side by side.
type Repository struct {
	home     string
	files    fs.FS
	projects *buildfiles.Projects
}

// NewRepository reads nothing before a rule asks. Home is its folder as diagnostics name it: from the root, or absolute.
func NewRepository(root, home string) *Repository {
	files := os.DirFS(filepath.Join(root, home))
	if filepath.IsAbs(home) {
		files = os.DirFS(home)
	}
	return &Repository{home, files, buildfiles.NewProjects(files)}
}

// text is empty for a file that is missing or too long for a script.
func (r *Repository) text(file string) string {
	if r == nil {
		return ""
	}
	if info, err := fs.Stat(r.files, path.Clean(file)); err != nil || !info.Mode().IsRegular() || info.Size() > 4*maxScript {
		return ""
	}
	data, _ := fs.ReadFile(r.files, path.Clean(file))
	return string(data)
}

// presets are read for each system, since a preset's condition may name one.
func (r *Repository) presets(dir, checkout string) (all []*cmakepresets.Presets) {
	for _, system := range []string{"linux", "darwin", "windows"} {
		if presets, err := cmakepresets.Read(r.files, dir, cmakepresets.Place{Root: checkout, OS: system, Shared: true}); err == nil {
			all = append(all, presets)
		}
	}
	return all
}

func (r *Repository) configurePreset(dir, name, checkout string) (preset cmakepresets.Configure, found bool) {
	for _, presets := range r.presets(dir, checkout) {
		offered := presets.Configures()
		if i := slices.IndexFunc(offered, func(preset cmakepresets.Configure) bool { return preset.Name == name }); i >= 0 {
			preset = offered[i]
			for name, value := range preset.Variables {
				if value == "" {
					preset.Variables[name] = buildfiles.Unknown // as $env{NAME} comes out here
				}
			}
			return preset, true
		}
	}
	return preset, false
}

// testFolder is where a test preset looks for tests. It is unknown if the preset fails without any.
func (r *Repository) testFolder(dir, name, checkout string) string {
	for _, presets := range r.presets(dir, checkout) {
		for _, preset := range presets.Tests() {
			if preset.Name == name && preset.BinaryDir != "" && !preset.NeedsTests() {
				return preset.BinaryDir
			}
		}
	}
	return unknown
}
