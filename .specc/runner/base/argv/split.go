// Package argv splits text into a program's words, and joins words into text for a shell.
package argv

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Syntax is one reader's rules for quotes and backslashes. Blanks end a word in all of them.
type Syntax struct {
	quotes     string
	separators string
	backslash  backslash
}

// backslash is what one means outside single quotes.
type backslash int

const (
	ordinary backslash = iota
	escapesAll
	// escapesAsPOSIX joins lines, and within double quotes escapes only what is special there.
	escapesAsPOSIX
)

var (
	// Shell is a POSIX shell's, without any expansion.
	Shell = Syntax{quotes: `"'`, backslash: escapesAsPOSIX}
	// ResponseFile is that of a compiler's @FILE.
	ResponseFile = Syntax{quotes: `"'`, backslash: escapesAll}
	// CustomShell is that of GitHub's `shell` key. No shell reads that line, so
	// single quotes and the backslashes of a Windows path reach the program.
	CustomShell = Syntax{quotes: `"`}
	// SanitizerOptions is that of ASAN_OPTIONS and its siblings.
	SanitizerOptions = Syntax{quotes: `"'`, separators: ",:"}
	// SpecOptions is that of such a string in a spec, where a backslash escapes as in its other words.
	SpecOptions = Syntax{quotes: `"'`, separators: ",:", backslash: escapesAsPOSIX}
)

// Split gives the words of a text. A quote that is never closed runs to the end.
func (s Syntax) Split(text string) []string {
	splitter := Splitter{Syntax: s}
	splitter.Read(text)
	words, _ := splitter.End()
	return words
}

// Splitter splits a text that comes in pieces.
type Splitter struct {
	Syntax Syntax

	words           []string
	word            []byte
	inWord, escaped bool
	quote           rune
}

// Read splits the next piece.
func (s *Splitter) Read(text string) {
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		s.read(r, text[:size]) // a file's name need not be UTF-8
		text = text[size:]
	}
}

// Add puts text into the current word as it is.
func (s *Splitter) Add(text string) {
	s.word, s.inWord = append(s.word, text...), true
}

// End gives the words, and the quote that is still open, or 0.
func (s *Splitter) End() (words []string, unclosed rune) {
	s.endWord()
	return s.words, s.quote
}

func (s *Splitter) read(r rune, written string) {
	switch {
	case s.escaped:
		s.escaped = false
		posix := s.Syntax.backslash == escapesAsPOSIX
		if posix && s.quote != 0 && !strings.ContainsRune("\"\\$`\n", r) {
			s.Add(`\`)
		}
		if !posix || r != '\n' {
			s.Add(written)
		}
	case r == '\\' && s.quote != '\'' && s.Syntax.backslash != ordinary:
		s.escaped = true
	case s.quote != 0 && r == s.quote:
		s.quote = 0
	case s.quote != 0:
		s.Add(written)
	case strings.ContainsRune(s.Syntax.quotes, r):
		s.quote, s.inWord = r, true
	case unicode.IsSpace(r) || strings.ContainsRune(s.Syntax.separators, r):
		s.endWord()
	default:
		s.Add(written)
	}
}

func (s *Splitter) endWord() {
	if s.inWord {
		s.words = append(s.words, string(s.word))
	}
	s.word, s.inWord = s.word[:0], false
}
