package buildsys

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.com/specc/internal/base/buildargs"
	"example.com/specc/internal/base/cmakepresets"
	"example.com/specc/runner/internal/say"
)

// testPreset reads the step's test preset. Without one it says nothing.
func (c cmake) testPreset(step testStep) (cmakepresets.Test, error) {
	_, inArgs := buildargs.ForCTest(step.args)
	name := cmp.Or(step.testPreset, inArgs)
	if name == "" {
		return cmakepresets.Test{}, nil
	}
	root, files, dir := c.files()
	presets, err := cmakepresets.Read(files, dir, cmakepresets.Place{Root: filepath.ToSlash(root), OS: runtime.GOOS, Env: c.w.Env.Copy()})
	if err != nil {
		return cmakepresets.Test{}, say.Errorf("reading the test preset %s: %w", name, err)
	}
	var names []string
	for _, preset := range presets.Tests() {
		if names = append(names, preset.Name); preset.Name == name {
			return preset, nil
		}
	}
	return cmakepresets.Test{}, say.Errorf("the project has no test preset %s for this machine; it has %s", name, cmp.Or(some(names), "none"))
}

// checkTestPreset says where a preset does not fit the cell.
func (c cmake) checkTestPreset(r *testRun, preset cmakepresets.Test) error {
	if r.sharded() && slices.Contains(preset.Args(), "-I") {
		return say.Errorf("the test preset %s chooses tests by number, and so do shards; remove one of the two", preset.Name)
	}
	if preset.Name != "" && preset.Configure != c.preset {
		c.w.Note("the test preset %s is meant for another build than this cell's; for that one, put `preset: %s` into `project`", preset.Name, preset.Configure)
	}
	return nil
}

// inCellsFolder leads a preset's paths away from its own build folder, which may hold programs of another build.
func (c cmake) inCellsFolder(text string, preset cmakepresets.Test) (moved string) {
	if preset.BinaryDir == "" || preset.BinaryDir == filepath.ToSlash(c.source) {
		return text
	}
	for {
		before, after, found := strings.Cut(text, preset.BinaryDir)
		switch {
		case !found:
			return moved + text
		case after == "" || strings.ContainsRune(`/\:; `, rune(after[0])):
			moved += before + filepath.ToSlash(c.w.Build.Path())
		default:
			moved += before + preset.BinaryDir
		}
		text = after
	}
}
