package compiler

import (
	"strings"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
)

func text(node *tree.Node) plan.Text { return plan.Text(node.Str()) }

func texts(node *tree.Node) []plan.Text {
	var all []plan.Text
	for _, item := range node.Each() {
		all = append(all, text(item))
	}
	return all
}

func strs(node *tree.Node) []string {
	var all []string
	for _, item := range node.Each() {
		all = append(all, item.Str())
	}
	return all
}

func keys(node *tree.Node) []string {
	var all []string
	for _, pair := range node.Entries() {
		all = append(all, pair.Key.Text)
	}
	return all
}

func isFalse(node *tree.Node) bool {
	value, ok := node.Bool()
	return ok && !value
}

// entries lists a mapping of specc's, whose keys the plan must know.
func (c *compiler) entries(node *tree.Node) []tree.Pair {
	if node.IsScalar() && hasExpression(node) {
		c.problems.Errorf(node.Pos, "run-time-mapping", "this mapping must be known when compiling").
			Hint = "write its keys out; each value may be an expression"
	}
	return node.Entries()
}

func (c *compiler) variables(node *tree.Node) []plan.Variable {
	var all []plan.Variable
	for _, pair := range c.entries(node) {
		if !pair.Value.IsNull() {
			value := strings.Join(strs(pair.Value), ";") // a list, as CMake writes one
			all = append(all, plan.Variable{Name: pair.Key.Text, Value: plan.Text(value)})
		}
	}
	return all
}

// words reads a list, or splits a scalar as a shell would. Variables stay for
// the runner to expand, and an expression is never split.
func (c *compiler) words(node *tree.Node) []plan.Text {
	if !node.IsScalar() {
		return texts(node)
	}
	return c.splitWords(node, argv.Shell)
}

func (c *compiler) splitWords(node *tree.Node, syntax argv.Syntax) []plan.Text {
	splitter := argv.Splitter{Syntax: syntax}
	for _, part := range expr.Split(node.Text) {
		if part.Expression {
			splitter.Add(braces(part.Text))
		} else {
			splitter.Read(part.Text)
		}
	}
	words, unclosed := splitter.End()
	if unclosed != 0 {
		c.problems.Errorf(node.Pos, "unclosed-quote", "the quote %c is never closed", unclosed).
			Hint = "close it, or write the words as a list"
	}
	var all []plan.Text
	for _, word := range words {
		all = append(all, plan.Text(word))
	}
	return all
}

// githubText reads a scalar of GitHub's keys as GitHub does, and keeps its
// expressions' trees for local runs.
func (c *compiler) githubText(node *tree.Node) plan.Text {
	if !node.IsScalar() {
		return ""
	}
	c.keepExpressions(node)
	return plan.Text(node.Seen())
}

func (c *compiler) keepExpressions(nodes ...*tree.Node) {
	eachExpression(tree.NewList(nodes...), func(_ *tree.Node, source string) { c.used[source] = c.parse(source) })
}

// githubVariables reads an `env`. One that is an expression as a whole becomes a variable without a name.
func (c *compiler) githubVariables(node *tree.Node) []plan.Variable {
	if node.IsScalar() {
		return []plan.Variable{{Value: c.githubText(node)}}
	}
	var all []plan.Variable
	for _, pair := range node.Entries() {
		all = append(all, plan.Variable{Name: pair.Key.Text, Value: c.githubText(pair.Value)})
	}
	return all
}

// condition reads an `if` as one expression in braces.
func (c *compiler) condition(node *tree.Node) plan.Text {
	if node.Str() == "" {
		return ""
	}
	return c.githubText(tree.String(braces(expr.Condition(node.Text))))
}
