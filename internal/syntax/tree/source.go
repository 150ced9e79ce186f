package tree

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"example.com/specc/internal/syntax/diag"
)

// source is a file's text, each line with its line feed.
type source struct {
	file  string
	lines []string
	// starts holds where each character of a line starts, by the line's number.
	// A whole matrix may stand on one line, with thousands of places to find.
	starts sync.Map
}

func (s *source) characters(number int) []int {
	if starts, ok := s.starts.Load(number); ok {
		return starts.([]int)
	}
	starts := CharacterStarts(s.lines[number-1])
	s.starts.Store(number, starts)
	return starts
}

// CharacterStarts lists the byte at which each character starts, and then the text's length.
func CharacterStarts(text string) []int {
	starts := make([]int, 0, len(text)+1)
	for i := range text {
		starts = append(starts, i)
	}
	return append(starts, len(text))
}

func (s *source) start() diag.Pos { return diag.Pos{File: s.file, Line: 1, Column: 1} }

// span is the place of some bytes of a line.
func (s *source) span(number, from, to int) diag.Pos {
	before, _ := slices.BinarySearch(s.characters(number), from)
	return diag.Pos{File: s.file, Line: number, Column: 1 + before, Width: utf8.RuneCountInString(s.lines[number-1][from:to])}
}

// wholeLine is the place of a line, less the blanks around it.
func (s *source) wholeLine(number int) diag.Pos {
	number = min(max(number, 1), len(s.lines))
	line := strings.TrimRight(s.lines[number-1], " \t\n")
	return s.span(number, len(line)-len(strings.TrimLeft(line, " \t")), len(line))
}

// At is the place of the bytes from..to of a scalar's text, such as one command
// of a script. Where that cannot be told it is the place of the whole scalar.
func (n *Node) At(from, to int) diag.Pos {
	if n.source == nil || n.Pos.File != n.source.file || n.Pos.Line > len(n.source.lines) || from < 0 || from >= len(n.Text) {
		return n.Pos
	}
	// Quoting and folding change blanks and add marks, but keep the other
	// characters in order, so it is enough to find each after the last.
	number, offset := n.bodyStart()
	for i, r := range n.Text {
		if unicode.IsSpace(r) {
			continue
		}
		for {
			if number > len(n.source.lines) {
				return n.Pos
			}
			if found := strings.IndexRune(n.source.lines[number-1][offset:], r); found >= 0 {
				offset += found
				break
			}
			number, offset = number+1, 0
		}
		if i >= from {
			at := n.source.span(number, offset, offset)
			first, _, _ := strings.Cut(n.Text[i:min(max(i, to), len(n.Text))], "\n")
			at.Width = utf8.RuneCountInString(first)
			return at
		}
		_, size := utf8.DecodeRuneInString(n.source.lines[number-1][offset:])
		offset += size
	}
	return n.Pos
}

// bodyStart finds the line and byte where a scalar's own characters begin.
func (n *Node) bodyStart() (number, offset int) {
	line, starts := n.source.lines[n.Pos.Line-1], n.source.characters(n.Pos.Line)
	rest := line[starts[min(max(n.Pos.Column, 1), len(starts))-1]:]
	for strings.HasPrefix(rest, "&") || strings.HasPrefix(rest, "!") {
		_, rest, _ = strings.Cut(rest, " ")
		rest = strings.TrimLeft(rest, " ")
	}
	if strings.HasPrefix(rest, "|") || strings.HasPrefix(rest, ">") {
		return n.Pos.Line + 1, 0
	}
	return n.Pos.Line, len(line) - len(rest)
}

// Find is the place of the first occurrence of part in a scalar's text.
func (n *Node) Find(part string) diag.Pos {
	from := strings.Index(n.Text, part)
	return n.At(from, from+len(part))
}
