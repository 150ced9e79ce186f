package buildfiles

import (
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
)

// meson plays a project's Meson files.
type meson struct {
	*survey
	reader    *reader
	given     map[string]string
	variables map[string]any
	settings  map[string]any // the options' values
	file      string
	// left is set by subdir_done().
	left flow
}

func playMeson(r *reader, s *survey, given map[string]string) {
	m := &meson{survey: s, reader: r, given: given, variables: map[string]any{"true": true, "false": false, "meson": builtinObject{}}, settings: map[string]any{}}
	m.include(path.Join(r.Dir, "meson.build"))
	s.buildType = given["buildtype"]
}

// include plays a file, and reports whether there is one.
func (m *meson) include(file string) bool {
	statements, parsed := m.reader.mesonFiles[file]
	if !parsed {
		statements = parseMeson(m.reader.text(file))
		m.reader.mesonFiles[file] = statements
	}
	defer func(outer string) { m.file = outer }(m.file)
	m.file = file
	m.frame(func() flow { return m.play(statements) })
	return len(statements) > 0
}

func (m *meson) play(statements []*node) flow {
	for _, n := range statements {
		left := onward
		switch {
		case !m.step():
			return endFile
		case n.kind == "if":
			left = m.choose(n.parts)
		case n.kind == "foreach":
			left = m.loop(n)
		case n.kind == "=":
			m.variables[n.text] = m.value(n.parts[0])
		case n.kind == "+=":
			m.variables[n.text] = sum(m.variables[n.text], m.value(n.parts[0]))
		case n.kind == "name" && n.text == "break":
			left = endLoop
		case n.kind == "name" && n.text == "continue":
			left = nextTurn
		default:
			m.value(n)
			left, m.left = m.left, onward
		}
		if left != onward {
			return left
		}
	}
	return onward
}

// choose takes conditions and their blocks in turn.
func (m *meson) choose(parts []*node) flow {
	doubted := false
	for clause := range slices.Chunk(parts, 2) {
		condition := m.value(clause[0])
		taken := truthOfValue(condition)
		if condition == (disabler{}) {
			break
		}
		if taken == yes && !doubted {
			return m.play(clause[1].parts)
		}
		if taken != no {
			m.playInDoubt(clause[1].parts)
			doubted = true
		}
		if taken == yes {
			break
		}
	}
	return onward
}

// playInDoubt leaves unknown whatever the statements change.
func (m *meson) playInDoubt(statements []*node) {
	before := maps.Clone(m.variables)
	m.steps += len(before) / 10
	m.branch(func() flow { return m.play(statements) })
	for name, value := range before {
		if _, grows := m.variables[name].([]any); !grows && !reflect.DeepEqual(value, m.variables[name]) {
			m.variables[name] = nil
		}
	}
}

func (m *meson) loop(n *node) flow {
	turns := [][]any{{nil}}
	switch over := m.value(n.parts[0]).(type) {
	case []any:
		turns = slices.Collect(slices.Chunk(over, 1))
	case map[string]any:
		turns = nil
		for _, key := range slices.Sorted(maps.Keys(over)) {
			turns = append(turns, []any{key, over[key]})
		}
	}
	for _, values := range turns {
		for i, name := range strings.Fields(n.text) {
			m.variables[name] = at(values, i)
		}
		if left := m.frame(func() flow { return m.play(n.parts[1].parts) }); left == endFile {
			return left
		} else if left == endLoop {
			break
		}
	}
	return onward
}
