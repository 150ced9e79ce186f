package lint

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/specc/internal/syntax/expression"
	"example.com/specc/runner/expr"
)

// maxValue stops variables that are made of one another from filling memory.
const maxValue = 8 << 10

func (p *play) knows(n *expr.Node) (value any, known bool) {
	if key := pathIn("matrix", n); key != "" && p.row != nil {
		axis, _, _ := strings.Cut(key, ".")
		node := p.row.LookUp(key)
		return node.Value(), !node.IsMap() && !node.IsList() && !strings.Contains(node.Str()+p.row.LookUp(axis).Str(), "${{")
	}
	if name := pathIn("env", n); name != "" {
		var texts []string
		for variable, text := range p.variables {
			if strings.EqualFold(variable, name) { // the parser has lowered the name
				texts = append(texts, text)
			}
		}
		return strings.Join(texts, ""), len(texts) == 1 && isKnown(texts[0])
	}
	if text, written := p.outputs[pathIn("steps", n)]; written {
		return text, isKnown(text)
	}
	switch {
	case pathIn("github", n) == "workspace":
		return workspace, true
	case pathIn("runner", n) == "workspace":
		return machineVariables["RUNNER_WORKSPACE"], true
	case pathIn("runner", n) == "temp":
		return machineVariables["RUNNER_TEMP"], true
	}
	return true, n.Op == "call" && (n.Name == "success" || n.Name == "always")
}

// evaluated is the text of one ${{ }}.
func (p *play) evaluated(braced string) string {
	node, parsed := p.expressions[braced]
	if !parsed {
		node, _ = expression.Parse(braced[len("${{") : len(braced)-len("}}")])
		p.expressions[braced] = node
	}
	if node != nil {
		if value, known := knowledge(p.knows).value(node); known && len(expr.String(value)) <= maxValue {
			return expr.String(value)
		}
	}
	return unknown
}

// fill puts in the expressions' values, as GitHub does before a shell sees the text.
func (p *play) fill(text string) string {
	var filled strings.Builder
	done := 0
	for from, to := range expressionsIn(text) {
		filled.WriteString(text[done:from] + p.evaluated(text[from:to]))
		if done = to; filled.Len() > maxValue {
			return unknown
		}
	}
	return filled.String() + text[done:]
}

// filled is fill for a script, whose places are kept.
func (p *play) filled(s *script) *script {
	d, done := &draft{from: s}, 0
	for from, to := range expressionsIn(s.source) {
		d.copy(done, from)
		if done = to; len(d.text) < maxScript {
			d.put(from, p.evaluated(s.source[from:to]))
		} else {
			d.put(from, unknown)
		}
	}
	if done > 0 {
		d.copy(done, len(s.source))
		s = d.script(s.shell)
	}
	key := filledScript{s.node, s.source}
	p.work += len(d.text) / 64
	if p.scripts[key] == nil {
		p.work += len(s.source) / 8
		p.scripts[key] = s
	}
	return p.scripts[key]
}

func (p *play) assign(assignments []*syntax.Assign) {
	for _, a := range assignments {
		if a.Name == nil || a.Naked {
			continue
		}
		value := ""
		if a.Append {
			value = p.variable(a.Name.Value)
		}
		if a.Value != nil {
			value += p.joined(a.Value.Parts)
		}
		if a.Array != nil || a.Index != nil || len(value) > maxValue {
			value = unknown
		}
		p.variables[a.Name.Value] = value
	}
}

// variable is unknown where the workflow does not set it, since an action or the machine may.
func (p *play) variable(name string) string {
	if value, set := p.variables[name]; set {
		return value
	} else if name == "PWD" {
		return p.dir
	}
	return unknown
}

// fields expands a word, and splits what an unquoted variable holds.
func (p *play) fields(word *syntax.Word) []string {
	const gap = "\uE002"
	text, quoted := "", false
	for i, part := range word.Parts {
		value := p.joined(word.Parts[i : i+1])
		if _, splits := part.(*syntax.ParamExp); splits {
			value = strings.ReplaceAll(strings.ReplaceAll(value, " ", gap), "\n", gap)
		} else {
			quoted = true
		}
		text += value
	}
	if text == "" && quoted {
		return []string{""}
	}
	return strings.FieldsFunc(text, func(r rune) bool { return string(r) == gap })
}

// joined expands parts without splitting them. A backslash stays, since on Windows it is part of a path.
func (p *play) joined(parts []syntax.WordPart) (text string) {
	for _, part := range parts {
		value := unknown
		switch part := part.(type) {
		case *syntax.Lit:
			value = part.Value
		case *syntax.SglQuoted:
			value = part.Value
		case *syntax.DblQuoted:
			value = p.joined(part.Parts)
		case *syntax.ParamExp:
			if part.Param != nil && part.Exp == nil && part.Repl == nil && part.Slice == nil && part.Index == nil && !part.Length && !part.Excl {
				value = p.variable(part.Param.Value)
			} else if part.Param != nil && part.Exp != nil && (part.Exp.Op == syntax.AssignUnset || part.Exp.Op == syntax.AssignUnsetOrNull) {
				p.variables[part.Param.Value] = unknown
			}
		case *syntax.CmdSubst:
			if call, ok := onlyCommand(part.Stmts).(*syntax.CallExpr); ok && len(call.Args) == 1 && call.Args[0].Lit() == "pwd" {
				value = p.dir
			}
		}
		if text += value; len(text) > maxValue {
			return unknown
		}
	}
	return text
}

func onlyCommand(list []*syntax.Stmt) syntax.Command {
	if len(list) != 1 {
		return nil
	}
	return list[0].Cmd
}
