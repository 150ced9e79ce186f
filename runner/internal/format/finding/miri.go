package finding

import "strings"

var miriKinds = [][2]string{
	{"error: Undefined Behavior: Data race", "data-race"},
	{"error: Undefined Behavior: ", unnamedUndefined},
	{"error: memory leaked: ", "memory-leak"},
	{"error: the evaluated program leaked memory", "memory-leak"},
	{"error: deadlock", "deadlock"},
	{"error: the evaluated program deadlocked", "deadlock"},
	{"error: unsupported operation: ", "unsupported-operation"},
}

// NewMiri reads the output of `cargo miri test`, since Miri writes no log.
func NewMiri(each func(Report)) *Parser { return newParser(each, new(miriOutput).line) }

type miriOutput struct {
	// interpreted says that the tests came from Miri's own target folder.
	interpreted bool
}

func (m *miriOutput) line(p *Parser, line string) {
	trimmed := strings.TrimSpace(line)
	if start := strings.Index(line, "error: "); start >= 0 {
		// It may follow "test NAME ... " on the same line.
		if kind := kindByPhrase(line, miriKinds); kind != "" {
			p.begin("miri", kind, line[start+len("error: "):])
		} else if start == 0 {
			p.end()
		}
	}
	switch {
	case strings.HasPrefix(trimmed, "Running "):
		p.end()
		m.interpreted = strings.Contains(strings.ReplaceAll(line, `\`, "/"), "/miri/")
	case strings.HasPrefix(line, "test result: "):
		p.end()
		p.log.Concluded = p.log.Concluded || m.interpreted
	case strings.HasPrefix(trimmed, "--> "), strings.HasPrefix(trimmed, "at "):
		_, location, _ := strings.Cut(trimmed, " ")
		p.frame(miriFrame("", location))
	case strings.Contains(line, "note: inside "):
		_, rest, _ := strings.Cut(line, "note: inside ")
		if function, location, ok := strings.Cut(rest, " at "); ok {
			p.frame(miriFrame(strings.Trim(function, "`"), location))
		}
	}
	p.keep(line)
}

// miriFrame reads a place, or a range such as "src/lib.rs:4:26: 4:60".
func miriFrame(function, location string) Frame {
	location, _, _ = strings.Cut(location, ": ")
	file, number, _ := place(location)
	return Frame{Function: function, File: file, Line: number}
}
