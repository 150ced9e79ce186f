// Package census finds the known findings that no cell has seen, for the report and for a local run.
package census

import (
	"slices"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/format/finding"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/plan"
)

// Cell is a cell of a plan, and what became of it. Result is nil if it has not run.
type Cell struct {
	Job     *plan.Job
	Planned *plan.Cell
	Result  *result.Cell
}

// Cells lists those of some plans that have a sanitizer.
func Cells(plans []*plan.Plan, resultOf func(*plan.Job, *plan.Cell) *result.Cell) (cells []Cell) {
	for _, p := range plans {
		for i := range p.Jobs {
			job := &p.Jobs[i]
			for at := range job.Cells {
				if planned := &job.Cells[at]; len(planned.Sanitize.Tools) > 0 {
					cells = append(cells, Cell{job, planned, resultOf(job, planned)})
				}
			}
		}
	}
	return cells
}

// Shortfall says why the cell may not have run all its tests to their end. It is empty if it has.
func (c Cell) Shortfall() string {
	switch r := c.Result; {
	case r == nil:
		return "has not run"
	case r.Status == result.Skipped:
		return "was skipped"
	case r.Partial:
		return "ran only some of its tests"
	case r.Tests.Failed > 0:
		return "has a failed test, which may have ended early"
	case r.Status == result.Passed:
		return ""
	case len(r.Findings) == 0 || r.Tests.BuildOnly:
		return "failed, and may not have run all its tests"
	case !c.hasOneCheck() || r.Tests.Passed == 0 && !r.Tests.Unknown:
		return "has findings, after which its other steps did not run"
	}
	return ""
}

// hasOneCheck holds where no step that runs programs is skipped after another has failed.
func (c Cell) hasOneCheck() bool {
	return len(slices.DeleteFunc(slices.Clone(c.Job.Steps), func(s plan.Step) bool {
		return s.Setup || !slices.Contains([]plan.StepKind{plan.StepRun, plan.StepTest, plan.StepBench, plan.StepProfile}, s.Kind)
	})) == 1
}

func (c Cell) runs(tool string) bool {
	return slices.ContainsFunc(c.Planned.Sanitize.Tools, func(own plan.Sanitizer) bool { return facts.SanitizerNamed(own.Name).Provides(tool) })
}

// Unseen lists the entries that no cell saw, of those for which that is certain: every
// cell that has their tool, in any spec, is among the cells and has run all its tests.
func Unseen(plans []*plan.Plan, cells []Cell) (unseen []plan.Known) {
	at := slices.IndexFunc(plans, func(p *plan.Plan) bool { return p.Known != nil })
	if at < 0 {
		return nil
	}
	var elsewhere []string
	for spec, tools := range plans[at].Peers {
		if !slices.ContainsFunc(plans, func(p *plan.Plan) bool { return p.Spec == spec }) {
			elsewhere = append(elsewhere, tools...)
		}
	}
	certain := map[string]bool{}
	for _, tool := range facts.Sanitizers() {
		watchers := slices.DeleteFunc(slices.Clone(cells), func(c Cell) bool { return !c.runs(tool.Name) })
		shared := slices.Contains(elsewhere, tool.Name)
		if len(watchers) == 0 { // a project may turn a tool on by itself, in any cell
			watchers, shared = cells, elsewhere != nil
		}
		certain[tool.Name] = !shared && !slices.ContainsFunc(watchers, func(c Cell) bool { return c.Shortfall() != "" })
	}
	seen := map[string][]plan.Known{}
	for _, c := range cells {
		if c.Result != nil {
			for _, entry := range slices.Concat(c.Result.Matched, c.Result.Unmatched) {
				seen[entry.File] = result.AppendNew(seen[entry.File], entry)
			}
		}
	}
	for _, known := range plans[at].Known {
		if certain[known.Tool] && !slices.ContainsFunc(seen[known.File], func(entry plan.Known) bool { return finding.Covers(known, entry) }) {
			unseen = result.AppendNew(unseen, known)
		}
	}
	return unseen
}
