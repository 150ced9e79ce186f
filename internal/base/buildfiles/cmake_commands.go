package buildfiles

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// builtin plays a command that the project has not defined.
func (c *cmake) builtin(now command) {
	if strings.HasPrefix(now.name, "target_") || strings.HasPrefix(now.name, "end") || now.name == "install" {
		return
	}
	words := c.words(now.args)
	first, rest := at(words, 0), words[min(1, len(words)):]
	switch now.name {
	case "project":
		c.beginProject(first)
	case "set":
		c.assign(first, rest)
	case "unset":
		c.assign(first, slices.DeleteFunc(rest, func(word string) bool { return word == "CACHE" }))
	case "option":
		c.option(first, at(rest, 0), cmp.Or(at(rest, 1), "OFF"))
	case "cmake_dependent_option":
		c.dependentOption(first, rest)
	case "set_property":
		c.blind = c.blind || slices.Contains(rest, "TEST_INCLUDE_FILES")
		if first == "CACHE" && at(rest, 2) == "STRINGS" {
			c.offer(rest[0], items(strings.Join(rest[3:], ";")))
		} else if first == "CACHE" && at(rest, 2) == "VALUE" {
			c.cache[rest[0]] = unknown
		}
	case "include":
		c.includeNamed(first)
	case "include_guard":
		c.guarded[c.file] = true
	case "add_subdirectory", "subdirs":
		c.addFolder(first)
	case "enable_testing":
		c.enableTesting()
	case "add_executable":
		c.addTarget(c.relative() + "/" + first)
	case "message":
		if first == "FATAL_ERROR" || first == "SEND_ERROR" {
			c.refuse()
		}
	case "cmake_parse_arguments":
		c.parseKeywords(words)
	default:
		if !c.compute(now.name, words) {
			c.guess(now.name, words)
		}
	}
}

func (c *cmake) beginProject(name string) {
	isTop := "OFF"
	if c.nested = c.folder != c.top; !c.nested {
		isTop, c.project = "ON", name
		c.set("CMAKE_PROJECT_NAME", name)
	}
	c.set("PROJECT_NAME", name)
	for _, prefix := range []string{"PROJECT", name} {
		c.set(prefix+"_SOURCE_DIR", c.folder)
		c.set(prefix+"_BINARY_DIR", "/build"+c.relative())
		c.set(prefix+"_IS_TOP_LEVEL", isTop)
	}
}

func (c *cmake) assign(name string, words []string) {
	switch cache := slices.Index(words, "CACHE"); {
	case len(words) == 0:
		c.set(name, unset)
	case words[len(words)-1] == "PARENT_SCOPE":
		c.setInParent(name, strings.Join(words[:len(words)-1], ";"))
	case cache < 0:
		c.set(name, strings.Join(words, ";"))
	case at(words, cache+1) == "INTERNAL" || words[len(words)-1] == "FORCE":
		c.cache[name] = strings.Join(words[:cache], ";")
		if value, _ := c.variable(name); value != c.cache[name] {
			c.set(name, unset)
		}
	case at(words, cache+1) == "BOOL" || cache == 1 && isConstant(words[0]):
		c.option(name, at(words, cache+2), strings.Join(words[:cache], ";"))
	default:
		c.setDefault(name, strings.Join(words[:cache], ";"))
		c.declare(option{name: name, help: at(words, cache+2), file: c.file, line: c.line, on: maybe, nested: c.nested})
	}
}

func (c *cmake) setDefault(name, value string) {
	if _, given := c.cache[name]; !given {
		c.cache[name] = value
	}
}

func (c *cmake) option(name, help, initial string) {
	c.setDefault(name, initial)
	c.declareSwitch(name, help, c.value(name), false)
}

func (c *cmake) declareSwitch(name, help, value string, assumed bool) {
	o := option{name: name, help: help, file: c.file, line: c.line, on: isOn(value), others: []string{"ON"}, nested: c.nested, assumed: assumed}
	if o.on == yes || o.on == maybe && anyAmong(wordsOf(name), negatingWords) {
		o.others = []string{"OFF"}
	}
	if help != "" { // it may have been read before it was declared
		c.options = slices.DeleteFunc(c.options, func(known option) bool { return known.name == name && known.help == "" })
	}
	c.declare(o)
}

// offer gives a cache variable its choices.
func (c *cmake) offer(name string, choices []string) {
	if i := slices.IndexFunc(c.options, func(o option) bool { return o.name == name }); i >= 0 {
		c.options[i].others = slices.DeleteFunc(choices, func(choice string) bool { return choice == c.cache[name] || !isWord(choice) })
	}
}

func (c *cmake) dependentOption(name string, words []string) {
	available := yes
	for _, text := range items(at(words, 2)) {
		written, _ := parseArguments(text)
		available = min(available, c.holds(written))
	}
	if available == no {
		c.set(name, at(words, 3))
	} else {
		c.option(name, at(words, 0), at(words, 1))
	}
}

