package expr

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Node is a parsed expression.
type Node struct {
	// Op is "literal", "context", "index", "filter", "call", or an operator.
	Op    string  `json:"op"`
	Name  string  `json:"name,omitempty"` // of a context or function, in lower case
	Value any     `json:"value,omitempty"`
	Args  []*Node `json:"args,omitempty"`
}

// Scope is what an expression can see.
type Scope struct {
	Contexts map[string]any
	// Functions adds those that depend on the run, such as success, in lower case.
	Functions map[string]func(args []any) (any, error)
}

// filtered is the result of ".*", over whose items a later index is spread.
type filtered []any

// Eval computes the expression's value.
func (n *Node) Eval(scope Scope) (any, error) {
	value, err := n.eval(scope)
	if items, ok := value.(filtered); ok {
		return []any(items), err
	}
	return value, err
}

func (n *Node) eval(scope Scope) (any, error) {
	switch n.Op {
	case "literal":
		return n.Value, nil
	case "context":
		return scope.named(n.Name), nil
	case "index", "filter":
		return n.access(scope)
	case "&&", "||":
		left, err := n.Args[0].Eval(scope)
		if err != nil || Truthy(left) == (n.Op == "||") {
			return left, err
		}
		return n.Args[1].Eval(scope)
	}
	if n.Op == "call" && n.Name == "case" && scope.Functions[n.Name] == nil {
		return firstCase(n.Args, scope)
	}
	args := make([]any, len(n.Args))
	for i, arg := range n.Args {
		var err error
		if args[i], err = arg.Eval(scope); err != nil {
			return nil, err
		}
	}
	switch n.Op {
	case "!":
		return !Truthy(args[0]), nil
	case "call":
		if function, ok := scope.Functions[n.Name]; ok {
			return function(args)
		}
		return call(n.Name, args)
	}
	return relate(n.Op, args[0], args[1])
}

// named is a context, or one of the two numbers that are written as names, and that no JSON can hold.
func (s Scope) named(name string) any {
	switch name {
	case "nan":
		return math.NaN()
	case "infinity":
		return math.Inf(1)
	}
	return s.Contexts[name]
}

func relate(op string, left, right any) (any, error) {
	order, ok := compare(left, right)
	switch op {
	case "==":
		return ok && order == 0, nil
	case "!=":
		return !ok || order != 0, nil
	case "<":
		return ok && order < 0, nil
	case "<=":
		return ok && order <= 0, nil
	case ">":
		return ok && order > 0, nil
	case ">=":
		return ok && order >= 0, nil
	}
	return nil, fmt.Errorf("unknown operator %q", op)
}

func (n *Node) access(scope Scope) (any, error) {
	receiver, err := n.Args[0].eval(scope)
	if err != nil {
		return nil, err
	}
	receivers, spread := receiver.(filtered)
	if !spread {
		receivers = filtered{receiver}
	}
	found := filtered{}
	if n.Op == "filter" {
		for _, each := range receivers {
			found = append(found, children(each)...)
		}
		return found, nil
	}
	key, err := n.Args[1].Eval(scope)
	if err != nil {
		return nil, err
	}
	if !spread {
		value, _ := child(receiver, key)
		return value, nil
	}
	for _, each := range receivers {
		if value, ok := child(each, key); ok {
			found = append(found, value)
		}
	}
	return found, nil
}

func children(value any) []any {
	switch v := value.(type) {
	case []any:
		return v
	case map[string]any:
		var values []any
		for _, key := range slices.Sorted(maps.Keys(v)) {
			values = append(values, v[key])
		}
		return values
	}
	return nil
}

func child(value, key any) (any, bool) {
	switch v := value.(type) {
	case []any:
		if i := number(key); i >= 0 && i < float64(len(v)) {
			return v[int(i)], true
		}
	case map[string]any:
		if !primitive(key) {
			break
		}
		wanted := String(key)
		if found, ok := v[wanted]; ok {
			return found, true
		}
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if strings.EqualFold(name, wanted) {
				return v[name], true
			}
		}
	}
	return nil, false
}

// Any reports whether the node, or one below it, passes the test.
func (n *Node) Any(test func(*Node) bool) bool {
	return test(n) || slices.ContainsFunc(n.Args, func(arg *Node) bool { return arg.Any(test) })
}

// ChecksStatus reports whether a condition calls a status function. Without
// one, GitHub puts success() in front of it.
func (n *Node) ChecksStatus() bool {
	return n.Any(func(n *Node) bool {
		return n.Op == "call" && slices.Contains([]string{"success", "failure", "cancelled", "always"}, n.Name)
	})
}
