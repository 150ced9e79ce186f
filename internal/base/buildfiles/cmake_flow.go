package buildfiles

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// sourceRoot stands for the root of Files in CMake's variables, so that a path elsewhere is told apart.
const sourceRoot = "/source/"

// cmake plays a project's CMake files.
type cmake struct {
	*survey
	reader         *reader
	scope          *scope
	cache          map[string]string
	functions      map[string]function
	macroArguments map[string]string
	guarded        map[string]bool

	top, folder string
	// file and line are those of the outermost call, which for an option is where the user would look.
	file   string
	line   int
	inCall bool
	// nested says that the folder has a project() of its own.
	nested         bool
	testingEnabled bool
}

type function struct {
	parameters []string
	body       []command
	isMacro    bool
}

func playCMake(r *reader, s *survey, given map[string]string) {
	top := path.Join(sourceRoot, r.Dir)
	c := &cmake{survey: s, reader: r, cache: given, functions: map[string]function{}, guarded: map[string]bool{}, top: top}
	c.scope = &scope{values: map[string]string{"CMAKE_SOURCE_DIR": top, "CMAKE_BINARY_DIR": "/build"}}
	if !r.anySystem {
		maps.Copy(c.scope.values, map[string]string{"CMAKE_VERSION": "3.28.0", "CMAKE_GENERATOR": "Ninja", "CMAKE_SYSTEM_NAME": "Linux", "UNIX": "1"})
	}
	s.notEnabled = true
	c.enter(top)
	s.buildType = c.value("CMAKE_BUILD_TYPE")
	if !c.testingEnabled {
		s.tests, s.sure, s.weight = 0, 0, 0
	}
}

func (c *cmake) exists(file string) bool { return c.reader.exists(file) }

// relative is the present folder below the project's.
func (c *cmake) relative() string { return strings.TrimPrefix(c.folder, c.top) }

func (c *cmake) absolute(file string) string {
	if path.IsAbs(file) {
		return path.Clean(file)
	}
	return path.Join(c.folder, file)
}

// enter plays a folder's list, and reports whether it has one.
func (c *cmake) enter(folder string) bool {
	defer func(folder string, nested bool) { c.folder, c.nested = folder, nested }(c.folder, c.nested)
	c.folder = folder
	c.set("CMAKE_CURRENT_SOURCE_DIR", folder)
	c.set("CMAKE_CURRENT_BINARY_DIR", "/build"+c.relative())
	return c.include(folder + "/CMakeLists.txt")
}

// include plays a file, and reports whether there is one.
func (c *cmake) include(file string) bool {
	inside, ok := strings.CutPrefix(file, sourceRoot)
	if !ok || !isKnown(file) {
		return false
	}
	commands, parsed := c.reader.cmakeFiles[inside]
	if !parsed {
		commands = parseCMake(c.reader.text(inside))
		c.reader.cmakeFiles[inside] = commands
	}
	if len(commands) == 0 || c.guarded[inside] {
		return len(commands) > 0
	}
	outerFile, outerLine, inCall, arguments := c.file, c.line, c.inCall, c.macroArguments
	c.setFile(inside)
	c.inCall, c.macroArguments = false, nil
	c.frame(func() flow { return c.play(commands) })
	c.setFile(outerFile)
	c.line, c.inCall, c.macroArguments = outerLine, inCall, arguments
	return true
}

func (c *cmake) setFile(file string) {
	c.file = file
	c.set("CMAKE_CURRENT_LIST_DIR", path.Dir(sourceRoot+file))
}

func (c *cmake) play(commands []command) flow {
	for i := 0; i < len(commands) && c.step(); i++ {
		now, left := commands[i], onward
		if !c.inCall {
			c.line = now.line
		}
		body := commands[i+1 : min(len(commands), i+max(1, now.span))]
		switch now.name {
		case "if":
			left = c.choose(commands[i:])
		case "elseif", "else": // choose has played them
		case "while":
			c.blind = c.blind || slices.ContainsFunc(body, func(inner command) bool {
				return inner.name == "add_subdirectory" || strings.Contains(inner.name, "test")
			})
		case "foreach":
			left = c.loop(c.words(now.args), body)
		case "function", "macro":
			if words := c.words(now.args); len(words) > 0 {
				c.functions[strings.ToLower(words[0])] = function{words[1:], body, now.name == "macro"}
			}
		case "return":
			left = endFile
		case "break":
			left = endLoop
		case "continue":
			left = nextTurn
		default:
			left = c.call(now)
		}
		if left != onward {
			return left
		}
		i += len(body)
	}
	return onward
}

// choose plays the branches of the if() with which the commands begin.
func (c *cmake) choose(commands []command) flow {
	for doubted := false; len(commands) > 0 && among(commands[0].name, "if elseif else"); {
		clause, taken := commands[0], yes
		end := min(len(commands), max(1, clause.span))
		if clause.name != "else" {
			taken = c.holds(clause.args)
		}
		if taken == yes && !doubted {
			return c.play(commands[1:end])
		}
		if taken != no {
			c.playInDoubt(commands[1:end])
			doubted = true
		}
		if commands = commands[end:]; taken == yes {
			break
		}
	}
	return onward
}

// playInDoubt leaves unknown whatever the commands change.
func (c *cmake) playInDoubt(commands []command) {
	inner := c.scope.inner()
	inner.isBranch, c.scope = true, inner
	c.branch(func() flow { return c.play(commands) })
	c.scope = inner.outer
	for name, value := range inner.values {
		if before, _ := c.variable(name); before != value && name != "CMAKE_BUILD_TYPE" && name != "CMAKE_MODULE_PATH" {
			value = unknown
		}
		c.set(name, value)
	}
}

func (c *cmake) loop(words []string, body []command) flow {
	if len(words) == 0 {
		return onward
	}
	values := words[1:]
	switch at(values, 0) {
	case "RANGE":
		values = []string{unknown}
	case "IN":
		values = nil
		mode := ""
		for _, word := range words[2:] {
			if among(word, "LISTS ITEMS ZIP_LISTS") {
				mode = word
			} else if mode == "ITEMS" {
				values = append(values, word)
			} else {
				values = append(values, items(c.value(word))...)
			}
		}
	}
	for _, value := range values {
		c.set(words[0], value)
		if left := c.frame(func() flow { return c.play(body) }); left == endFile {
			return left
		} else if left == endLoop || !c.step() {
			break
		}
	}
	return onward
}

func (c *cmake) call(now command) flow {
	f, defined := c.functions[now.name]
	if !defined || now.name == "add_test" || now.name == "option" { // a wrapper of these calls the real one as _NAME
		c.builtin(now)
		return onward
	}
	words := c.words(now.args)
	bound := map[string]string{
		"ARGC": strconv.Itoa(len(words)), "ARGV": strings.Join(words, ";"), "ARGN": strings.Join(words[min(len(words), len(f.parameters)):], ";"),
	}
	for i, word := range slices.Concat(words, []string{"", "", ""}) {
		bound["ARGV"+strconv.Itoa(i)] = word
	}
	for i, name := range f.parameters {
		bound[name] = at(words, i)
	}
	defer func(s *scope, arguments map[string]string, inCall bool) {
		c.scope, c.macroArguments, c.inCall = s, arguments, inCall
	}(c.scope, c.macroArguments, c.inCall)
	c.macroArguments, c.inCall = bound, true
	if !f.isMacro {
		c.scope, c.macroArguments = c.scope.inner(), nil
		maps.Copy(c.scope.values, bound)
	}
	if left := c.frame(func() flow { return c.play(f.body) }); f.isMacro {
		return left
	}
	return onward
}
