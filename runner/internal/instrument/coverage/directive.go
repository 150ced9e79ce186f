package coverage

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

// directive is `#line 7 "name"`, or the preprocessor's `# 7 "name" FLAG`.
type directive struct {
	at, line int
	name     string // empty keeps the name
	flag     byte
	system   bool
}

const entering, returning = '1', '2'

func parseDirective(text string) (d directive, ok bool) {
	text, ok = strings.CutPrefix(strings.TrimSpace(text), "#")
	if !ok {
		return d, false
	}
	text = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(text), "line"))
	rest := strings.TrimLeft(text, "0123456789")
	line, err := strconv.Atoi(text[:len(text)-len(rest)])
	if err != nil {
		return d, false
	}
	d.line, rest = line, strings.TrimSpace(rest)
	if !strings.HasPrefix(rest, `"`) {
		return d, true
	}
	var name []byte
	for rest = rest[1:]; rest != "" && rest[0] != '"'; rest = rest[1:] {
		if rest[0] == '\\' && len(rest) > 1 {
			rest = rest[1:]
		}
		name = append(name, rest[0])
	}
	if d.name = string(name); len(rest) > 2 {
		d.flag, d.system = rest[2], strings.Contains(rest, " 3")
	}
	return d, true
}

// directivesOf reads each file once, however many objects include it.
func (c *collection) directivesOf(path string) []directive {
	if known, found := c.directives.Load(path); found {
		return known.([]directive)
	}
	var all []directive
	for i, line := range sourceLines("", path) {
		if found, ok := parseDirective(line); ok {
			found.at = i + 1
			all = append(all, found)
		}
	}
	c.directives.Store(path, all)
	return all
}

// stretch is a part of a file, the holder, that gcc knows by another name or by other numbers.
type stretch struct {
	Holder, Name string
	// The holder's line At is called From, and so on for Count lines.
	At, From, Count int
}

// stretches cuts a file at its directives.
func stretches(holder string, directives []directive) (all []stretch) {
	if len(directives) == 0 {
		return nil
	}
	last := stretch{Holder: holder, Name: holder, At: 1, From: 1}
	for _, d := range directives {
		last.Count = d.at - last.At
		all = append(all, last)
		last = stretch{Holder: holder, Name: cmp.Or(d.name, last.Name), At: d.at + 1, From: d.line}
	}
	last.Count = math.MaxInt32
	return append(all, last)
}
