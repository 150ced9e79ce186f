package proc

import (
	"regexp"
	"slices"
	"strings"
)

// powerShell adapts a script to what the manual promises for any shell. It reads
// just enough of the language to tell where a statement begins and ends.
type powerShell struct {
	rest   string
	out    strings.Builder
	env    Env
	strict bool

	quoted, piece, spliced, program, tool, operator, word, keyword, clause, consumer, handler *regexp.Regexp
}

const failIfItFailed = "; if (-not $? -and $LASTEXITCODE) { exit $LASTEXITCODE }"

// adaptToPowerShell puts the call operator in front of a program that a variable names, and has a
// strict script end at the first program that fails. Windows PowerShell has no setting for that.
func adaptToPowerShell(text string, env Env, strict bool) string {
	const folder, inWord = `\$(?:\{(?:env:)?SPECC_(?:BUILD|OUT|FS_\w+)\}|(?:env:)?SPECC_(?:BUILD|OUT|FS_\w+))`, `(?:\$\{[\w:]+\}|[^\s"'|;&<>(){},` + "`" + `])`
	const inQuotes = `(?:[^\n"$` + "`" + `]|\$[\w{])*`
	p := powerShell{
		rest: text, env: env, strict: strict,
		quoted:   regexp.MustCompile(`(?s)^(?:<#.*?#>|@'\s*?\n.*?\n'@|@"\s*?\n.*?\n"@|@'\s*?\n'@|@"\s*?\n"@|'[^']*'|\$\{[^}]*\}|` + "`\r?.)"),
		piece:    regexp.MustCompile(`^(?:'[^']*'|"` + inQuotes + `"|` + inWord + `+)`),
		spliced:  regexp.MustCompile(`"\$\{SPECC_(?:SWEEP|VALUE)_\w+\}"|^"` + folder + `"[/\\]`),
		program:  regexp.MustCompile(`^(?:` + folder + `[/\\]|"` + folder + `(?:"[/\\]|[/\\]` + inQuotes + `"))(?:` + inWord + `|"` + inQuotes + `")*`),
		tool:     regexp.MustCompile(`^\$(?:env:)?\{?(SPECC_LAUNCHER|CC|CXX)\}?[ \t]+`),
		operator: regexp.MustCompile(`(?i)^(?:[+,={?]|[-*/%]=|[*/%-] *[\d$(]|-[ci]?(?:eq|ne|[gl][te]|(?:not)?(?:like|match|contains|in)|replace|split|join|is|isnot|as|and|x?or)\b)`),
		word:     regexp.MustCompile(`^(?:[A-Za-z_][^\s(){};]*|[&.])`),
		keyword:  regexp.MustCompile(`(?i)^(?:begin|break|catch|class|clean|continue|data|do|dynamicparam|else|elseif|end|enum|exit|filter|finally|for|foreach|function|if|param|process|return|switch|throw|trap|try|until|using|while)$`),
		clause:   regexp.MustCompile(`(?i)^(?:\{|(?:else|elseif|catch|finally)\b)`),
		consumer: regexp.MustCompile(`(?i)^[^\n;]*(?:\$env:|\|\s*(?:\w+-\w+|[%?]|foreach|where|tee)(?:\s|\{|$))`),
		handler:  regexp.MustCompile(`(?i)^(?:[\s;}]|#.*)*.*(?:\$\?|LASTEXITCODE)`),
	}
	for p.rest != "" {
		p.statements(block, true)
		p.take(1) // a bracket that closes nothing is for PowerShell to complain of
	}
	return p.out.String()
}

func (p *powerShell) take(count int) {
	count = min(count, len(p.rest))
	p.out.WriteString(p.rest[:count])
	p.rest = p.rest[count:]
}

// enclosure is what a pair of brackets holds.
type enclosure int

const (
	block enclosure = iota
	// A value may come from a command, whose failure is left to the expression around it.
	value
	// labels are the keys of a hash table, the cases of a switch, or the members of a class.
	labels
)

