package emit

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/base/plantext"
	"example.com/specc/internal/bundle"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
)

// Each job of a workflow carries the part of the plan that it reads. What GitHub
// evaluates stands in the workflow already, and only a local run needs it in the plan.

// carried is a plan as the script of a step. In a terse workflow, only the first job has one.
func carried(about string, part *plan.Plan) *tree.Node {
	if part == nil {
		return tree.String("# attached")
	}
	return tree.String("# " + about + "\n" + plantext.Encode(compactJSON(part), bundle.Compress))
}

func compactJSON(value any) []byte {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // a plan is plain data
	}
	return bytes.TrimSpace(data.Bytes())
}

// cellsPlan is for the cells of one job.
func (w workflow) cellsPlan(whole *plan.Job) *plan.Plan {
	if w.terse {
		return nil
	}
	job := plan.Job{ID: whole.ID, Secrets: whole.Secrets, Values: whole.Values, Steps: slices.Clone(whole.Steps), Cells: slices.Clone(whole.Cells)}
	for i := range job.Steps {
		step := &job.Steps[i]
		step.ID, step.If, step.WorkingDirectory, step.Env = "", "", "", slices.Clone(step.Env)
		// The profile of a failed gate must end before GitHub's limits do.
		if step.Kind == plan.StepBench {
			job.TimeoutMinutes, step.TimeoutMinutes = plainMinutes(whole.TimeoutMinutes), plainMinutes(step.TimeoutMinutes)
		} else {
			step.TimeoutMinutes = ""
		}
		for j := range step.Env {
			step.Env[j].Value = ""
		}
		if step.Script != "" {
			step.Script = "(its run)"
		}
	}
	for i := range job.Cells {
		job.Cells[i].Row, job.Cells[i].NotOn = nil, nil
	}
	// The inputs and the event are for the command that runs a cell again.
	part := &plan.Plan{Spec: w.Plan.Spec, Events: w.Plan.Events, Inputs: w.Plan.Inputs, Jobs: []plan.Job{job}, Expressions: map[string]*expr.Node{}}
	part.Known = knownIn(&job, w.Plan.Known)
	for source, node := range w.Plan.Expressions {
		if strings.Contains(strings.ToLower(source), "event_name") {
			part.Expressions[source] = node
		}
	}
	return part
}

// plainMinutes leaves out an expression, which the runner cannot evaluate in CI.
func plainMinutes(minutes plan.Text) plan.Text {
	if strings.Contains(string(minutes), "${{") {
		return ""
	}
	return minutes
}

// knownIn picks the known findings whose tool can report in a job. A project may add one to the cell's own.
func knownIn(job *plan.Job, known []plan.Known) []plan.Known {
	reports := map[string]bool{}
	for _, cell := range job.Cells {
		for _, tool := range cell.Sanitize.Tools {
			for _, other := range facts.Sanitizers() {
				reports[other.Name] = reports[other.Name] || !other.Excludes(facts.SanitizerNamed(tool.Name))
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(known), func(entry plan.Known) bool { return !reports[entry.Tool] })
}

// reportPlan is for specc-report.
func (w workflow) reportPlan() *plan.Plan {
	if w.terse {
		return nil
	}
	part := &plan.Plan{
		Spec: w.Plan.Spec, Workflow: w.Plan.Workflow, File: w.Plan.File, Events: w.Plan.Events,
		Report: plan.Report{Comment: w.Plan.Report.Comment, History: w.Plan.Report.History}, Expressions: map[string]*expr.Node{}, Known: w.Plan.Known, Peers: w.Plan.Peers,
	}
	for _, whole := range w.Plan.Jobs {
		job := plan.Job{ID: whole.ID, Axes: whole.Axes, ContinueOnError: whole.ContinueOnError}
		if source, ok := expr.Whole(string(job.ContinueOnError)); ok {
			part.Expressions[source] = w.Plan.Expressions[source]
		}
		for _, cell := range whole.Cells {
			short := outline(cell)
			for _, tool := range cell.Sanitize.Tools {
				if part.Known != nil {
					short.Sanitize.Tools = append(short.Sanitize.Tools, plan.Sanitizer{Name: tool.Name})
				}
			}
			job.Cells = append(job.Cells, short)
		}
		part.Jobs = append(part.Jobs, job)
	}
	return part
}

// choicePlan is for specc-runner. Its File is the committed plan, if there is one.
func (w workflow) choicePlan() *plan.Plan {
	part := &plan.Plan{Spec: w.Plan.Spec, Report: w.Plan.Report}
	if part.Report.Comment, part.Report.History = false, false; w.terse {
		part.File, part.Digest = committedPlan(w.Plan.Spec), w.Plan.Digest
	}
	for _, whole := range w.Plan.Jobs {
		managed, platforms := w.Managed[whole.ID], make([][]string, len(whole.Cells))
		if managed != nil && w.runner.isBuilt() {
			copy(platforms, managed.Platforms)
		}
		if !whole.Selective() {
			part.Platforms = append(part.Platforms, slices.Concat(platforms...)...)
			continue
		}
		job := plan.Job{ID: whole.ID}
		for i, cell := range whole.Cells {
			job.Cells = append(job.Cells, outline(cell))
			job.Cells[i].Row, job.Cells[i].Platforms = cell.Row, platforms[i]
		}
		part.Jobs = append(part.Jobs, job)
	}
	if !w.runner.isBuilt() {
		part.Report.Platforms = nil
	}
	slices.Sort(part.Platforms)
	part.Platforms = slices.Compact(part.Platforms)
	return part
}

// outline says which a cell is, and in which runs it is left out.
func outline(cell plan.Cell) plan.Cell {
	short := plan.Cell{ID: cell.ID, Matrix: cell.Matrix, Shard: cell.Shard, NotOn: cell.NotOn}
	if cell.Target.NoForks {
		short.Target = plan.Target{Name: cell.Target.Name, NoForks: true}
	}
	return short
}
