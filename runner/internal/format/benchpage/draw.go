package benchpage

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/specc/runner/internal/result"
)

// The layout, in pixels. A chart of rows has labels, then marks, then figures.
const (
	width                 = 960
	rowHeight             = 24
	marksLeft, marksRight = 320, 640

	plotHeight          = 300
	plotLeft, plotRight = 110, 700
	plotTop, plotBottom = 14, 254
)

// linear is a ratio that no values exceed, so that fit never picks a logarithmic scale.
const linear = math.MaxFloat64

// startRows opens a chart of rows, and draws its grid.
func (p *page) startRows(count int, x scale, ticks []float64, tickLabel func(float64) string) {
	bottom := count * rowHeight
	p.write(`<svg viewBox="0 0 %d %d" role="img">`, width, bottom+rowHeight)
	for _, tick := range ticks {
		class := "grid"
		if tick == 0 || x.logarithmic && tick == 1 {
			class = "zero"
		}
		p.write(`<path class="%s" d="M%.1f 0V%d"/><text class="middle quiet" x="%.1[2]f" y="%[4]d">%s</text>`, class, x.at(tick), bottom, bottom+14, tickLabel(tick))
	}
}

// startRow opens a row's group, and returns the height of its middle.
func (p *page) startRow(index int, class, label, figures string) int {
	y := index*rowHeight + rowHeight/2
	p.write(`<g class="%s"><title>%s</title><text class="end" x="%d" y="%d">%s</text>`, class, label, marksLeft-16, y, shorten(label, 42))
	p.write(`<text x="%d" y="%d">%s</text>`, marksRight+16, y, figures)
	return y
}

// farthest ends the axis of changes, on which one absurd ratio would leave the others no room.
const farthest = 1000

// beyond is 1 or -1 for a change that has no place on the axis, as one from or to zero has not.
func beyond(row result.Bench) int {
	switch {
	case row.Change != nil && !row.OneSideIsZero() && math.Abs(math.Log(1+*row.Change)) <= math.Log(farthest):
		return 0
	case row.Verdict == result.Faster || row.Change != nil && *row.Change < 0:
		return -1
	}
	return 1
}

func (p *page) changes(rows []result.Bench) {
	extent := []float64{0.99, 1.01}
	for _, row := range rows {
		changes := []*float64{row.Gate}
		if beyond(row) == 0 {
			changes = append(changes, row.Change, row.Low, row.High)
		}
		for _, change := range changes {
			if change != nil && *change > -1 {
				extent = append(extent, min(max(1+*change, 1.0/farthest), farthest))
			}
		}
	}
	x := fit(extent, marksLeft, marksRight, 1)
	at := func(change *float64) float64 { return x.at(min(max(1+*change, x.low), x.high)) }
	p.startRows(len(rows), x, x.ratioTicks(), func(tick float64) string {
		if tick > 2 {
			return fmt.Sprintf("×%.6g", tick)
		}
		return fmt.Sprintf("%+.4g%%", 100*(tick-1))
	})
	for i, row := range rows {
		figures := row.ChangeText()
		if beyond(row) > 0 && !row.OneSideIsZero() {
			figures = fmt.Sprintf("×%.0f", 1+*row.Change)
		}
		y := p.startRow(i, row.Verdict, row.Label(), shorten(row.Word()+": "+figures, 44))
		if row.Gate != nil {
			p.write(`<path class="gate" d="M%.1f %dv%d"/>`, at(row.Gate), y-rowHeight/2, rowHeight)
		}
		if side := beyond(row); side != 0 {
			p.write(`<path class="arrow" d="M%.0f %dv10l%d -5z"/></g>`, at(new(float64(side*farthest))), y-5, 10*side)
			continue
		}
		if row.Low != nil {
			p.write(`<path class="line" d="M%.1f %dH%.1f"/>`, at(row.Low), y, at(row.High))
		}
		p.write(`<circle cx="%.1f" cy="%d" r="4"/></g>`, at(row.Change), y)
	}
	p.write(`</svg>`)
}

