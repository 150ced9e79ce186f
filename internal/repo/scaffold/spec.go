package scaffold

import (
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"example.com/specc/internal/base/buildfiles"
	"example.com/specc/internal/model/licence"
	"example.com/specc/internal/repo/reuse"
	"example.com/specc/runner/stamp"
)

// Name chooses a name for the spec that no workflow has.
func Name(repo fs.FS) string {
	name := "sanitizers"
	for n := 2; ; n++ {
		if taken, _ := fs.Glob(repo, ".github/workflows/"+name+".y*ml"); taken == nil { // the pattern is well formed
			return name
		}
		name = "sanitizers-" + strconv.Itoa(n)
	}
}

// Path is the file of the spec with that name.
func Path(name string) string { return stamp.SpecDir + "/" + name + ".yaml" }

// Spec writes a spec with a job for each project, whose cells can run on the machine.
// It runs on pushes to that branch alone, or each commit of a pull request would start two runs.
func Spec(repo fs.FS, projects []Job, machine Machine, branch string) []byte {
	var spec strings.Builder
	// The spec is the user's from now on, so it names specc only where every file must name someone.
	if reuse.IsFollowed(repo) {
		spec.WriteString(licence.Tags("# ") + "\n")
	}
	spec.WriteString(`# yaml-language-server: $schema=../../.specc/schema.json
# This is GitHub's workflow syntax, plus specc's keys. Try a change with
# ` + "`specc run`, then `specc generate`" + ` and commit what it writes.
on:
  push: {branches: [` + branchFilter(branch) + `]}
  pull_request:
jobs:
`)
	ids := map[string]bool{}
	for i, project := range projects {
		id := "test"
		if len(projects) > 1 {
			id += "-" + notInID.ReplaceAllString(project.Dir, "-")
		}
		if ids[strings.ToLower(id)] {
			id += "-" + strconv.Itoa(i+1)
		}
		ids[strings.ToLower(id)] = true
		fmt.Fprintf(&spec, "  %s:\n", id)
		for line := range strings.Lines(job(repo, project, machine)) {
			spec.WriteString("    " + line)
		}
	}
	return []byte(spec.String())
}

var (
	notInID = regexp.MustCompile(`[^A-Za-z0-9_]+`)
	// plainPath is a path that YAML reads as text, in braces too.
	plainPath = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_./-]*$`)
)

func job(repo fs.FS, project Job, machine Machine) string {
	advice := project.advice
	for _, fixed := range project.compilers {
		advice.Settings = append(advice.Settings, fixed.Setting)
	}
	var keys []string
	if dir := project.Dir; dir != "." {
		if !plainPath.MatchString(dir) || strings.EqualFold(dir, "null") {
			dir = strconv.Quote(dir)
		}
		keys = append(keys, "dir: "+dir)
	}
	if advice.Preset != "" {
		keys = append(keys, "preset: "+advice.Preset)
	} else if advice.Settings != nil {
		keys = append(keys, "defines: "+buildfiles.Defines(advice.Settings))
	}
	text := "project: " + project.System + "\n"
	if keys != nil {
		text = fmt.Sprintf("project: {system: %s, %s}\n", project.System, strings.Join(keys, ", "))
	}
	if project.ownType != "" {
		text = fmt.Sprintf("# The cells are debug builds. For the project's own default, put `type: %s` into `project`.\n", project.ownType) + text
	}
	if _, err := fs.Stat(repo, ".gitmodules"); err == nil {
		text += "checkout: {submodules: recursive}\n"
	}
	text += "# Each combination is a cell, which builds the project and runs its tests.\nmatrix:\n"
	for line := range strings.Lines(matrix(project.System, machine)) {
		text += "  " + line
	}
	if advice.TestPreset != "" {
		text += "steps:\n  - build\n  - test: {preset: " + advice.TestPreset + "}\n"
	}
	return text + "# coverage: true\n# packages: [libssl-dev]\n"
}

func matrix(system string, machine Machine) string {
	switch {
	case system == "go":
		return "toolchain: go # or versions: [go-1.25, go-1.26]\nsanitizer: [none, race]\n"
	case system == "cargo":
		return "toolchain: rust\ninclude:\n  # Rust's sanitizers need nightly.\n  - {toolchain: rust-nightly, sanitizer: asan}\n"
	case machine.OS == "darwin":
		return "target: macos-latest\ntoolchain: apple-clang\nsanitizer: [asan+ubsan, tsan]\n"
	case machine.OS == "windows" && (system == "make" || system == "autotools"):
		return "target: windows-latest\ntoolchain: mingw\n" // their rules are written for gcc's options
	case machine.OS == "windows":
		return "target: windows-latest\ntoolchain: msvc\nsanitizer: [none, asan]\n"
	}
	return fmt.Sprintf("toolchain: [%s] # or versions: gcc-14, clang-18\nsanitizer: [asan+ubsan, tsan]\n", strings.Join(machine.Compilers, ", "))
}