func (c *cmake) includeNamed(name string) {
	if name == "CTest" {
		c.option("BUILD_TESTING", "", "ON")
		if isOn(c.value("BUILD_TESTING")) != no {
			c.enableTesting()
		}
		return
	}
	for _, folder := range items(c.value("CMAKE_MODULE_PATH")) {
		if c.include(c.absolute(path.Join(folder, name+".cmake"))) {
			return
		}
	}
	isCMakes := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	if !c.include(c.absolute(name)) && !slices.ContainsFunc(strings.Fields("Check CMake CPack ExternalProject Feature FetchContent Find Generate GNU GoogleTest Install Test"), isCMakes) {
		c.unread, c.blind = true, c.blind || !isKnown(name)
	}
}

func (c *cmake) enableTesting() {
	c.testingEnabled = true
	if c.folder == c.top {
		c.notEnabled = false
	} else if c.enabledBelow == nil {
		c.enabledBelow = &Setting{File: inFiles(c.file), Line: c.line}
	}
}

func (c *cmake) addFolder(name string) {
	folder := c.absolute(name)
	if isVendored(strings.TrimPrefix(folder, c.top)) {
		return
	}
	c.scope = c.scope.inner()
	if !c.enter(folder) {
		c.addUnread(folder)
	}
	c.scope = c.scope.outer
}

// parseKeywords is cmake_parse_arguments, with which a project's own option macros often begin.
func (c *cmake) parseKeywords(words []string) {
	if at(words, 0) == "PARSE_ARGV" && len(words) > 2 {
		all := items(c.value("ARGV"))
		words = slices.Concat(words[2:], all[max(0, min(len(all), at(numbers(words[1]), 0))):])
	}
	if len(words) < 4 {
		return
	}
	switches, single, values := items(words[1]), items(words[2]), map[string][]string{}
	keywords := slices.Concat(switches, single, items(words[3]))
	const rest = "UNPARSED_ARGUMENTS"
	current := rest
	for _, word := range words[4:] {
		switch {
		case slices.Contains(switches, word):
			values[word], current = []string{"TRUE"}, rest
		case slices.Contains(keywords, word):
			current = word
		default:
			if values[current] = append(values[current], word); slices.Contains(single, current) {
				current = rest
			}
		}
	}
	for _, keyword := range append(keywords, rest) {
		c.set(words[0]+"_"+keyword, strings.Join(values[keyword], ";"))
	}
}

// compute plays the commands that set variables, and reports whether it is one.
func (c *cmake) compute(name string, words []string) bool {
	verb, last := name+" "+at(words, 0), at(words, len(words)-1)
	switch {
	case len(words) < 2:
		return false
	case verb == "list APPEND" || verb == "list PREPEND" || verb == "list INSERT" && len(words) > 2:
		before, _ := c.variable(words[1])
		if verb == "list INSERT" {
			words = slices.Delete(words, 2, 3)
		}
		c.set(words[1], strings.Join(append(items(before), words[2:]...), ";"))
	case verb == "string TOUPPER":
		c.set(last, strings.ToUpper(words[1]))
	case verb == "string TOLOWER":
		c.set(last, strings.ToLower(words[1]))
	case verb == "string COMPARE" && len(words) == 5 && among(words[1], "EQUAL NOTEQUAL") && isKnown(words[2]+words[3]):
		c.set(last, map[bool]string{false: "0", true: "1"}[(words[2] == words[3]) == (words[1] == "EQUAL")])
	case last == "GENERATOR_IS_MULTI_CONFIG", last == "PARENT_DIRECTORY" && c.folder == c.top:
		c.set(words[0], "")
	case name == "string" || name == "list" || name == "math" || name == "file" || name == "cmake_path":
		for _, result := range []string{words[1], last} {
			c.forget(result)
		}
	case among(strings.Split(name, "_")[0], "check try execute get") || among(name, "find_program find_library find_path find_file"):
		for _, result := range words {
			c.forget(result)
		}
	default:
		return false
	}
	return true
}

// forget is for an argument that may name a command's result.
func (c *cmake) forget(name string) {
	if _, cached := c.cache[name]; !cached && isWord(name) && !strings.HasPrefix(name, "CMAKE_") && !strings.HasPrefix(name, "PROJECT_") {
		c.set(name, unknown)
	}
}

// guess reads a command by its name, as it may come from a module that is not at hand.
func (c *cmake) guess(name string, words []string) {
	parts := strings.Split(name, "_")
	c.unread = c.unread || !among(parts[0], "add aux cmake configure cpack define enable export externalproject feature fetchcontent find generate include link mark pkg remove separate set source write")
	switch {
	case among(name, "fetchcontent_makeavailable cpmaddpackage"):
		c.blind = true
	case len(words) == 0:
	case anyAmong(parts, "add discover") && anyAmong(parts, "test tests gtest unittest"):
		if words[0] == "NAME" {
			words = words[1:]
		}
		c.addTest(at(words, 0), c.relative())
	case parts[len(parts)-1] == "option":
		c.option(words[0], at(words, 1), cmp.Or(at(words, slices.IndexFunc(words, isConstant)), unknown))
	case strings.Contains(name, "test") || slices.Contains(words, "TEST_INCLUDE_FILES") || name == "cmake_language":
		c.blind = true
	}
}
