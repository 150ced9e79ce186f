package compiler

import (
	"strings"

	"example.com/specc/internal/model/ir"
	"example.com/specc/runner/expr"
)

// checkName warns of a `name` that gives two cells one check. Only a name that
// reads the matrix can, since the workflow adds the cell's id to any other.
func (j *jobCompiler) checkName() {
	name, readsMatrix := j.node.Get("name"), false
	for _, part := range expr.Split(name.Str()) {
		if !part.Expression {
			continue
		}
		node := j.parse(part.Text)
		if strings.Contains(part.Text, ir.CellKey) || reads(node, "strategy") || reads(node, "matrix") && !ofMatrixAlone(node) {
			return // only the run can tell
		}
		readsMatrix = readsMatrix || reads(node, "matrix")
	}
	if !readsMatrix || j.broken || j.refused {
		return
	}
	named := map[string]*cell{}
	for _, c := range j.cells {
		shown := c.shown(name.Text)
		if first := named[shown]; first != nil && shown != "" {
			j.problems.Warnf(name.Pos, "same-check-name", "the cells %s and %s both get the check name %q", first.id(), c.id(), shown).
				Hint = "add what tells them apart to the name, or write a name without the matrix, to which specc adds the cell"
			return
		}
		named[shown] = c
	}
}

// shown is a name with the cell's values. It is empty if an expression fails, which is GitHub's to judge.
func (c *cell) shown(name string) string {
	failed := false
	text := c.fill(name, func(source string) any {
		value, err := c.parse(source).Eval(c.scope)
		failed = failed || err != nil
		return value
	})
	if failed {
		return ""
	}
	return text
}