// statements goes up to a closing bracket.
func (p *powerShell) statements(list enclosure, top bool) {
	for {
		p.take(len(p.rest) - len(skipBlanks(p.rest, " \t\r\n;")))
		if p.rest == "" || strings.ContainsRune(")}]", rune(p.rest[0])) {
			return
		}
		if p.statement(list, top) && list == block && p.strict && !p.handler.MatchString(p.rest) {
			p.out.WriteString(failIfItFailed)
		}
	}
}

// skipBlanks passes over comments too.
func skipBlanks(text, blanks string) string {
	for {
		switch text = strings.TrimLeft(text, blanks); {
		case strings.HasPrefix(text, "<#"):
			_, text, _ = strings.Cut(text, "#>")
		case strings.HasPrefix(text, "`\n"), strings.HasPrefix(text, "`\r\n"):
			_, text, _ = strings.Cut(text, "\n")
		case strings.HasPrefix(text, "#"):
			text = text[strings.IndexByte(text+"\n", '\n'):]
		default:
			return text
		}
	}
}

// statement goes up to its last word, and reports whether it runs a command.
func (p *powerShell) statement(list enclosure, top bool) (runs bool) {
	keyword := ""
	for begins := list != labels; ; {
		if begins {
			called := p.call(top)
			word := p.word.FindString(p.rest)
			if keyword == "" && !called && p.keyword.MatchString(word) {
				keyword = strings.ToLower(word)
			}
			runs = keyword == "" && (runs || called || word != "")
		}
		if runs && strings.HasSuffix(p.out.String(), " ") {
			p.joinPieces()
		}
		before := p.rest
		begins = p.token(runs, keyword, top)
		last := before[:len(before)-len(p.rest)]
		top = top && (last != "=" || runs)
		next := skipBlanks(p.rest, " \t\r")
		// A line may end in an operator, or the next one begin with a pipe.
		if further := skipBlanks(next, " \t\r\n"); begins || last == "," || strings.HasPrefix(further, "|") ||
			!runs && (strings.Contains("+-*/%.", last) || last[0] == '-' && p.operator.MatchString(last)) || keyword != "" && p.clause.MatchString(further) {
			next = further
		}
		if next == "" || strings.ContainsRune("\n;)}]", rune(next[0])) && (next[0] != ']' || !runs) {
			return runs && last != "&" && !strings.HasPrefix(last, "--%")
		}
		p.take(len(p.rest) - len(next))
	}
}

// token takes one, and reports whether a command may follow it.
func (p *powerShell) token(runs bool, keyword string, top bool) (begins bool) {
	switch text := p.rest; {
	case strings.HasPrefix(text, "&&"), strings.HasPrefix(text, "||"):
		p.take(2)
		return true
	case text[0] == '|', text[0] == '=' && !runs:
		p.take(1)
		return true
	case strings.HasPrefix(text, "--%"):
		p.take(strings.IndexByte(text+"\n", '\n'))
	case p.quoted.MatchString(text):
		p.take(len(p.quoted.FindString(text)))
	case text[0] == '"':
		for p.take(1); p.rest != "" && p.rest[0] != '"'; {
			if p.rest[0] == '`' {
				p.take(2)
			} else if strings.HasPrefix(p.rest, "$(") {
				p.take(1)
				p.bracket(value, false)
			} else {
				p.take(1)
			}
		}
		p.take(1)
	case strings.HasPrefix(text, "@{"):
		p.take(1)
		p.bracket(labels, false)
	case text[0] == '{' && slices.Contains([]string{"switch", "class", "enum"}, keyword), text[0] == '[' && !runs:
		p.bracket(labels, false)
	case text[0] == '{':
		p.bracket(block, top && slices.Contains([]string{"if", "for", "foreach", "while", "do", "try"}, keyword))
	case text[0] == '(':
		p.bracket(value, false)
	default:
		// Within a word, # begins no comment.
		p.take(1 + strings.IndexAny(text[1:]+" ", " \t\r\n;|&,=(){}[]\"'`$@"))
	}
	return false
}

