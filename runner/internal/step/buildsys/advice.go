package buildsys

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.com/specc/internal/base/buildargs"
	"example.com/specc/internal/base/buildfiles"
	"example.com/specc/runner/internal/say"
)

// files are those of the checkout, or of the project if that lies outside, and its folder among them.
func (p *project) files() (root string, files fs.FS, dir string) {
	dir, err := filepath.Rel(p.w.Root, p.source)
	if root = p.w.Root; err != nil || !filepath.IsLocal(dir) {
		root, dir = p.source, "."
	}
	return root, os.DirFS(root), filepath.ToSlash(dir)
}

// asWritten is the project's build files, with all that the cell defines.
func (p *project) asWritten() buildfiles.Project {
	var preset cmakePreset
	_, _ = p.w.Load(presetRecord, &preset) // there is none before CMake has configured
	defines := map[string]string{}
	for name, value := range preset.Variables {
		defines[name] = value
	}
	settings := slices.Clone(p.defines)
	for i, arg := range p.args {
		if setting, ok := strings.CutPrefix(arg, "-D"); ok || p.Name == "make" || i > 0 && p.args[i-1] == "-D" {
			settings = append(settings, setting)
		}
	}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		if p.Name == "cmake" {
			name, _, _ = strings.Cut(name, ":")
		}
		defines[name] = value
	}
	_, files, dir := p.files()
	return buildfiles.Project{Files: files, System: p.Name, Dir: dir, Defines: defines}
}

// noteOptimisedDefault is for a cell that is a debug build only because its spec names no type.
func (p *project) noteOptimisedDefault() {
	project := p.asWritten()
	if p.buildType != "" || p.w.Cell.Project.Optimize || buildargs.Mentions(p.args, "--buildtype") ||
		project.Defines["CMAKE_BUILD_TYPE"]+project.Defines["buildtype"]+project.Defines["optimization"] != "" {
		return
	}
	if own := project.OptimisedDefault(); own != "" {
		p.w.Note("this is a debug build, and the project's own default is %s; to test that, put `type: %[1]s` into `project`", own)
	}
}

// noteFixedCompilers names the remedy for a Makefile that passes over the cell's compiler.
func (p *project) noteFixedCompilers() {
	toolchain := p.w.Cell.Toolchain
	own := words(filepath.Base(p.w.Text(toolchain.CC)), filepath.Base(p.w.Text(toolchain.CXX)))
	fixed := p.asWritten().FixedCompilers()
	other := slices.IndexFunc(fixed, func(f buildfiles.FixedCompiler) bool { return !slices.Contains(own, f.Program) })
	if toolchain.CC == "" || other < 0 {
		return
	}
	var settings []buildfiles.Setting
	for _, f := range fixed {
		settings = append(settings, f.Setting)
	}
	f := fixed[other]
	p.w.Note("%s:%d sets %s to %s; to build with the cell's compiler, %s", say.Own(f.File), f.Line, say.Own(f.Name), f.Program, p.edit("defines: "+buildfiles.Defines(settings)))
}

// remedy is the end of a message about missing tests: the change that likely brings them, if one is found.
func (r *testRun) remedy() say.Text {
	p := r.project
	project := p.asWritten()
	advice := buildfiles.Advice{Settings: project.TestSettings()}
	if len(advice.Settings) == 0 && p.preset+r.filter+r.exclude == "" && len(r.labels)+len(r.excludeLabels) == 0 {
		advice = project.Advise(runtime.GOOS)
	}
	switch {
	case len(advice.Settings) > 0:
		first := advice.Settings[0]
		return say.Sprintf("; the option %s (%s:%d) likely turns them on: %s", first.Name, say.Own(first.File), first.Line, p.edit("defines: "+buildfiles.Defines(advice.Settings)))
	case advice.Preset != "" && advice.TestPreset == "":
		return say.Sprintf("; the preset %s likely turns them on: %s", advice.Preset, p.edit("preset: "+advice.Preset))
	case advice.Preset != "":
		return say.Sprintf("; the preset %s likely turns them on: %s, and add the step `test: {preset: %s}`", advice.Preset, p.edit("preset: "+advice.Preset), advice.TestPreset)
	}
	var steps []string
	for _, folder := range p.testedFolders() {
		if strings.Contains(folder, " ") {
			steps = append(steps, fmt.Sprintf("`test: {args: [--test-dir, %q]}`", folder))
		} else {
			steps = append(steps, "`test: {args: --test-dir "+folder+"}`")
		}
	}
	if steps != nil {
		return say.Sprintf("; enable_testing() is not called at the top of the project, so add the step %s", strings.Join(steps, " and the step "))
	}
	return say.Text{}
}

// edit gives the whole line where the spec may have the short form, `project: cmake`.
func (p *project) edit(key string) say.Text {
	if spec := p.w.Cell.Project; spec.Dir == "" && p.preset+p.buildType == "" && len(p.defines)+len(p.args) == 0 {
		return say.Sprintf("write `project: {system: %s, %s}`", say.Own(p.Name), key)
	}
	return say.Sprintf("put `%s` into `project`", key)
}

// testedFolders finds the highest folders with a list of tests, if the top has none.
func (p *project) testedFolders() []string {
	if p.Name != "cmake" {
		return nil
	}
	var folders []string
	for _, name := range p.ctestFiles() {
		if path.Base(name) == "CTestTestfile.cmake" && !strings.HasPrefix(name, "_deps/") {
			folders = append(folders, path.Dir(name))
		}
	}
	if slices.Contains(folders, ".") {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(folders), func(folder string) bool { return slices.Contains(folders, path.Dir(folder)) })
}

// whyNoTests explains a step without a filter that found no test.
func (r *testRun) whyNoTests() say.Text {
	remedy := r.remedy()
	if needs := map[string]say.Own{"cmake": "enable_testing() and add_test()", "meson": "test()"}[r.Name]; remedy.IsZero() && needs != "" && r.format == "" {
		if remedy = r.unregisteredRemedy(); remedy.IsZero() {
			remedy = say.Sprintf("; the project needs %s, which an option may switch on", needs)
		}
	}
	return say.Sprintf("%s%s", r.whyNone, remedy)
}
