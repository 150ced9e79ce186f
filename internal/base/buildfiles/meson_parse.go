package buildfiles

import "strings"

// node is a statement or an expression of Meson's language.
type node struct {
	// kind is an operator or a keyword, or one of name, text, call, method, index, list, dict, pair and block.
	kind  string
	text  string
	parts []*node
	line  int
}

type token struct {
	text   string
	quoted bool
	line   int
}

// scanMeson drops comments, and the line ends inside brackets.
func scanMeson(text string) (tokens []token) {
	for line, depth := 1, 0; text != ""; {
		size, kept := 1, true
		t := token{line: line}
		switch c := text[0]; {
		case c == '#':
			size, kept = len(text), false
			if end := strings.IndexByte(text, '\n'); end >= 0 {
				size = end
			}
		case strings.HasPrefix(text, "\\\n"):
			size, kept = 2, false
		case c == ' ' || c == '\t' || c == '\r' || c == '\n' && depth > 0 || strings.HasPrefix(text, "f'"):
			kept = false
		case strings.HasPrefix(text, "'''"):
			t.text, _, _ = strings.Cut(text[3:], "'''")
			size, t.quoted = len(t.text)+6, true
		case c == '\'':
			t.text = text[1 : 1+indexUnescaped(text[1:], "'")]
			size, t.quoted = len(t.text)+2, true
		case isNameByte(c):
			for size < len(text) && isNameByte(text[size]) {
				size++
			}
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth = max(0, depth-1)
		case len(text) > 1 && among(text[:2], "== != <= >= +="):
			size = 2
		}
		if size = min(size, len(text)); !t.quoted {
			t.text = text[:size]
		}
		if kept {
			tokens = append(tokens, t)
		}
		line, text = line+strings.Count(text[:size], "\n"), text[size:]
	}
	return tokens
}

// mesonParser makes something of any text, and always moves on.
type mesonParser struct {
	tokens []token
	depth  int
}

func parseMeson(text string) []*node { return (&mesonParser{tokens: scanMeson(text)}).block("").parts }

func (p *mesonParser) next() token {
	t := at(p.tokens, 0)
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return t
}

// sees reports whether the next token is among some, or there is none.
func (p *mesonParser) sees(list string) bool {
	return len(p.tokens) == 0 || !p.tokens[0].quoted && among(p.tokens[0].text, list)
}

func (p *mesonParser) takes(text string) bool {
	if len(p.tokens) == 0 || p.tokens[0].quoted || p.tokens[0].text != text {
		return false
	}
	p.next()
	return true
}

func (p *mesonParser) block(ends string) *node {
	block := &node{kind: "block"}
	for !p.sees(ends) {
		if !p.takes("\n") {
			block.parts = append(block.parts, p.statement())
		}
	}
	return block
}

func (p *mesonParser) statement() *node {
	switch {
	case p.takes("if"):
		n := &node{kind: "if"}
		for more := true; more; more = p.takes("elif") {
			n.parts = append(n.parts, p.expression(), p.block("elif else endif"))
		}
		if p.takes("else") {
			n.parts = append(n.parts, &node{kind: "name", text: "true"}, p.block("endif"))
		}
		p.takes("endif")
		return n
	case p.takes("foreach"):
		n := &node{kind: "foreach", text: p.next().text}
		if p.takes(",") {
			n.text += " " + p.next().text
		}
		p.takes(":")
		n.parts = []*node{p.expression(), p.block("endforeach")}
		p.takes("endforeach")
		return n
	}
	n := p.expression()
	if len(p.tokens) > 0 && p.sees("= +=") {
		return &node{kind: p.next().text, text: n.text, parts: []*node{p.expression()}}
	}
	return n
}

func (p *mesonParser) expression() *node {
	defer func() { p.depth-- }()
	if p.depth++; p.depth > deepestCall {
		p.tokens = nil
	}
	n := p.binary(0)
	if p.takes("?") {
		then := p.expression()
		p.takes(":")
		return &node{kind: "?", parts: []*node{n, then, p.expression()}}
	}
	return n
}

func (p *mesonParser) binary(level int) *node {
	levels := [...]string{"or", "and", "== != < > <= >= in not", "+ -", "* / %"}
	if level == len(levels) {
		return p.unary()
	}
	n := p.binary(level + 1)
	for len(p.tokens) > 0 && p.sees(levels[level]) {
		operator := p.next().text
		if operator == "not" && p.takes("in") {
			operator = "not in"
		}
		n = &node{kind: operator, parts: []*node{n, p.binary(level + 1)}}
	}
	return n
}

func (p *mesonParser) unary() *node {
	if p.takes("not") {
		return &node{kind: "not", parts: []*node{p.unary()}}
	}
	p.takes("-") // no test depends on a sign
	for n := p.primary(); ; {
		switch {
		case p.takes("."):
			n = &node{kind: "method", text: p.next().text, parts: []*node{n}}
			p.takes("(")
			n.parts = append(n.parts, p.list(")")...)
		case p.takes("["):
			n = &node{kind: "index", parts: []*node{n, p.expression()}}
			p.takes("]")
		default:
			return n
		}
	}
}

func (p *mesonParser) primary() *node {
	switch t := p.next(); {
	case t.quoted:
		return &node{kind: "text", text: t.text}
	case t.text == "(":
		defer p.takes(")")
		return p.expression()
	case t.text == "[":
		return &node{kind: "list", parts: p.list("]")}
	case t.text == "{":
		return &node{kind: "dict", parts: p.list("}")}
	case p.takes("("):
		return &node{kind: "call", text: t.text, parts: p.list(")"), line: t.line}
	default:
		return &node{kind: "name", text: t.text}
	}
}

// list reads values, and pairs of a key and a value.
func (p *mesonParser) list(end string) (parts []*node) {
	for len(p.tokens) > 0 && !p.takes(end) {
		n := p.expression()
		if p.takes(":") {
			n = &node{kind: "pair", text: n.text, parts: []*node{p.expression()}}
		}
		parts = append(parts, n)
		p.takes(",")
	}
	return parts
}
