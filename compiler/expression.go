package compiler

import (
	"slices"
	"strings"

	"github.com/rhysd/actionlint"

	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
)

// parse returns an expression's tree, or nil when it has a syntax error.
func (c *compiler) parse(source string) *expr.Node {
	node, seen := c.parsed[source]
	if !seen {
		if syntax, err := parseSyntax(source); err == nil {
			node = convert(syntax)
		}
		c.parsed[source] = node
	}
	return node
}

func parseSyntax(source string) (actionlint.ExprNode, *actionlint.ExprError) {
	return actionlint.NewExprParser().Parse(actionlint.NewExprLexer(source + "}}"))
}

func convert(node actionlint.ExprNode) *expr.Node {
	literal := func(value any) *expr.Node { return &expr.Node{Op: "literal", Value: value} }
	apply := func(op string, operands ...actionlint.ExprNode) *expr.Node {
		applied := &expr.Node{Op: op}
		for _, operand := range operands {
			applied.Args = append(applied.Args, convert(operand))
		}
		return applied
	}
	switch n := node.(type) {
	case *actionlint.VariableNode:
		return &expr.Node{Op: "context", Name: n.Name}
	case *actionlint.BoolNode:
		return literal(n.Value)
	case *actionlint.IntNode:
		return literal(float64(n.Value))
	case *actionlint.FloatNode:
		return literal(n.Value)
	case *actionlint.StringNode:
		return literal(n.Value)
	case *actionlint.ObjectDerefNode:
		return &expr.Node{Op: "index", Args: []*expr.Node{convert(n.Receiver), literal(n.Property)}}
	case *actionlint.ArrayDerefNode:
		return apply("filter", n.Receiver)
	case *actionlint.IndexAccessNode:
		return apply("index", n.Operand, n.Index)
	case *actionlint.NotOpNode:
		return apply("!", n.Operand)
	case *actionlint.CompareOpNode:
		return apply(n.Kind.String(), n.Left, n.Right)
	case *actionlint.LogicalOpNode:
		return apply(n.Kind.String(), n.Left, n.Right)
	case *actionlint.FuncCallNode:
		call := apply("call", n.Args...)
		call.Name = strings.ToLower(n.Callee)
		return call
	}
	return literal(nil)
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

// propertyPath takes `context.a.b` apart. It fails for any other expression.
func propertyPath(node *expr.Node, context string) (path []string, ok bool) {
	for node != nil && node.Op == "index" {
		name, isName := node.Args[1].Value.(string)
		if !isName {
			return nil, false
		}
		path, node = append(path, name), node.Args[0]
	}
	slices.Reverse(path)
	return path, node != nil && node.Op == "context" && node.Name == context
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
