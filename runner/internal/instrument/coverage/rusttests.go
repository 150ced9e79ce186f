package coverage

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

// testCode gives the lines of Rust files that only a build of tests has. It follows each
// crate's modules from its root, since a file does not say that it was declared for tests.
func testCode(w workspace.Workspace, compiles []wrapper.Compile, files []string) map[string]map[int]bool {
	m := moduleTree{root: w.Root, tests: map[string]map[int]bool{}, inProduct: map[string]bool{}}
	for _, crate := range compiles {
		if crate.Language != facts.Rust {
			continue
		}
		if file, own := w.SourcePath(crate.Sources[0]); own {
			m.visit(file, path.Dir(file), m.isTestTarget(file))
		}
	}
	for _, file := range files {
		if path.Ext(file) == ".rs" && m.tests[file] == nil {
			m.visit(file, strings.TrimSuffix(file, ".rs"), m.isTestTarget(file))
		}
	}
	return m.tests
}

type moduleTree struct {
	root  string
	tests map[string]map[int]bool
	// inProduct holds the files that some crate has also outside of its tests.
	inProduct map[string]bool
}

// isTestTarget holds in a package's folders of tests and benchmarks.
func (m moduleTree) isTestTarget(file string) bool {
	for dir := path.Dir(file); dir != "." && !disk.Exists(m.root, dir, "Cargo.toml"); dir = path.Dir(dir) {
		if name := path.Base(dir); (name == "tests" || name == "benches") && disk.Exists(m.root, path.Dir(dir), "Cargo.toml") {
			return true
		}
	}
	return false
}

// visit reads a file, whose own modules lie in dir.
func (m moduleTree) visit(file, dir string, isTest bool) {
	if m.inProduct[file] || isTest && m.tests[file] != nil {
		return
	}
	source, err := os.ReadFile(filepath.Join(m.root, file))
	if err != nil {
		return
	}
	scan := rustFile{m, file, map[int]bool{}, map[int]bool{}}
	m.tests[file], m.inProduct[file] = scan.testLines, !isTest
	scan.walk(tokenize(string(source)), dir, path.Dir(file), isTest)
	for line := range scan.productLines {
		delete(scan.testLines, line)
	}
}

// rustFile sorts a file's lines. One that has both kinds of code is the product's.
type rustFile struct {
	moduleTree
	name                    string
	testLines, productLines map[int]bool
}

// walk goes through a file or a group. Modules lie in dir, and a path attribute starts at pathDir.
func (f rustFile) walk(t tokens, dir, pathDir string, isTest bool) {
	testsEnd, modulePath := 0, ""
	for i := 0; i < len(t); i = t.past(i) {
		// Any of an item's attributes may be the one.
		for j := i; t.at(j) == "#" && (t.at(j+1) == "[" || t.at(j+1) == "!" && t.at(j+2) == "["); j = t.past(j + 1) {
			isInner := t.at(j+1) == "!"
			if isInner {
				j++
			}
			switch attribute := t.inner(j + 1); {
			case attribute.at(0) == "path":
				modulePath = attribute.unquoted(2)
			case attribute.marksTest() && isInner:
				isTest = true
			case attribute.marksTest() && i > 0 && t.at(i-1) == "if": // in cfg_if!, whose else is the product's
				testsEnd = t.past(t.past(j + 1))
			case attribute.marksTest():
				testsEnd = max(testsEnd, t.itemEnd(j))
			}
		}
		inTest, last := isTest || i < testsEnd, t[t.past(i)-1]
		if inTest {
			for line := t[i].line; line <= last.line+strings.Count(last.text, "\n"); line++ {
				f.testLines[line] = true
			}
		} else {
			f.productLines[t[i].line], f.productLines[last.line] = true, true
		}
		switch name := t.at(i + 1); {
		case t.at(i) == "mod" && t.at(i+2) == ";" && modulePath != "":
			file := path.Join(pathDir, modulePath)
			f.visit(file, path.Dir(file), inTest)
			modulePath = ""
		case t.at(i) == "mod" && t.at(i+2) == ";":
			f.visit(path.Join(dir, name+".rs"), path.Join(dir, name), inTest)
			f.visit(path.Join(dir, name, "mod.rs"), path.Join(dir, name), inTest)
		case t.at(i) == "include" && name == "!":
			f.visit(path.Join(path.Dir(f.name), t.unquoted(i+3)), dir, inTest)
		case t.at(i) == "{" && i >= 2 && t.at(i-2) == "mod":
			below := path.Join(dir, cmp.Or(modulePath, t.at(i-1)))
			f.walk(t.inner(i), below, below, inTest)
			modulePath = ""
		case t.past(i) > i+1:
			f.walk(t.inner(i), dir, pathDir, inTest)
		}
	}
}

// marksTest holds for the attribute of a test, such as tokio::test, and for a cfg that only tests meet.
func (t tokens) marksTest() bool {
	if t.at(0) == "cfg" {
		return t.inner(1).withoutTests() == never
	}
	end := slices.IndexFunc(t, func(each token) bool { return each.text == "(" })
	if end < 0 {
		end = len(t)
	}
	return end > 0 && slices.Contains([]string{"test", "bench", "rstest", "test_case"}, t[end-1].text)
}

// Whether a condition holds.
const never, sometimes, always = -1, 0, 1

// withoutTests evaluates a cfg's condition for a build that is not of tests.
func (t tokens) withoutTests() int {
	var operands []int
	for rest := t.inner(1); t.at(1) == "(" && len(rest) > 0; {
		end := 0
		for end < len(rest) && rest.at(end) != "," {
			end = rest.past(end)
		}
		operands, rest = append(operands, rest[:end].withoutTests()), rest[min(end+1, len(rest)):]
	}
	switch t.at(0) {
	case "test", "doctest":
		return never
	case "all":
		return slices.Min(append(operands, always))
	case "any":
		return slices.Max(append(operands, never))
	case "not":
		return -slices.Max(append(operands, never))
	}
	return sometimes
}

// itemEnd is the place after the item, statement, field or arm that starts at i.
func (t tokens) itemEnd(i int) int {
	// A list's comma ends a field or an arm, but these may have one among their generics.
	declarations := []string{"fn", "impl", "struct", "enum", "union", "trait", "type", "let", "const", "static"}
	for declares, inValue := false, false; i < len(t); {
		first := t.at(i)
		// A type or a value may have such a word too, as in *const.
		inValue = inValue || first == ":" || first == "="
		i, declares = t.past(i), declares || !inValue && slices.Contains(declarations, first)
		// Generic arguments in a call have commas too.
		if first == ":" && t.at(i) == "<" {
			for depth := 0; i < len(t) && (t.at(i) == "<" || depth > 0); i = t.past(i) {
				depth += strings.Count(t.at(i), "<") - strings.Count(t.at(i), ">")
			}
		}
		continued := slices.Contains([]string{"else", "=", ".", "?", "|", ";", ",", ">"}, t.at(i))
		if first == ";" || first == "," && !declares || first == "{" && !continued {
			break
		}
	}
	return i
}
