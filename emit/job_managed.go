package emit

import (
	"cmp"
	"slices"
	"strings"

	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
)

func (w workflow) managedJob(job *ir.Job) *tree.Node {
	matrix, anyCell := w.matrixOf(job)
	out := w.afterRunner(job.Keys.Without(), anyCell).Set("runs-on", job.RunsOn).Set("container", job.Container)
	if out.Get("permissions") == nil && w.root.Get("permissions") == nil && !w.sharesPermissions() {
		out.Set("permissions", readContents())
	}

	cell := job.Plan.Cells[0].ID
	if len(job.Rows) > 0 {
		row := tree.Braces("matrix." + ir.CellKey)
		cell = strings.TrimSuffix(cell, job.Rows[0].Get(ir.CellKey).Text) + row
		// GitHub would otherwise append every value of the row, specc's own included.
		if name := out.Get("name").Str(); !readsMatrix(name) {
			out.Set("name", tree.String(cmp.Or(name, job.Plan.ID)+" ("+row+")"))
		}
		strategy := tree.Merge(tree.NewMap().Set("fail-fast", no()), out.Get("strategy").Without())
		out.Set("strategy", strategy.Set("matrix", matrix))
	} else {
		out = out.Without("strategy")
	}

	steps := w.managedSteps(job)
	cellVariable := mapping("SPECC_CELL", cell)
	if env := out.Get("env"); env.IsScalar() {
		for i, step := range steps {
			steps[i] = step.Without().Set("env", tree.Merge(cellVariable, step.Get("env")))
		}
	} else {
		out.Set("env", tree.Merge(cellVariable, env.Without()))
	}
	out.Set("steps", tree.NewList(steps...))
	return inOrder(out, "name", "needs", "if", "runs-on", "container", "timeout-minutes", "permissions", "strategy", "env")
}

func readsMatrix(text string) bool {
	return slices.ContainsFunc(expr.Split(text), func(part expr.Part) bool { return part.Expression && strings.Contains(part.Text, "matrix") })
}
