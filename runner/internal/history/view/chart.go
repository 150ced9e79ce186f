package view

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/specc/runner/internal/history"
)

// The layout, in pixels.
const (
	width, height = 960, 210
	left, right   = 80, 940
	top, bottom   = 20, 180
	// dotSpace is the room that a push needs for a dot of its own, and labelSpace for words.
	dotSpace, labelSpace = 6, 120
	colours              = 6
)

// chart plots lines against the pushes.
type chart struct {
	runs   []history.Run
	pushes int
	lines  []line
	// least is the range that the axis has at least.
	least float64
	// logarithmic says that the points hold the logarithms of ratios. tick then gets fractions.
	logarithmic bool
	tick        func(y float64) string
}

type line struct {
	legend string
	points []point
}

type point struct {
	x            int
	y, low, high float64
	run          *history.Run
	// says shows under the pointer, and label always.
	says, label string
}

// extent leaves the lines a third of the height at least, however wide their bands have grown.
func (c chart) extent() (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	bandLow, bandHigh := low, high
	for _, each := range c.lines {
		for _, at := range each.points {
			low, high, bandLow, bandHigh = min(low, at.y), max(high, at.y), min(bandLow, at.low), max(bandHigh, at.high)
		}
	}
	room := max(high-low, c.least)
	low, high = max(bandLow, low-room), min(bandHigh, high+room)
	spare := max(c.least-(high-low), 1e-9) / 2
	return low - spare, high + spare
}

func (p *page) chart(c chart) {
	low, high := c.extent()
	x := func(push int) float64 { return left + float64(push)*(right-left)/float64(max(c.pushes-1, 1)) }
	y := func(value float64) float64 { return bottom - (min(max(value, low), high)-low)/(high-low)*(bottom-top) }
	p.write(`<svg viewBox="0 0 %d %d" role="img">`, width, height)
	for _, value := range c.ticks(low, high) {
		at := y(value)
		if c.logarithmic {
			at = y(math.Log1p(value))
		}
		p.write(`<path class="grid" d="M%d %.1fH%d"/><text class="end" x="%d" y="%.1[2]f">%[5]s</text>`, left, at, right, left-8, c.tick(value))
	}
	p.write(`<text x="%d" y="%d">%s</text>`, left, bottom+20, dated(&c.runs[0]))
	p.write(`<text class="end" x="%d" y="%d">%s</text>`, right, bottom+20, dated(&c.runs[len(c.runs)-1]))
	labelled := math.Inf(-1)
	for i, each := range c.lines {
		if each.legend == "" && i > 0 {
			i = 0
			p.write(`<path class="break" d="M%.0f %dV%d"><title>a break: a run is missing, or one side is zero</title></path>`, x(each.points[0].x)-(x(1)-x(0))/2, top, bottom)
		}
		var course, upper, lower []string
		var dots []point
		for j, at := range each.points {
			// A long history has more pushes than the chart has pixels.
			if j == 0 || j == len(each.points)-1 || at.label != "" || int(x(at.x)) != int(x(each.points[j-1].x)) {
				place := func(value float64) string { return fmt.Sprintf("%.0f,%.1f", x(at.x), y(value)) }
				course, upper, lower = append(course, place(at.y)), append(upper, place(at.high)), append(lower, place(at.low))
			}
			if at.label != "" || len(each.points) == 1 || x(1)-x(0) >= dotSpace {
				dots = append(dots, at)
			}
		}
		slices.Reverse(lower)
		p.write(`<g class="series%d"><polygon points="%s"/><polyline points="%s"/>`, i%colours, strings.Join(append(upper, lower...), " "), strings.Join(course, " "))
		for _, at := range dots {
			p.write(`<circle cx="%.0f" cy="%.1f" r="3"><title>%s %s: %s</title></circle>`, x(at.x), y(at.y), dated(at.run), at.run.Subject, at.says)
			if at.label != "" && x(at.x)-labelled >= labelSpace {
				labelled = x(at.x)
				p.write(`<text class="step" x="%.0f" y="%.1f">%s</text>`, min(max(labelled, left+labelSpace/2), width-labelSpace/2), y(at.y)-11, at.label)
			}
		}
		p.write(`</g>`)
	}
	p.write(`</svg>`)
	for i, each := range c.lines {
		if each.legend != "" {
			p.write(`<p class="legend series%d">%s</p>`, i%colours, each.legend)
		}
	}
}

func (c chart) ticks(low, high float64) (values []float64) {
	switch {
	case !c.logarithmic:
		return ticks(low, high)
	case high-low < 1.5:
		return ticks(math.Expm1(low), math.Expm1(high))
	}
	for _, doublings := range ticks(low/math.Ln2, high/math.Ln2) {
		values = append(values, math.Exp2(doublings)-1)
	}
	return values
}

// ticks are round values, about five of them.
func ticks(low, high float64) (values []float64) {
	step := math.Pow(10, math.Floor(math.Log10((high-low)/4)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > 6 {
			step *= factor
		}
	}
	for n := math.Ceil(low / step); n*step <= high && len(values) < 10; n++ {
		values = append(values, n*step)
	}
	return values
}
