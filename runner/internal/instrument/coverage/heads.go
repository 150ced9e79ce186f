package coverage

import (
	"slices"
)

// head is the lines from a function's first parenthesis to its opening brace.
type head [2]int

// headScanner guesses where preprocessed C or C++ defines functions. A wrong
// guess costs a compile, and changes no count.
type headScanner struct {
	// first is the line of the first parenthesis since the last statement, or 0.
	first int
	depth int
	// other says that this statement is no function.
	other bool
}

var notFunctions = []string{"if", "for", "while", "switch", "catch", "namespace"}

func (s *headScanner) line(number int, text []byte) (found []head) {
	operator := false
	for i := 0; i < len(text); i++ {
		switch char := text[i]; {
		case inWord(char):
			start := i
			for i+1 < len(text) && (inWord(text[i+1]) || text[i+1] == '\'' && char <= '9' && char >= '0') {
				i++
			}
			word := string(text[start : i+1])
			operator = operator || word == "operator"
			s.other = s.other || slices.Contains(notFunctions, word)
		case char == '"' || char == '\'':
			for i++; i < len(text) && text[i] != char; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case char == '(':
			if s.depth++; s.first == 0 {
				s.first = number
			}
		case char == ')':
			s.depth--
		case char == '=' && s.depth == 0 && !operator:
			s.other = true
		case char == '{' || char == '}' || char == ';' && (s.depth == 0 || !s.other):
			if char == '{' && s.first > 0 && !s.other {
				found = append(found, head{s.first, number})
			}
			*s, operator = headScanner{}, false
		}
	}
	return found
}

func inWord(char byte) bool {
	return char == '_' || char >= '0' && char <= '9' || char|' ' >= 'a' && char|' ' <= 'z' || char >= 0x80
}
