package report

import (
	"fmt"
	"slices"

	"example.com/specc/internal/base/configfile"
	"example.com/specc/runner/internal/format/finding"
	"example.com/specc/runner/internal/report/census"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/plan"
)

// unseen lists the known findings that the run is sure not to have seen.
func unseen(in Input, artifacts map[string]artifact) []plan.Known {
	plans := []*plan.Plan{in.Plan}
	return census.Unseen(plans, census.Cells(plans, func(job *plan.Job, planned *plan.Cell) *result.Cell {
		found, exists := artifacts[planned.ID]
		// An artifact may be from an earlier attempt.
		if _, leftOut := in.NotRun[planned.ID]; leftOut || !exists || !slices.Contains([]string{jobSuccess, jobFailure}, in.Jobs[job.ID]) {
			return nil
		}
		return &found.Cell
	}))
}

func distinctKnown(cells []*cell) []sighting[result.Finding] {
	return distinct(cells, func(c *cell) []result.Finding { return c.Known }, func(f result.Finding) [5]any {
		if f.File != "" {
			f.Function = "" // compilers spell it differently, and a job with secrets leaves it out
		}
		return [5]any{f.Tool, f.Kind, f.File, f.Line, f.Function}
	})
}

// known lists the known findings behind a fold, since they ask nothing of a reviewer.
func (p *page) known(cells []*cell) {
	var rows [][]string
	for _, seen := range distinctKnown(cells) {
		found, place, where := seen.item, "", ""
		if found.File != "" {
			place = p.place(found.File, found.Line)
		}
		if !p.alone {
			where = p.few(seen.cells)
		}
		rows = append(rows, []string{prose(found.Tool), prose(found.Kind), place, code(found.Function), where})
	}
	if len(rows) > 0 {
		p.fold(plural(len(rows), "known finding"), func() { p.longTable([]string{"Tool", "Kind", "Place", "Function", "Seen in"}, rows) })
	}
}

func (p *page) unseen(entries []plan.Known) {
	if len(entries) == 0 {
		return
	}
	var rows [][]string
	for _, known := range entries {
		rows = append(rows, []string{prose(known.Tool), prose(known.Kind), code(known.File), code(known.Function)})
	}
	p.block("#### Known findings that no cell saw")
	p.block("If they are fixed, delete them from `%s`, or run `specc run` and then `specc accept --prune`.", configfile.Known)
	p.longTable([]string{"Tool", "Kind", "File", "Function"}, rows)
}

func (r *run) unseenLines() (text string) {
	for _, known := range r.unseen {
		text += fmt.Sprintln("no cell saw the known finding ", finding.Describe(known))
	}
	return text
}
