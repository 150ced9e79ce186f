package buildfiles

import "strings"

// command is a call in CMake's language.
type command struct {
	name string // in lower case
	args []argument
	line int
	// span leads from a command that opens a block, or from an else, to the one that ends it.
	span int
}

type argument struct {
	text string
	// quoted arguments are neither split nor read as a variable's name, and raw ones are not expanded.
	quoted, raw bool
}

// parseCMake passes over whatever it does not understand.
func parseCMake(text string) (commands []command) {
	line, counted := 1, 0
	for i := 0; i < len(text); {
		start := i
		for i < len(text) && isNameByte(text[i]) {
			i++
		}
		switch rest := strings.TrimLeft(text[i:], " \t"); {
		case i > start && strings.HasPrefix(rest, "("):
			line, counted = line+strings.Count(text[counted:start], "\n"), start
			c := command{name: strings.ToLower(text[start:i]), line: line}
			c.args, rest = parseArguments(rest[1:])
			commands, i = append(commands, c), len(text)-len(rest)
		case i > start:
		case text[i] == '#':
			i = len(text) - len(afterComment(text[i:]))
		default:
			i++
		}
	}
	linkBlocks(commands)
	return commands
}

// parseArguments reads up to the closing parenthesis. Inner ones are arguments.
func parseArguments(text string) (args []argument, rest string) {
	for depth := 0; ; {
		if text = strings.TrimLeft(text, " \t\r\n"); text == "" {
			return args, ""
		}
		if content, after, ok := cutBracket(text); ok {
			args, text = append(args, argument{content, true, true}), after
			continue
		}
		switch text[0] {
		case '#':
			text = afterComment(text)
		case '(', ')':
			if text[0] == '(' {
				depth++
			} else if depth--; depth < 0 {
				return args, text[1:]
			}
			args, text = append(args, argument{text: text[:1]}), text[1:]
		case '"':
			end := 1 + indexUnescaped(text[1:], `"`)
			args, text = append(args, argument{text: text[1:end], quoted: true}), text[min(end+1, len(text)):]
		default:
			end := indexUnescaped(text, " \t\r\n()#\"")
			args, text = append(args, argument{text: text[:end]}), text[end:]
		}
	}
}

// indexUnescaped is the text's length if it has none of the characters.
func indexUnescaped(text, characters string) int {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if strings.IndexByte(characters, text[i]) >= 0 {
			return i
		}
	}
	return len(text)
}

// cutBracket reads [[text]] and [=[text]=].
func cutBracket(text string) (content, rest string, ok bool) {
	if !strings.HasPrefix(text, "[") {
		return "", "", false
	}
	inner := strings.TrimLeft(text[1:], "=")
	if !strings.HasPrefix(inner, "[") {
		return "", "", false
	}
	content, rest, _ = strings.Cut(inner[1:], "]"+text[1:len(text)-len(inner)]+"]")
	return content, rest, true
}

func afterComment(text string) string {
	_, rest, ok := cutBracket(text[1:])
	if !ok {
		_, rest, _ = strings.Cut(text, "\n")
	}
	return rest
}

func linkBlocks(commands []command) {
	var open []int
	for i, c := range commands {
		if len(open) > 0 && among(c.name, "elseif else endif endforeach endwhile endfunction endmacro") {
			last := open[len(open)-1]
			commands[last].span, open = i-last, open[:len(open)-1]
		}
		if among(c.name, "if elseif else foreach while function macro") {
			open = append(open, i)
		}
	}
}
