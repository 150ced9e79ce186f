package lint

import (
	"regexp"
	"strings"
	"sync"

	"github.com/rhysd/actionlint"

	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
)

// pull is what is known of a run on pull_request_target. Its pull request has not been merged.
type pull struct{ byStranger bool }

var anyPull, strangersPull = pull{}, pull{byStranger: true}

// mayRun holds unless the `if` of a job or step is false in each such run.
func (p pull) mayRun(node *tree.Node) bool {
	condition, err := actionlint.NewExprParser().Parse(actionlint.NewExprLexer(expr.Condition(node.Get("if").Str()) + "}}"))
	return err != nil || p.value(condition) != false
}

// value is a bool or a string, or nil where runs differ.
func (p pull) value(node actionlint.ExprNode) any {
	switch n := node.(type) {
	case *actionlint.BoolNode:
		return n.Value
	case *actionlint.StringNode:
		return strings.ToLower(n.Value)
	case *actionlint.NotOpNode:
		if operand, known := p.value(n.Operand).(bool); known {
			return !operand
		}
	case *actionlint.LogicalOpNode:
		left, right, decisive := p.value(n.Left), p.value(n.Right), n.Kind == actionlint.LogicalOpNodeKindOr
		if left == decisive || right == decisive {
			return decisive
		} else if left == !decisive {
			return right
		}
	case *actionlint.CompareOpNode:
		if equal, known := p.equal(n.Left, n.Right); known && n.Kind.IsEqualityOp() {
			return equal == (n.Kind == actionlint.CompareOpNodeKindEq)
		}
	case *actionlint.ObjectDerefNode:
		switch propertyPath(n) {
		case "github.event_name":
			return targetEvent
		case "github.event.pull_request.merged":
			return false
		case "github.event.pull_request.head.repo.fork":
			if p.byStranger {
				return true
			}
		}
	}
	return nil
}

// strangersNames are those that no spec knows. github.actor is not among them, since a stranger can make it a bot's.
var strangersNames = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^github\.event\.pull_request\.(head\.repo\.(full_name|id|url|owner\.(login|id))|(head\.)?user\.(login|id))$`)
})

func (p pull) equal(a, b actionlint.ExprNode) (equal, known bool) {
	if p.byStranger && strangersNames().MatchString(propertyPath(a)) != strangersNames().MatchString(propertyPath(b)) {
		return false, true
	}
	left, right := p.value(a), p.value(b)
	return left == right, left != nil && right != nil
}

func propertyPath(node actionlint.ExprNode) string {
	switch n := node.(type) {
	case *actionlint.VariableNode:
		return n.Name
	case *actionlint.ObjectDerefNode:
		return propertyPath(n.Receiver) + "." + n.Property
	}
	return ""
}
