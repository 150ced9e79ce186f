package local

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/runner/expr"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/plan"
)

type plannedCell struct {
	ID     string         `json:"id"`
	Spec   string         `json:"spec"`
	Job    string         `json:"job"`
	Matrix map[string]any `json:"matrix"`
}

type droppedCell struct {
	Spec string `json:"spec"`
	Job  string `json:"job"`
	plan.Dropped
}

// Plan prints the selected cells, and what their jobs dropped.
func Plan(ctx context.Context, r Request) error {
	picks, err := r.picks()
	if err != nil {
		return err
	}
	var jobs [][]pick
	for i, p := range picks {
		if i == 0 || p.job != picks[i-1].job {
			jobs = append(jobs, nil)
		}
		jobs[len(jobs)-1] = append(jobs[len(jobs)-1], p)
	}
	if r.JSON {
		return printJSON(r.Stdout, planJSON(jobs))
	}
	if len(jobs) == 0 {
		fmt.Fprintln(r.Stdout, "no cells: every job is plain")
	}
	for i, cells := range jobs {
		if i > 0 {
			fmt.Fprintln(r.Stdout)
		}
		r.printJob(ctx, cells)
	}
	return nil
}

func planJSON(jobs [][]pick) any {
	var listed struct {
		Cells   []plannedCell `json:"cells"`
		Dropped []droppedCell `json:"dropped"`
	}
	listed.Cells, listed.Dropped = []plannedCell{}, []droppedCell{}
	for _, cells := range jobs {
		spec, job := cells[0].plan.Spec, cells[0].job
		for _, p := range cells {
			matrix := p.cell.Matrix
			if matrix == nil {
				matrix = map[string]any{}
			}
			listed.Cells = append(listed.Cells, plannedCell{p.cell.ID, spec, job.ID, matrix})
		}
		for _, dropped := range job.Dropped {
			listed.Dropped = append(listed.Dropped, droppedCell{spec, job.ID, dropped})
		}
	}
	return listed
}

func (r Request) printJob(ctx context.Context, cells []pick) {
	first := cells[0]
	heading := fmt.Sprintf("%s/%s: %s", first.plan.Spec, first.job.ID, result.Count(len(cells), "cell"))
	if first.job.Product != "" {
		heading += fmt.Sprintf(" on %s, of %s combinations", first.event, first.job.Product)
	}
	fmt.Fprintln(r.Stdout, heading)
	for _, p := range cells {
		fmt.Fprintln(r.Stdout, " ", p.cell.ID)
		if r.Verbose {
			r.printCell(ctx, p)
		}
	}
	for _, dropped := range first.job.Dropped {
		var values []string
		for _, axis := range first.job.Axes {
			if value, ok := dropped.Matrix[axis]; ok {
				values = append(values, expr.String(value))
			}
		}
		fmt.Fprintf(r.Stdout, "  dropped %s: %s\n", strings.Join(values, "/"), dropped.Reason)
	}
}

// printCell shows a cell's variables and commands, as they would be on this machine.
func (r Request) printCell(ctx context.Context, p pick) {
	inputs, _ := inputsOf(p, nil) // one that is required shows as empty
	player := r.player(&task{pick: p, inputs: inputs}, gitFacts(ctx, r.Root, r.Env), map[string]any{})
	show := func(indent, text string) {
		for line := range strings.Lines(strings.TrimSpace(text)) {
			fmt.Fprintln(r.Stdout, indent+r.withShortPaths(strings.TrimRight(line, "\n")))
		}
	}
	variables, commands, err := player.runner.Describe(ctx, player.cellEnv())
	for _, variable := range slices.Concat(player.env.Pairs(), variables) {
		show("      ", variable)
	}
	if err != nil {
		show("      ", "not all is known here: "+err.Error())
	}
	for index, step := range p.job.Steps {
		if step.Kind == plan.StepStart || step.Kind == plan.StepPrepare || step.Kind == plan.StepFinish {
			continue
		}
		heading := player.text(step.Name)
		if source, conditional := expr.Whole(string(step.If)); conditional {
			heading += " (if " + source + ")"
		}
		show("      ", heading+":")
		show("        ", player.text(step.Script)+strings.Join(commands[index], "\n"))
	}
}

// withShortPaths makes a line's paths relative: to the root, or to the folder that the line changes to.
func (r Request) withShortPaths(line string) string {
	if change, command, found := strings.Cut(line, " && "); found && strings.HasPrefix(change, "cd ") {
		dir := strings.Trim(change[len("cd "):], "'")
		if root, err := filepath.Rel(dir, r.Root); err == nil {
			line = change + " && " + strings.NewReplacer(dir+" ", ". ", r.Root, root).Replace(command)
		}
	}
	return strings.ReplaceAll(line, r.Root, ".")
}
