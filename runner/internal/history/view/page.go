package view

import (
	_ "embed"
	"fmt"
	"html"
	"maps"
	"math"
	"slices"
	"strings"

	"example.com/specc/runner/internal/history"
	"example.com/specc/runner/internal/history/trend"
	"example.com/specc/runner/internal/result"
)

//go:embed page.css
var style string

// page is HTML being written.
type page struct{ strings.Builder }

// write escapes every argument that is text.
func (p *page) write(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = html.EscapeString(text)
		}
	}
	fmt.Fprintf(p, format+"\n", args...)
}

// HTML is the view as a page that needs no other file. There must be a run.
func (v *View) HTML() []byte {
	p := new(page)
	p.WriteString(`<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>History</title><style>` + style + "</style>\n")
	p.write(`<h1>History</h1><p>%s</p><p class="quiet">Machines: %s</p>`, v.span(), strings.Join(v.machines(), "; "))
	for _, d := range v.Damaged {
		p.write(`<p class="damaged">The record %s is passed over: %s</p>`, short(d.Record), d.Reason)
	}
	for _, t := range v.tables() {
		p.table(t)
	}
	if len(v.series)+len(v.coverage) > 0 {
		p.write(`<h2>Push by push</h2>`)
	}
	for _, series := range v.series {
		p.write(`<h3>%s <span class="quiet">%s</span></h3>`, series.Label, cellName(series.Cell, series.Call))
		if series.Compared {
			p.chart(v.trendChart(series))
		} else {
			p.chart(v.rawChart(series))
		}
	}
	for _, c := range v.coverage {
		p.write(`<h3>Line coverage <span class="quiet">%s</span></h3>`, c.cell)
		var points []point
		for i, share := range c.shares() {
			points = append(points, v.point(c.runs[i], share, c.lines[i].Percent()))
		}
		p.chart(chart{runs: v.Runs, pushes: len(v.order), lines: []line{{points: points}}, least: 0.05, tick: func(y float64) string { return fmt.Sprintf("%.1f%%", 100*y) }})
	}
	return []byte(p.String())
}

func (v *View) machines() []string {
	names := map[string]bool{}
	for _, run := range v.Runs {
		for _, cell := range run.Cells {
			if cell.Machine != "" {
				names[cell.Machine] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func (p *page) table(t table) {
	p.write(`<h2>%s <span class="quiet">%s</span></h2><div class="wide"><table>`, t.title, t.about)
	tag := "th"
	for _, line := range t.lines() {
		p.write(`<tr>`)
		for _, cell := range line {
			p.write(`<%s>%s`, tag, cell)
		}
		tag = "td"
	}
	p.write(`</table></div>`)
}

func (v *View) point(run *history.Run, y float64, says string) point {
	return point{x: v.order[run.Push()], y: y, low: y, high: y, run: run, says: says}
}

// trendChart has a logarithmic axis, on which a step has one height wherever it happens.
func (v *View) trendChart(series *trend.Series) chart {
	c := chart{runs: v.Runs, pushes: len(v.order), least: 0.05, logarithmic: true, tick: trend.Percent}
	for i, push := range series.Pushes {
		if i == 0 || push.Chain != series.Pushes[i-1].Chain {
			c.lines = append(c.lines, line{})
		}
		at := v.point(push.Run, push.Lift+math.Log1p(push.Level), trend.Percent(push.Level)+", "+result.Amount(push.Median, series.Unit)+" on "+push.Machine)
		at.low, at.high = push.Lift+math.Log1p(push.Low), push.Lift+math.Log1p(push.High)
		if push.Anchor != "" {
			at.says += ", measured against " + push.Anchor
		}
		if step, found := slices.BinarySearchFunc(series.Steps, i, func(s trend.Step, push int) int { return s.Push - push }); found {
			at.label = series.Steps[step].Text() + " " + short(push.Run.Commit)
		}
		last := &c.lines[len(c.lines)-1]
		last.points = append(last.points, at)
	}
	return c
}

func (v *View) rawChart(series *trend.Series) chart {
	c := chart{runs: v.Runs, pushes: len(v.order), least: slices.Max(medians(series.Pushes)) / 20, tick: func(y float64) string { return result.Amount(max(y, 0), series.Unit) }}
	for _, pushes := range byMachine(series) {
		each := line{legend: pushes[0].Machine}
		for _, push := range pushes {
			each.points = append(each.points, v.point(push.Run, push.Median, result.Amount(push.Median, series.Unit)))
		}
		c.lines = append(c.lines, each)
	}
	return c
}
