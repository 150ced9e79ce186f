package compiler

import (
	"maps"
	"slices"
	"strings"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/expression"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
)

// resolver replaces the expressions of `matrix` alone by one row's values.
type resolver struct {
	*compiler
	row   *tree.Node
	scope expr.Scope
}

func (c *compiler) resolver(row *tree.Node) resolver {
	return resolver{c, row, expr.Scope{Contexts: map[string]any{"matrix": data(row)}}}
}

// resolve returns nil where a whole value comes out null, which drops its key.
func (r resolver) resolve(node *tree.Node) *tree.Node {
	if node == nil || node.Kind == tree.Scalar {
		return r.scalar(node)
	}
	resolved := *node
	resolved.Items, resolved.Pairs = nil, nil
	for _, item := range node.Items {
		value := r.resolve(item)
		switch {
		case value == item || item.Kind != tree.Scalar:
			resolved.Items = append(resolved.Items, value)
		case value.IsMap() || value.IsList() || value.Str() != "":
			// A list is spliced in, and an empty value makes the item optional.
			resolved.Items = append(resolved.Items, value.Each()...)
		}
	}
	for _, pair := range node.Pairs {
		if pair.Value = r.resolve(pair.Value); pair.Value != nil {
			resolved.Pairs = append(resolved.Pairs, pair)
		}
	}
	return &resolved
}

func (r resolver) scalar(node *tree.Node) *tree.Node {
	if node == nil || !strings.Contains(node.Text, "${{") {
		return node
	}
	if source, whole := expr.Whole(node.Text); whole && ofMatrixAlone(r.parse(source)) {
		return r.whole(node, source)
	}
	return &tree.Node{Text: r.fill(node.Text, func(source string) any { return r.eval(node, source) }), Pos: node.Pos}
}

// fill puts in the value of each expression of the matrix alone, and leaves the others to the run.
func (r resolver) fill(text string, value func(source string) any) string {
	var filled strings.Builder
	for _, part := range expr.Split(text) {
		switch {
		case !part.Expression:
			filled.WriteString(part.Text)
		case ofMatrixAlone(r.parse(part.Text)):
			filled.WriteString(expr.String(value(part.Text)))
		default:
			filled.WriteString(tree.Braces(part.Text))
		}
	}
	return filled.String()
}

// whole prefers the matrix's own node, which has the order of its keys and the
// place that an error should point to.
func (r resolver) whole(at *tree.Node, source string) *tree.Node {
	value := r.eval(at, source)
	if value == nil {
		return nil
	}
	if found := r.find(source); found != nil {
		return found
	}
	return nodeOf(value, at.Pos)
}

// find is the row's node that an expression such as matrix.a.b names, if any.
func (r resolver) find(source string) *tree.Node {
	path, ok := expression.Path(r.parse(source), "matrix")
	if !ok {
		return nil
	}
	return follow(r.row, path)
}

func follow(node *tree.Node, path []string) *tree.Node {
	for _, name := range path {
		node = getFold(node, name)
	}
	return node
}

func (r resolver) eval(at *tree.Node, source string) any {
	value, err := r.parse(source).Eval(r.scope)
	if err != nil {
		r.problems.Errorf(at.Pos, "bad-expression", "%s", err)
	}
	return value
}

// getFold finds a key as expressions do, whatever its case.
func getFold(node *tree.Node, name string) *tree.Node {
	for _, pair := range node.Entries() {
		if strings.EqualFold(pair.Key.Text, name) {
			return pair.Value
		}
	}
	return nil
}

// data is a node as specc's keys mean it: scalars are text, but for booleans and null.
func data(node *tree.Node) any {
	switch {
	case node.IsNull():
		return nil
	case node.IsList():
		items := make([]any, len(node.Items))
		for i, item := range node.Items {
			items[i] = data(item)
		}
		return items
	case node.IsMap():
		return fields(node)
	}
	if value, ok := node.Bool(); ok {
		return value
	}
	return node.Text
}

func fields(node *tree.Node) map[string]any {
	values := map[string]any{}
	for _, pair := range node.Entries() {
		values[pair.Key.Text] = data(pair.Value)
	}
	return values
}

func nodeOf(value any, at diag.Pos) *tree.Node {
	node := &tree.Node{Pos: at}
	switch v := value.(type) {
	case []any:
		node.Kind = tree.List
		for _, item := range v {
			node.Items = append(node.Items, nodeOf(item, at))
		}
	case map[string]any:
		node.Kind = tree.Map
		for _, key := range slices.Sorted(maps.Keys(v)) {
			node.Pairs = append(node.Pairs, tree.Pair{Key: nodeOf(key, at), Value: nodeOf(v[key], at)})
		}
	case string:
		node.Text = v
	default:
		node.Text, node.Plain = expr.String(v), true
	}
	return node
}

// asTyped copies a value so that GitHub reads it as specc's keys do: 1.10 stays 1.10.
func asTyped(node *tree.Node) *tree.Node {
	copied := tree.Node{Kind: node.Kind, Pos: node.Pos, Text: node.Text, Flow: true}
	if _, isBool := node.Bool(); isBool {
		copied.Plain = true
	} else if node.IsNull() {
		copied.Text, copied.Plain = "null", true
	}
	for _, item := range node.Items {
		copied.Items = append(copied.Items, asTyped(item))
	}
	for _, pair := range node.Pairs {
		copied.Pairs = append(copied.Pairs, tree.Pair{Key: asTyped(pair.Key), Value: asTyped(pair.Value)})
	}
	return &copied
}
