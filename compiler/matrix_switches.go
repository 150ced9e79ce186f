package compiler

import (
	"strings"

	"example.com/specc/internal/base/scalar"
	"example.com/specc/internal/syntax/expression"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
)

// matrixSwitch is a value of the matrix that an expression takes for true or false.
type matrixSwitch struct {
	at   *tree.Node
	path []string
}

// switchesIn finds them in an expression. Tested says that nothing but its truth counts.
func switchesIn(at *tree.Node, node *expr.Node, tested bool) (found []matrixSwitch) {
	if path, ok := expression.Path(node, "matrix"); ok && tested {
		return []matrixSwitch{{at, path}}
	} else if node == nil {
		return nil
	}
	for i, arg := range node.Args {
		argTested := node.Op == "!" || node.Op == "&&" && (tested || i < len(node.Args)-1) || node.Op == "||" && tested
		found = append(found, switchesIn(at, arg, argTested)...)
	}
	return found
}

// checkSwitches warns where 0 or OFF is meant as false. A key that some row lacks
// or leaves empty is spared, since the expression may ask whether it is there.
func (j *jobCompiler) checkSwitches(switches []matrixSwitch, rows []*row) {
	meantAsFalse := map[string]string{}
	for _, s := range switches {
		name := strings.Join(append([]string{"matrix"}, s.path...), ".")
		if _, seen := meantAsFalse[name]; !seen {
			meantAsFalse[name] = falseInVain(s.path, rows)
		}
		if value := meantAsFalse[name]; value != "" {
			j.problems.Warnf(s.at.Find(name), "always-true", "%s is true in every cell, also where it is %s, since a matrix keeps its values as text", name, value).
				Hint = "write `" + name + " != '" + value + "'`, or put true and false into the matrix"
		}
	}
}

func falseInVain(path []string, rows []*row) (text string) {
	for _, r := range rows {
		value := follow(r.values, path)
		if on, isBool := value.Bool(); isBool && !on || value.Str() == "" || hasExpression(value) {
			return ""
		}
		if !scalar.Switch(value.Text) && value.Text == strings.TrimSpace(value.Text) {
			text = value.Text
		}
	}
	return text
}
