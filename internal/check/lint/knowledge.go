package lint

import (
	"strings"

	"example.com/specc/internal/syntax/expression"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
)

// knowledge gives the value of those parts of an expression that are known before a run.
type knowledge func(n *expr.Node) (value any, known bool)

// value computes an expression as far as its parts are known.
func (k knowledge) value(n *expr.Node) (value any, known bool) {
	if value, known = k(n); known {
		return value, true
	}
	switch n.Op {
	case "context":
		return nil, false
	case "&&", "||":
		if value, known = k.value(n.Args[0]); !known || expr.Truthy(value) == (n.Op == "||") {
			return value, known
		}
		return k.value(n.Args[1])
	}
	literals := &expr.Node{Op: n.Op, Name: n.Name, Value: n.Value}
	for _, arg := range n.Args {
		if value, known = k.value(arg); !known {
			return nil, false
		}
		literals.Args = append(literals.Args, &expr.Node{Op: "literal", Value: value})
	}
	value, err := literals.Eval(expr.Scope{}) // it fails for a function that asks about the run
	return value, err == nil
}

// holds is value for a condition, where either side of && and || can decide alone.
func (k knowledge) holds(n *expr.Node) (holds, known bool) {
	switch n.Op {
	case "!":
		holds, known = k.holds(n.Args[0])
		return !holds, known
	case "&&", "||":
		decisive := n.Op == "||"
		left, leftKnown := k.holds(n.Args[0])
		right, rightKnown := k.holds(n.Args[1])
		if leftKnown && left == decisive || rightKnown && right == decisive {
			return decisive, true
		}
		return !decisive, leftKnown && rightKnown
	}
	value, known := k.value(n)
	return expr.Truthy(value), known
}

// runs says whether the `if` of a job or step lets it run.
func (k knowledge) runs(holder *tree.Node) (runs, known bool) {
	if holder.Get("if").Str() == "" {
		return true, true
	}
	condition, err := expression.Parse(expr.Condition(holder.Get("if").Str()))
	if err != nil {
		return false, false
	}
	return k.holds(condition)
}

// pathIn is "a.b" for context.a.b, and empty for any other expression.
func pathIn(context string, n *expr.Node) string {
	if path, ok := expression.Path(n, context); ok {
		return strings.Join(path, ".")
	}
	return ""
}
