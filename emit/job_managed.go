package emit

import (
	"cmp"
	"slices"
	"strings"

	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
)

func (w workflow) managedJob(job *ir.Job) *tree.Node {
	selection := ""
	if job.Plan.Selective() {
		selection = runnerOutput("cells-"+job.Plan.ID) + " != '[]'"
	}
	out := w.afterRunner(job.Keys.Without(), selection).Set("runs-on", job.RunsOn).Set("container", job.Container)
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
		out.Set("strategy", strategy.Set("matrix", matrixOf(job)))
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

// matrixOf writes the cells out. Where specc-runner chooses among them, they stand in a comment.
func matrixOf(job *ir.Job) *tree.Node {
	if !job.Plan.Selective() {
		return tree.NewMap().Set("include", tree.NewList(job.Rows...))
	}
	matrix := mapping("include", tree.Braces("fromJSON("+runnerOutput("cells-"+job.Plan.ID)+")"))
	lines := []string{ir.RunnerJob + " chooses among these cells:"}
	for i, cell := range job.Plan.Cells {
		line := "  " + job.Rows[i].Get(ir.CellKey).Text
		if exceptions := exceptionsOf(cell); len(exceptions) > 0 {
			line += " (not on " + strings.Join(exceptions, ", ") + ")"
		}
		lines = append(lines, line)
	}
	matrix.Pairs[0].Key.Comment = strings.Join(lines, "\n")
	return matrix
}

func exceptionsOf(cell plan.Cell) []string {
	if cell.Target.NoForks {
		return append(slices.Clone(cell.NotOn), "pull requests from forks")
	}
	return cell.NotOn
}
