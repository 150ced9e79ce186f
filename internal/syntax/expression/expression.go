// Package expression parses GitHub's expressions into the trees that the runner evaluates.
package expression

import (
	"slices"
	"strings"

	"github.com/rhysd/actionlint"

	"example.com/specc/runner/expr"
)

// Parse reads what stands between ${{ and }}.
func Parse(source string) (*expr.Node, *actionlint.ExprError) {
	syntax, err := actionlint.NewExprParser().Parse(actionlint.NewExprLexer(source + "}}"))
	if err != nil {
		return nil, err
	}
	return convert(syntax), nil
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

// Path takes `context.a.b` apart. It fails for any other expression.
func Path(node *expr.Node, context string) (path []string, ok bool) {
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
