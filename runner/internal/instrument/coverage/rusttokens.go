package coverage

import (
	"strings"
	"unicode/utf8"
)

// token is a word, a literal or one character of Rust's punctuation.
type token struct {
	text string
	line int
}

// tokens is Rust's source without its comments.
type tokens []token

func tokenize(source string) (all tokens) {
	for line := 1; source != ""; {
		size, isCode := nextToken(source)
		if isCode {
			all = append(all, token{source[:size], line})
		}
		line, source = line+strings.Count(source[:size], "\n"), source[size:]
	}
	return all
}

func nextToken(source string) (size int, isCode bool) {
	through := func(end string, from int) int {
		if at := strings.Index(source[from:], end); at >= 0 {
			return from + at + len(end)
		}
		return len(source)
	}
	switch first := source[0]; {
	case first <= ' ':
		return 1, false
	case strings.HasPrefix(source, "\uFEFF"):
		return len("\uFEFF"), false
	case strings.HasPrefix(source, "//"):
		return through("\n", 0), false
	case strings.HasPrefix(source, "/*"):
		for size, depth := 2, 1; size < len(source); size++ {
			if pair := source[size:min(size+2, len(source))]; pair == "/*" {
				size, depth = size+1, depth+1
			} else if pair == "*/" {
				if size, depth = size+1, depth-1; depth == 0 {
					return size + 1, false
				}
			}
		}
		return len(source), false
	case first == '"':
		for size = 1; size < len(source) && source[size] != '"'; size++ {
			if source[size] == '\\' {
				size++
			}
		}
		return min(size+1, len(source)), true
	case strings.HasPrefix(source, `'\`):
		return through("'", min(3, len(source))), true
	case first == '\'':
		// A lifetime has no closing quote.
		if _, width := utf8.DecodeRuneInString(source[1:]); strings.HasPrefix(source[1+width:], "'") {
			return width + 2, true
		}
	case inWord(first):
		for size < len(source) && inWord(source[size]) {
			size++
		}
		quoted := strings.TrimLeft(source[size:], "#")
		if word := source[:size]; (word == "r" || word == "br" || word == "cr") && strings.HasPrefix(quoted, `"`) {
			start := len(source) - len(quoted)
			return through(`"`+source[size:start], start+1), true
		} else if word == "r" && len(quoted) == len(source)-2 {
			return 2, false // r#type names type
		}
		return size, true
	}
	return 1, true
}

// at is a token's text, and empty beyond the end.
func (t tokens) at(i int) string {
	if i >= len(t) {
		return ""
	}
	return t[i].text
}

// past is the place after a token, or after the whole group that it opens.
func (t tokens) past(i int) int {
	for depth := 0; i < len(t); {
		switch t[i].text {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		if i++; depth <= 0 {
			break
		}
	}
	return i
}

// inner is what the group that opens at i holds.
func (t tokens) inner(i int) tokens { return t[min(i+1, len(t)):max(min(i+1, len(t)), t.past(i)-1)] }

// unquoted is a string literal's text.
func (t tokens) unquoted(i int) string { return strings.Trim(strings.TrimLeft(t.at(i), "r"), `#"`) }
