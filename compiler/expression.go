package compiler

import (
	"slices"

	"example.com/specc/internal/syntax/expression"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
)

// parse returns an expression's tree, or nil when it has a syntax error.
func (c *compiler) parse(source string) *expr.Node {
	node, seen := c.parsed[source]
	if !seen {
		node, _ = expression.Parse(source)
		c.parsed[source] = node
	}
	return node
}

// reads reports whether an expression uses the named context.
func reads(node *expr.Node, context string) bool {
	return node != nil && node.Any(func(n *expr.Node) bool { return n.Op == "context" && n.Name == context })
}

// ofMatrixAlone reports whether an expression can be resolved when compiling.
func ofMatrixAlone(node *expr.Node) bool {
	return reads(node, "matrix") && !node.ChecksStatus() && readsOnly(node, "matrix")
}

// readsOnly reports whether an expression uses no other contexts, and no files.
func readsOnly(node *expr.Node, contexts ...string) bool {
	return !node.Any(func(n *expr.Node) bool {
		return n.Op == "context" && !slices.Contains(contexts, n.Name) || n.Op == "call" && n.Name == "hashfiles"
	})
}

// mayBeEmpty reports whether a text is empty, or is one expression and nothing else.
func mayBeEmpty(text string) bool {
	_, whole := expr.Whole(text)
	return whole || text == ""
}

// eachExpression visits the expressions in all scalars under a node.
func eachExpression(node *tree.Node, visit func(at *tree.Node, source string)) {
	if node == nil {
		return
	}
	for _, part := range expr.Split(node.Text) {
		if part.Expression {
			visit(node, part.Text)
		}
	}
	for _, item := range node.Items {
		eachExpression(item, visit)
	}
	for _, pair := range node.Pairs {
		eachExpression(pair.Value, visit)
	}
}

func hasExpression(node *tree.Node) bool {
	found := false
	eachExpression(node, func(*tree.Node, string) { found = true })
	return found
}
