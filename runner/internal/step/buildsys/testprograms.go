package buildsys

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/buildfiles"
	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/say"
)

// A project may build test programs that it does not register, or register some that it does not build.

// These keep a suggested line short enough to read. Targets may have a group to stand for them.
const (
	mostNamedPrograms = 30
	mostNamedTargets  = 8
)

// builtFiles lists the regular files in the build folder, but for those in folders of some names.
func (p *project) builtFiles(without ...string) (names []string) {
	_ = fs.WalkDir(os.DirFS(p.w.Build.Path()), ".", func(name string, entry fs.DirEntry, err error) error { // the callback returns no error
		switch {
		case err != nil:
		case entry.IsDir() && slices.Contains(without, entry.Name()):
			return fs.SkipDir
		case entry.Type().IsRegular():
			names = append(names, name)
		}
		return nil
	})
	return names
}

func isExecutable(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0
}

// startScript starts programs in a folder of the build. It needs no quotes in YAML.
func startScript(folder string, programs []string) string {
	return strings.Join(slices.Concat(words(`cd "`+filepath.ToSlash(filepath.Join("$SPECC_BUILD", folder))+`"`), each("./", programs)), " && ")
}

// unregisteredRemedy is for a build folder in which no test is registered.
func (p *project) unregisteredRemedy() say.Text {
	programs := slices.DeleteFunc(p.builtFiles("CMakeFiles", "_deps", "meson-private", "subprojects"), func(name string) bool {
		return path.Ext(name) != "" || !buildfiles.NamesTests(path.Base(name)) || !isExecutable(p.w.Build.Path(name))
	})
	if len(programs) == 0 {
		return say.Text{}
	}
	script := startScript(".", programs[:min(len(programs), mostNamedPrograms)])
	if len(programs) > mostNamedPrograms {
		script += " && …"
	}
	return say.Sprintf("; it builds tests that it does not register, so likely add `steps: [build, test: {run: %s}]`", script)
}

// absentPrograms watches ctest's output for the programs that it cannot find.
type absentPrograms struct {
	testlog.Reader
	names []string
}

func (a *absentPrograms) Line(line []byte) {
	if program, absent := bytes.CutPrefix(line, []byte("Unable to find executable: ")); absent {
		a.names = append(a.names, strings.TrimSuffix(filepath.Base(string(program)), ".exe"))
	}
	a.Reader.Line(line)
}

// noteUnbuilt names the targets that EXCLUDE_FROM_ALL, or the step's own targets, have kept from the build.
func (c cmake) noteUnbuilt(programs []string) {
	if programs == nil {
		return
	}
	var unbuilt, groups []string
	_ = readLines(c.w.Build.Path("CMakeFiles", "TargetDirectories.txt"), func(line []byte) { // without it there is only no note
		switch target := strings.TrimSuffix(path.Base(string(line)), ".dir"); {
		case slices.Contains(programs, target):
			unbuilt = append(unbuilt, target)
		case target != "test" && buildfiles.NamesTests(target):
			groups = append(groups, target)
		}
	})
	switch {
	case unbuilt == nil:
		return
	case len(unbuilt) > mostNamedTargets && groups != nil:
		unbuilt = groups[:1]
	case len(unbuilt) > mostNamedPrograms:
		unbuilt = append(unbuilt[:mostNamedPrograms], "…")
	}
	c.w.Note("the build left out programs that the tests need; likely add `steps: [build: {targets: [all, %s]}, test]`", strings.Join(unbuilt, ", "))
}
