package buildfiles

import "strings"

const (
	// unknown stands in a value for a part that only a real run knows.
	unknown = "\x00"
	// unset hides a variable of an outer scope.
	unset = "\x01"
	// ofOtherSystems are not set in a native build on Linux with one configuration.
	ofOtherSystems = "WIN32 MSVC MSVC_IDE MINGW CYGWIN APPLE IOS XCODE ANDROID EMSCRIPTEN WASI CMAKE_CROSSCOMPILING CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES"
)

func isKnown(value string) bool { return !strings.Contains(value, unknown) }

// scope holds the variables that a folder, a function or a branch in doubt has set.
type scope struct {
	values   map[string]string
	outer    *scope
	isBranch bool
}

func (s *scope) inner() *scope { return &scope{values: map[string]string{}, outer: s} }

// variable finds a normal variable, or else one of the cache.
func (c *cmake) variable(name string) (string, bool) {
	for s := c.scope; s != nil; s = s.outer {
		if value, ok := s.values[name]; value == unset {
			break
		} else if ok {
			return value, true
		}
	}
	if inner, ok := strings.CutPrefix(name, "CACHE{"); ok {
		name = strings.TrimSuffix(inner, "}")
	}
	value, ok := c.cache[name]
	return value, ok
}

// value takes a variable that nothing has set for unknown, since a module may
// have. A switch is off, and is now known as an option.
func (c *cmake) value(name string) string {
	switch value, ok := c.variable(name); {
	case ok:
		return value
	case among(name, "SKBUILD BUILD_SHARED_LIBS CMAKE_MODULE_PATH"):
		return ""
	case c.reader.anySystem && (strings.HasPrefix(name, "ENV{") || among(name, ofOtherSystems)):
	case among(name, ofOtherSystems):
		return ""
	case isSwitchName(name):
		c.declareSwitch(name, "", "", true)
		return ""
	}
	return unknown
}

func (c *cmake) set(name, value string) {
	if len(value) > longestValue {
		value = unknown
	}
	c.scope.values[name] = value
}

func (c *cmake) setInParent(name, value string) {
	s := c.scope
	for ; s.isBranch; s = s.outer {
		value = unknown
	}
	if s.outer != nil {
		s.outer.values[name] = value
	}
}

// expand replaces the references in a text. Inside one, it stops at the closing brace.
func (c *cmake) expand(text string, nesting int) (expanded, rest string) {
	for {
		i := strings.IndexAny(text, `$\}`)
		if i < 0 || len(expanded) > longestValue || nesting > deepestCall {
			return expanded + text, ""
		}
		expanded, text = expanded+text[:i], text[i:]
		switch kind, _, opens := strings.Cut(text[1:min(len(text), 7)], "{"); {
		case text[0] == '}' && nesting > 0:
			return expanded, text[1:]
		case text[0] == '\\' && len(text) > 1:
			expanded, text = expanded+text[1:2], text[2:]
		case text[0] == '$' && opens && (kind == "" || kind == "ENV" || kind == "CACHE"):
			name, after := c.expand(text[len(kind)+2:], nesting+1)
			expanded, text = expanded+c.reference(kind, name), after
		default:
			expanded, text = expanded+text[:1], text[1:]
		}
	}
}

func (c *cmake) reference(kind, name string) string {
	if value, ok := c.macroArguments[name]; ok && kind == "" {
		return value
	}
	if kind != "" {
		name = kind + "{" + name + "}"
	}
	return c.value(name)
}

// arguments expands a command's arguments, and splits the lists among them.
func (c *cmake) arguments(written []argument) (args []argument) {
	for _, arg := range written {
		if !arg.raw {
			arg.text, _ = c.expand(arg.text, 0)
		}
		if arg.quoted {
			args = append(args, arg)
			continue
		}
		for _, item := range items(arg.text) {
			args = append(args, argument{text: item})
		}
	}
	return args
}

func (c *cmake) words(written []argument) (words []string) {
	for _, arg := range c.arguments(written) {
		words = append(words, arg.text)
	}
	return words
}

func items(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ';' })
}

// isOn reads a variable's value as a condition does.
func isOn(value string) truth {
	if !isKnown(value) {
		return maybe
	}
	return truthOf(value != "" && !among(strings.ToUpper(value), "0 OFF NO FALSE N IGNORE NOTFOUND") && !strings.HasSuffix(value, "-NOTFOUND"))
}

func isConstant(word string) bool {
	return among(strings.ToUpper(word), "0 1 ON OFF YES NO TRUE FALSE Y N")
}