func (p *powerShell) bracket(list enclosure, top bool) {
	p.take(1)
	p.statements(list, top)
	p.take(1)
}

// call rewrites the beginning of a command that PowerShell would refuse, or take for text. top says
// that nothing takes the statement's value, so that a string would only be printed.
func (p *powerShell) call(top bool) bool {
	if found := p.tool.FindStringSubmatch(p.rest); found != nil {
		after := p.rest[len(found[0]):]
		if p.operator.MatchString(after) || endsCommand(after) || p.env[found[1]] == "" && found[1] != "SPECC_LAUNCHER" {
			return false
		}
		p.out.WriteString("& ")
		for _, word := range p.env.words(found[1]) {
			p.out.WriteString("'" + strings.ReplaceAll(word, "'", "''") + "' ")
		}
		p.rest = after
		p.path(p.program.FindString(p.rest))
		return true
	}
	word := p.program.FindString(p.rest)
	if word == "" {
		return false
	}
	// One string, unlike the other forms, may be the beginning of an expression.
	if end := strings.IndexByte(word[1:], '"') + 2; word[0] == '"' && strings.ContainsAny(word[:end], `/\`) {
		after := skipBlanks(p.rest[end:], " \t\r")
		name := word[strings.LastIndexAny(word[:end], `/\`) : end-1]
		isProgram := !strings.ContainsAny(name, ". ") || strings.HasSuffix(name, ".exe")
		piped := strings.HasSuffix(strings.TrimSpace(p.out.String()), "|") && !strings.HasSuffix(strings.TrimSpace(p.out.String()), "||")
		switch {
		case piped:
		case strings.ContainsAny(word[end:min(end+1, len(word))], ".["), strings.Contains(word, "{0"), p.operator.MatchString(after),
			endsCommand(after) && (!top || !p.strict || !isProgram || p.consumer.MatchString(after)):
			return false
		}
	}
	p.out.WriteString("& ")
	p.path(word)
	return true
}

// path makes one string of a word, which PowerShell would end at its first closing quote. It is left as the next token.
func (p *powerShell) path(word string) {
	if word != "" {
		p.rest = `"` + strings.ReplaceAll(word, `"`, "") + `"` + p.rest[len(word):]
	}
}

// joinPieces makes one argument of a word such as "${SPECC_SWEEP_SIZE}"k, which is how
// the compiler passes an expression's value. PowerShell would see two.
func (p *powerShell) joinPieces() {
	joined, rest := "", p.rest
	for piece := p.piece.FindString(rest); piece != ""; piece = p.piece.FindString(rest) {
		if rest = rest[len(piece):]; piece[0] == '\'' {
			joined += strings.NewReplacer("`", "``", "$", "`$", `"`, "`\"").Replace(piece[1 : len(piece)-1])
		} else {
			joined += strings.Trim(piece, `"`)
		}
	}
	if word := p.rest[:len(p.rest)-len(rest)]; p.spliced.MatchString(word) && strings.ContainsRune(`"'`, rune(word[0])) && !strings.HasPrefix(rest, "(") {
		p.rest = `"` + joined + `"` + rest
	}
}

func endsCommand(text string) bool {
	return text == "" || strings.ContainsRune("\r\n;|&>)}#", rune(text[0])) || len(text) > 1 && text[1] == '>'
}

// words splits a variable at blanks, as a shell would, but keeps a program's path whole.
func (e Env) words(name string) []string {
	words := strings.Fields(e[name])
	for count := range words {
		if program := strings.Join(words[:count+1], " "); e.Has(program) {
			return append([]string{program}, words[count+1:]...)
		}
	}
	return words
}
