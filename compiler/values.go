package compiler

import (
	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
)

// asWritten reads values that may still hold expressions of the matrix.
func (c *compiler) asWritten() typed.Reader { return typed.Reader{Faults: c.problems} }

// resolved reads values that a resolver has filled in.
func (c *compiler) resolved() typed.Reader { return typed.Reader{Faults: c.problems, Resolved: true} }

func text(node *tree.Node) plan.Text { return plan.Text(node.Str()) }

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
	return c.githubText(tree.String(tree.Braces(expr.Condition(node.Text))))
}
