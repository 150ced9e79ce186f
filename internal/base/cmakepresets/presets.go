// Package cmakepresets reads CMake's presets files. CMake cannot be asked what
// a test preset says, and ctest would run it in the preset's own folder.
package cmakepresets

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
)

// Place is what the presets' macros stand for.
type Place struct {
	// Root is the absolute path of the files, with slashes.
	Root string
	// OS is as runtime.GOOS names it.
	OS  string
	Env map[string]string
	// Shared leaves out CMakeUserPresets.json, which is not committed.
	Shared bool
}

// Presets are those of one project.
type Presets struct {
	// Version is the highest among the files.
	Version int

	place             Place
	dir               string
	configures, tests []preset
}

// preset is the JSON of one, and its file.
type preset struct {
	fields map[string]any
	file   string
}

func (p preset) text(field string) string {
	text, _ := p.fields[field].(string)
	return text
}

// Read reads the presets of the project in a folder, with the files that they include.
func Read(files fs.FS, dir string, place Place) (*Presets, error) {
	p, seen := &Presets{place: place, dir: dir}, map[string]bool{}
	for _, name := range []string{"CMakePresets.json", "CMakeUserPresets.json"} {
		file := path.Join(dir, name)
		if _, err := fs.Stat(files, file); errors.Is(err, fs.ErrNotExist) || place.Shared && name != "CMakePresets.json" {
			continue
		}
		if err := p.read(files, file, seen); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *Presets) read(files fs.FS, file string, seen map[string]bool) error {
	if seen[file] {
		return nil
	}
	seen[file] = true
	data, err := fs.ReadFile(files, file)
	if err != nil {
		return err
	}
	var content struct {
		Version                       int
		Include                       []string
		ConfigurePresets, TestPresets []map[string]any
	}
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &content); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	p.Version = max(p.Version, content.Version)
	for _, fields := range content.ConfigurePresets {
		p.configures = append(p.configures, preset{fields, file})
	}
	for _, fields := range content.TestPresets {
		p.tests = append(p.tests, preset{fields, file})
	}
	for _, included := range content.Include {
		if err := p.read(files, p.locate(p.macros(preset{file: file}, nil).expand(included), file), seen); err != nil {
			return err
		}
	}
	return nil
}

// inherited is a preset with all that it takes from its parents, of which the first wins.
func inherited(all []preset, name string, below ...string) (whole preset, found bool) {
	i := slices.IndexFunc(all, func(p preset) bool { return p.text("name") == name })
	if i < 0 || slices.Contains(below, name) {
		return preset{}, false
	}
	whole = preset{merged(all[i].fields, nil), all[i].file}
	parents, several := whole.fields["inherits"].([]any)
	if !several {
		parents = []any{whole.fields["inherits"]}
	}
	for _, parent := range parents {
		parentName, _ := parent.(string)
		if from, ok := inherited(all, parentName, append(below, name)...); ok {
			delete(from.fields, "hidden")
			if _, own := whole.fields["condition"]; own {
				delete(from.fields, "condition")
			}
			whole.fields = merged(whole.fields, from.fields)
		}
	}
	return whole, true
}

// merged is a new object with the fields of both. The first wins, also with a null.
func merged(own, parent map[string]any) map[string]any {
	both := map[string]any{}
	maps.Copy(both, parent)
	for name, value := range own {
		inner, isObject := value.(map[string]any)
		if outer, ok := both[name].(map[string]any); ok && isObject {
			value = merged(inner, outer)
		}
		both[name] = value
	}
	return both
}
