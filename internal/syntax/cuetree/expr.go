// Package cuetree gives YAML to CUE, and finds what CUE refuses in the user's file.
package cuetree

import (
	"cuelang.org/go/cue/ast"

	"example.com/specc/internal/syntax/tree"
)

// Expr writes a node as CUE. YAML has more numbers than CUE, and more spellings, so the caller writes those.
func Expr(n *tree.Node, number func(n *tree.Node, value float64) ast.Expr) ast.Expr {
	switch n.Kind {
	case tree.Map:
		fields := &ast.StructLit{}
		for _, pair := range n.Pairs {
			fields.Elts = append(fields.Elts, &ast.Field{Label: ast.NewString(pair.Key.Text), Value: Expr(pair.Value, number)})
		}
		return fields
	case tree.List:
		list := ast.NewList()
		for _, item := range n.Items {
			list.Elts = append(list.Elts, Expr(item, number))
		}
		return list
	}
	switch value := n.Value().(type) {
	case nil:
		return ast.NewNull()
	case bool:
		return ast.NewBool(value)
	case float64:
		return number(n, value)
	}
	return ast.NewString(n.Text)
}
