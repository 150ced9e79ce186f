// Package view shows a history: in the terminal, as JSON and as a page.
package view

import (
	"slices"

	"example.com/specc/runner/internal/history"
	"example.com/specc/runner/internal/history/trend"
	"example.com/specc/runner/internal/result"
)

// View is what a history comes to. Its exported fields are the JSON.
type View struct {
	Runs     []history.Run `json:"runs"`
	Changes  []trend.Step  `json:"changes"`
	Trends   []standing    `json:"trends"`
	Findings []*finding    `json:"findings"`
	Flaky    []*flakyTest  `json:"flaky"`
	Damaged  []damage      `json:"damaged"`

	series   []*trend.Series
	coverage []*coverage
	// order numbers the pushes.
	order map[history.Push]int
}

// standing is where a benchmark's trend has got to.
type standing struct {
	trend.Key
	Pushes int `json:"pushes"`
	Breaks int `json:"breaks"`
	// Change is from the push Since to the push Commit.
	Since  string  `json:"since"`
	Commit string  `json:"commit"`
	Change float64 `json:"change"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
}

type damage struct {
	Record string `json:"record"`
	Reason string `json:"reason"`
}

// coverage is a cell's covered lines through the pushes.
type coverage struct {
	cell  string
	runs  []*history.Run
	lines []result.Ratio
}

// New takes runs that are in order. If last is not 0, it keeps only so many pushes.
func New(runs []history.Run, damaged []history.Damage, last int) *View {
	v := &View{Runs: lastPushes(runs, last), Changes: []trend.Step{}, Trends: []standing{}, Damaged: []damage{}, order: map[history.Push]int{}}
	for _, run := range v.Runs {
		if _, seen := v.order[run.Push()]; !seen {
			v.order[run.Push()] = len(v.order)
		}
	}
	for _, d := range damaged {
		v.Damaged = append(v.Damaged, damage{d.Record, d.Why.Error()})
	}
	v.series = trend.Of(v.Runs)
	for _, series := range v.series {
		if v.Changes = append(v.Changes, series.Steps...); series.Compared {
			v.Trends = append(v.Trends, standingOf(series))
		}
	}
	slices.SortStableFunc(v.Changes, func(a, b trend.Step) int { return v.order[runOfStep(a).Push()] - v.order[runOfStep(b).Push()] })
	v.coverage, v.Findings, v.Flaky = coverageOf(v.Runs), findingsOf(v.Runs), flakyOf(v.Runs)
	return v
}

func runOfStep(step trend.Step) *history.Run { return step.Series.Pushes[step.Push].Run }

func lastPushes(runs []history.Run, count int) []history.Run {
	pushes := map[history.Push]bool{}
	for i, run := range slices.Backward(runs) {
		if pushes[run.Push()] = true; count > 0 && len(pushes) > count {
			return runs[i+1:]
		}
	}
	return append([]history.Run{}, runs...)
}

func standingOf(series *trend.Series) standing {
	last := series.Pushes[len(series.Pushes)-1]
	return standing{series.Key, len(series.Pushes), series.Breaks(), series.Pushes[last.Chain].Start, last.Run.Commit, last.Level, last.Low, last.High}
}

// cellName tells the calls of a callable spec apart.
func cellName(id, call string) string {
	if call == "" {
		return id
	}
	return id + " (" + call + ")"
}

func coverageOf(runs []history.Run) (all []*coverage) {
	index := map[string]*coverage{}
	for i, run := range runs {
		for _, cell := range run.Cells {
			// Tests that failed may have stopped early.
			lines, name := cell.Coverage[result.TotalSuite].Lines, cellName(cell.ID, run.Call)
			if lines.Total == 0 || cell.Tests.Failed > 0 {
				continue
			}
			if index[name] == nil {
				index[name] = &coverage{cell: name}
				all = append(all, index[name])
			}
			index[name].runs, index[name].lines = append(index[name].runs, &runs[i]), append(index[name].lines, lines)
		}
	}
	return all
}

func (c *coverage) shares() []float64 {
	shares := make([]float64, len(c.lines))
	for i, lines := range c.lines {
		shares[i] = float64(lines.Covered) / float64(lines.Total)
	}
	return shares
}