func (p *page) plot(plot plot) {
	p.write(`<h3>%s</h3>`, plot.name)
	if plot.axis == "" {
		p.bars(plot)
		return
	}
	rows := slices.Concat(plot.lines...)
	var xs []float64
	for _, row := range rows {
		xs = append(xs, plot.x(row))
	}
	x, y := fit(xs, plotLeft, plotRight, spreadOf(xs)), fit(heights(rows), plotBottom, plotTop, 20)
	if !y.logarithmic {
		y.low = 0
	}
	p.write(`<svg viewBox="0 0 %d %d" role="img">`, width, plotHeight)
	p.axes(plot, rows, x, y)
	for i, line := range plot.lines {
		p.write(`<g class="series%d">`, i)
		p.line(plot, line, x, y)
		if legend := plot.legend(line[0]); legend != "" {
			p.write(`<path class="line" d="M%d %dh20"/><text x="%d" y="%[2]d">%[4]s</text>`, plotRight+24, plotTop+i*rowHeight, plotRight+52, shorten(legend, 28))
		}
		p.write(`</g>`)
	}
	if slices.ContainsFunc(rows, func(b result.Bench) bool { return b.Baseline != nil }) {
		p.write(`<path class="line baseline" d="M%d %dh20"/><text x="%d" y="%[2]d">baseline</text>`, plotRight+24, plotTop+len(plot.lines)*rowHeight, plotRight+52)
	}
	p.write(`</svg>`)
}

// spreadOf tells fit to space values logarithmically when they grow by factors rather than by steps.
func spreadOf(values []float64) float64 {
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	if last := len(values) - 1; last > 1 && values[last]-values[last-1] > 1.5*(values[1]-values[0]) {
		return 1
	}
	return linear
}

func heights(rows []result.Bench) []float64 {
	var values []float64
	for _, row := range rows {
		values = append(values, row.Quartiles[0], row.Quartiles[1], *cmp.Or(row.Baseline, &row.Median))
	}
	return values
}

func (p *page) axes(plot plot, rows []result.Bench, x, y scale) {
	for _, tick := range y.ticks() {
		p.write(`<path class="grid" d="M%d %.1fH%d"/>`, plotLeft, y.at(tick), plotRight)
		p.write(`<text class="end quiet" x="%d" y="%.1f">%s</text>`, plotLeft-10, y.at(tick), shorten(result.Amount(tick, plot.unit), 14))
	}
	slices.SortFunc(rows, func(a, b result.Bench) int { return cmp.Compare(plot.x(a), plot.x(b)) })
	free := 0.0
	for _, row := range rows {
		at, label := x.at(plot.x(row)), row.Params[plot.axis]
		if half := 4*float64(len(label)) + 6; at-half >= free {
			free = at + half
			p.write(`<path class="grid" d="M%.1f %dV%d"/>`, at, plotTop, plotBottom)
			p.write(`<text class="middle quiet" x="%.1f" y="%d">%s</text>`, at, plotBottom+16, label)
		}
	}
	p.write(`<text class="middle" x="%d" y="%d">%s</text>`, (plotLeft+plotRight)/2, plotBottom+36, plot.axis)
}

func (p *page) line(plot plot, rows []result.Bench, x, y scale) {
	var head, base strings.Builder
	for _, row := range rows {
		at := x.at(plot.x(row))
		fmt.Fprintf(&head, "%.1f,%.1f ", at, y.at(row.Median))
		if row.Baseline != nil {
			fmt.Fprintf(&base, "%.1f,%.1f ", at, y.at(*row.Baseline))
		}
		p.write(`<path class="line" d="M%.1f %.1fV%.1f"/>`, at, y.at(row.Quartiles[0]), y.at(row.Quartiles[1]))
		p.write(`<circle cx="%.1f" cy="%.1f" r="3.5"><title>%s: %s</title></circle>`, at, y.at(row.Median), row.Point, result.Amount(row.Median, row.Unit))
	}
	p.write(`<polyline class="line" points="%s"/><polyline class="line baseline" points="%s"/>`, head.String(), base.String())
}

func (p *page) bars(plot plot) {
	x := fit(append(heights(plot.bars), 0), marksLeft, marksRight, linear)
	p.startRows(len(plot.bars), x, x.ticks(), func(tick float64) string { return shorten(result.Amount(tick, plot.unit), 9) })
	for i, row := range plot.bars {
		y := p.startRow(i, "series0", row.Point, result.Amount(row.Median, row.Unit))
		p.write(`<rect x="%d" y="%d" width="%.1f" height="14"/>`, marksLeft, y-7, x.at(row.Median)-marksLeft)
		p.write(`<path class="line" d="M%.1f %dH%.1f"/></g>`, x.at(row.Quartiles[0]), y, x.at(row.Quartiles[1]))
	}
	p.write(`</svg>`)
}
