package compiler

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
)

// quoting is how a shell treats the place where a value goes.
type quoting int

const (
	unquoted  quoting = iota
	expanding         // double quotes, a here-document, arithmetic
	singleQuoted
	literal // a here-document that expands nothing
)

// script rewrites the `run` of a built-in step so that run-time values reach it
// as variables, never as shell text. variableOf names the variable for an
// expression, or nothing to leave it to GitHub.
func (j *jobCompiler) script(run *tree.Node, shell string, variableOf func(source string) string) *tree.Node {
	parts := expr.Split(run.Text)
	places := quotingOf(parts)
	var text strings.Builder
	for i, part := range parts {
		if !part.Expression {
			text.WriteString(part.Text)
			continue
		}
		name := variableOf(part.Text)
		switch {
		case name == "":
			text.WriteString(tree.Braces(part.Text))
		case shell == "cmd" || strings.HasPrefix(shell, "python") || places[i] == literal:
			j.problems.Errorf(run.Find(part.Text), "unsafe-value", "%s cannot be passed as data at this place", tree.Braces(part.Text)).
				Hint = "put it in the step's env and read that variable; a swept value is in $SPECC_SWEEP_NAME"
		case places[i] == expanding:
			text.WriteString("${" + name + "}")
		case places[i] == singleQuoted:
			text.WriteString(`'"${` + name + `}"'`)
		default:
			text.WriteString(`"${` + name + `}"`)
		}
	}
	return &tree.Node{Text: text.String(), Pos: run.Pos}
}

// quotingOf finds, for each part, how it is quoted. What is no POSIX script counts as unquoted.
func quotingOf(parts []expr.Part) []quoting {
	var probe strings.Builder
	offsets := make([]uint, len(parts))
	for i, part := range parts {
		offsets[i] = uint(probe.Len())
		if part.Expression {
			part.Text = "0"
		}
		probe.WriteString(part.Text)
	}
	places := make([]quoting, len(parts))
	file, err := syntax.NewParser().Parse(strings.NewReader(probe.String()), "")
	if err != nil {
		return places
	}
	mark := func(node syntax.Node, place quoting) {
		for i, offset := range offsets {
			if node.Pos().Offset() <= offset && offset < node.End().Offset() {
				places[i] = place
			}
		}
	}
	// The walk goes from the outside in, so the innermost quoting is marked last.
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.DblQuoted, *syntax.ArithmExp, *syntax.ArithmCmd:
			mark(n, expanding)
		case *syntax.SglQuoted:
			mark(n, singleQuoted)
		case *syntax.CmdSubst:
			mark(n, unquoted)
		case *syntax.Redirect:
			if delimiter := n.Word.Lit(); n.Hdoc != nil && delimiter != "" && !strings.Contains(delimiter, `\`) {
				mark(n.Hdoc, expanding)
			} else if n.Hdoc != nil {
				mark(n.Hdoc, literal)
			}
		}
		return true
	})
	return places
}
