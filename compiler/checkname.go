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
		resolved := c.resolve(name)
		if first := named[resolved.Str()]; first != nil && resolved.Str() != "" {
			j.problems.Warnf(name.Pos, "same-check-name", "the cells %s and %s both get the check name %q", first.id(), c.id(), resolved.Str()).
				Hint = "add what tells them apart to the name, or write a name without the matrix, to which specc adds the cell"
			return
		}
		named[resolved.Str()] = c
	}
}
