package emit

import (
	"maps"
	"slices"
	"strings"

	"example.com/specc/internal/base/plantext"
	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
)

// matrixOf writes the cells out. Where the event decides among them, they stand in a
// comment, and the condition holds unless none is left: GitHub refuses an empty matrix.
func (w workflow) matrixOf(job *ir.Job) (matrix *tree.Node, condition string) {
	if !job.Plan.Selective() {
		return tree.NewMap().Set("include", tree.NewList(job.Rows...)), ""
	}
	chooser, chosen := ir.RunnerJob, runnerOutput("cells-"+job.Plan.ID)
	if condition = chosen + " != '[]'"; !w.firstJobChooses(*job.Plan) {
		chooser = "The event"
		chosen, condition = choice(job.Plan)
	}
	matrix = mapping("include", tree.Braces("fromJSON("+chosen+")"))
	lines := []string{chooser + " chooses among these cells:"}
	for i, row := range job.Rows {
		line := "  " + row.Get(ir.CellKey).Text
		if exceptions := exceptionsOf(job.Plan.Cells[i]); len(exceptions) > 0 {
			line += " (not on " + strings.Join(exceptions, ", ") + ")"
		}
		lines = append(lines, line)
	}
	matrix.Pairs[0].Key.Comment = strings.Join(lines, "\n")
	return matrix, condition
}

func exceptionsOf(cell plan.Cell) []string {
	if cell.Target.NoForks {
		return append(slices.Clone(cell.NotOn), "pull requests from forks")
	}
	return cell.NotOn
}

// Outside a pull request both names are null. A fork that was deleted has none.
const fromFork = "github.event.pull_request.head.repo.full_name != github.event.pull_request.base.repo.full_name"

// choice is an expression for the JSON of the rows that a run keeps, as the runner would
// choose them, and the condition that there are any.
func choice(job *plan.Job) (rows, anyRow string) {
	events := map[string]bool{}
	for _, cell := range job.Cells {
		for _, event := range cell.NotOn {
			events[event] = true
		}
	}
	forks := []bool{false}
	if slices.ContainsFunc(job.Cells, func(c plan.Cell) bool { return c.Target.NoForks }) {
		forks = []bool{true, false}
	}
	// The first case that holds decides. The last, with no event and no fork, always does.
	var cases, empty []string
	for _, event := range append(slices.Sorted(maps.Keys(events)), "") {
		for _, fork := range forks {
			var conditions []string
			if event != "" {
				conditions = append(conditions, "github.event_name == '"+event+"'")
			}
			if fork {
				conditions = append(conditions, fromFork)
			}
			kept := keptRows(job, event, fork)
			if cases = append(cases, expr.And(append(conditions, kept)...)); kept == "'[]'" {
				empty = append(empty, expr.And(conditions...))
			}
		}
	}
	if empty != nil {
		anyRow = "!(" + strings.Join(empty, " || ") + ")"
	}
	return strings.Join(cases, "\n|| "), anyRow
}

// keptRows is a string of GitHub's expressions.
func keptRows(job *plan.Job, event string, fork bool) string {
	rows := []map[string]any{}
	for _, cell := range job.Cells {
		if !slices.Contains(cell.NotOn, event) && (!fork || !cell.Target.NoForks) {
			rows = append(rows, cell.MatrixContext())
		}
	}
	// GitHub's library for JavaScript undoubles only the first doubled quote of a string.
	return "'" + strings.ReplaceAll(plantext.Inert(string(compactJSON(rows))), "'", `\u0027`) + "'"
}

// choiceFits reports whether a job can do without specc-runner, within GitHub's 21,000 characters for an expression.
func choiceFits(job plan.Job) bool {
	if !job.Selective() {
		return true
	}
	rows, _ := choice(&job)
	return len(rows) <= 20_000
}
