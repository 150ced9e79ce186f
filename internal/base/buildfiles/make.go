package buildfiles

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Makefile is the text of the file that make reads in the project's folder, and its name in Files.
func (p Project) Makefile() (text, file string) {
	r := p.reader()
	for _, name := range []string{"GNUmakefile", "makefile", "Makefile"} {
		if file = path.Join(p.Dir, name); r.exists(file) {
			return r.text(file), file
		}
	}
	return "", ""
}

// FixedCompiler is a variable that a Makefile sets to a compiler by name. Its
// Setting hands it the cell's compiler instead, with the same flags.
type FixedCompiler struct {
	Setting
	Program string
}

// FixedCompilers leaves out a variable that one value cannot stand for, since
// make ignores every assignment to a variable that is on its command line.
func (p Project) FixedCompilers() (fixed []FixedCompiler) {
	var (
		// Names such as HOSTCC or CLANG mean that very compiler.
		assignment = regexp.MustCompile(`^ *([^\t#:=]+: *)?(?:export +)?(CC|CXX|CPP|CPPC|CCC|COMPILER|LD|LINK|LINKER)[ \t]*(:*|[?+!])=([^#]*)`)
		compiler   = regexp.MustCompile(`^(?:\$[({]\w+[)}])?((?:gcc|clang|g\+\+|clang\+\+)(?:-[\d.]+)?)((?: -[\w=+./-]+)*)$`)
		unfit      = map[string]bool{}
	)
	text, file := p.Makefile()
	// What follows the Makefile's own lines can only speak against a setting.
	own := strings.Count(text, "\n") + 1
	for i, line := range strings.Split(text+"\n"+p.otherMakefiles(text, file), "\n") {
		match := assignment.FindStringSubmatch(line)
		// The environment, which has these two, wins over ?=.
		if match == nil || match[3] == "?" && among(match[2], "CC CXX") {
			continue
		}
		name, named := match[2], compiler.FindStringSubmatch(strings.Join(strings.Fields(match[4]), " "))
		if _, given := p.Defines[name]; given || named == nil || among(match[3], "+ !") {
			unfit[name] = true
			continue
		}
		value := "$CC" + named[2]
		if strings.Contains(named[1], "++") {
			value = "$CXX" + named[2]
		}
		if earlier := slices.IndexFunc(fixed, func(f FixedCompiler) bool { return f.Name == name }); earlier >= 0 {
			unfit[name] = unfit[name] || fixed[earlier].Value != value
		} else if i < own && match[1] == "" {
			fixed = append(fixed, FixedCompiler{Setting{name, value, file, i + 1}, named[1]})
		} else {
			unfit[name] = true
		}
	}
	return slices.DeleteFunc(fixed, func(f FixedCompiler) bool { return unfit[f.Name] })
}

// otherMakefiles is the text of those that a Makefile names, by their file or their folder.
// make hands its command line down to them.
func (p Project) otherMakefiles(text, file string) string {
	var others strings.Builder
	r, seen := p.reader(), map[string]bool{file: true}
	for _, word := range regexp.MustCompile(`\w[\w./-]*`).FindAllString(text, -1) {
		name := path.Join(p.Dir, word)
		if seen[name] {
			continue
		}
		seen[name] = true
		if strings.Contains(strings.ToLower(path.Base(name)), "makefile") || among(path.Ext(name), ".mk .mak") {
			others.WriteString(r.text(name) + "\n")
		} else if r.exists(name) {
			inner, _ := Project{Files: p.Files, Dir: name}.Makefile()
			others.WriteString(inner + "\n")
		}
	}
	return others.String()
}
