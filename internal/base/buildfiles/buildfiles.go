// Package buildfiles reads a CMake or Meson project without running anything,
// to learn what turns its tests on and which build type it prefers. Of a
// Makefile it reads only single lines.
//
// A survey plays the build files with some settings, and counts the tests that
// it reaches. Whatever only a real run knows, such as whether a library is
// installed, is unknown, and both ways of a branch on it are played. The search
// compares surveys. So an option counts by what it guards, and its name only
// says how willingly it is changed.
package buildfiles

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// Project is a project as a spec has it. Options are found for cmake and meson alone.
type Project struct {
	Files  fs.FS
	System string
	// Dir is the project's folder in Files.
	Dir string
	// Defines are the settings that it is given already.
	Defines map[string]string
}

// Setting is a value for an option. File, in the project's Files, and Line are where that is declared or first read.
type Setting struct {
	Name, Value string
	File        string
	Line        int
}

// Defines writes settings as the value of a spec's `defines`.
func Defines(settings []Setting) string {
	var pairs []string
	for _, setting := range settings {
		pairs = append(pairs, setting.Name+": "+setting.Value)
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

// OptimisedDefault names the build type that the project takes when it is
// given none, if that is an optimised one and gives way to a debug build.
func (p Project) OptimisedDefault() string {
	optimised := func(name string) bool {
		return among(strings.ToLower(name), "release relwithdebinfo minsizerel debugoptimized minsize")
	}
	r := p.reader()
	own := r.survey(nil).buildType
	if !optimised(own) || optimised(r.survey([]Setting{{Name: "CMAKE_BUILD_TYPE", Value: "Debug"}, {Name: "buildtype", Value: "debug"}}).buildType) {
		return ""
	}
	return own
}

// These bound the work on a project that is huge, or loops.
const (
	largestFile    = 2 << 20
	longestValue   = 1 << 14
	deepestCall    = 40
	stepsInASurvey = 200_000
	stepsInAll     = 3_000_000
)

// reader makes the surveys of one project, and parses each file once.
type reader struct {
	Project
	cmakeFiles map[string][]command
	mesonFiles map[string][]*node
	surveys    map[string]*survey // by their settings
	steps      int
	// anySystem asks only whether there may be a test, on whatever system. Otherwise a native build on Linux is assumed.
	anySystem bool
}

func (p Project) reader() *reader {
	return &reader{Project: p, cmakeFiles: map[string][]command{}, mesonFiles: map[string][]*node{}, surveys: map[string]*survey{}}
}

// inFiles turns a survey's path, which is absolute with Files as its root, into one of Files.
func inFiles(file string) string { return path.Join(".", path.Clean("/"+file)) }

func (r *reader) text(file string) string { return Text(r.Files, inFiles(file), largestFile) }

// Text is empty for a file that is too large, or that cannot be read, which the build will complain of.
func Text(files fs.FS, file string, largest int64) string {
	if info, err := fs.Stat(files, file); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return ""
	}
	data, _ := fs.ReadFile(files, file)
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\uFEFF"), "\r\n", "\n")
}

func (r *reader) exists(file string) bool {
	_, err := fs.Stat(r.Files, inFiles(file))
	return err == nil
}

func (r *reader) survey(settings []Setting) *survey {
	given := map[string]string{}
	maps.Copy(given, r.Defines)
	for _, setting := range settings {
		given[setting.Name] = setting.Value
	}
	key := fmt.Sprint(given)
	if s := r.surveys[key]; s != nil {
		return s
	}
	s := &survey{toFirstTest: r.anySystem}
	r.surveys[key] = s
	switch r.System {
	case "cmake":
		playCMake(r, s, given)
	case "meson":
		playMeson(r, s, given)
	}
	r.steps += s.steps + 10*len(s.options) // what is kept of it counts too
	return s
}

// among reports whether a word is in a list with spaces.
func among(word, list string) bool {
	if strings.Contains(list, word) {
		for each := range strings.FieldsSeq(list) {
			if each == word {
				return true
			}
		}
	}
	return false
}

func anyAmong(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return among(word, list) })
}

// at is an item of a list, or the zero value past its ends.
func at[T any](list []T, index int) (item T) {
	if index >= 0 && index < len(list) {
		return list[index]
	}
	return item
}
