// Package benchpage draws a cell's benchmarks as one HTML page that needs no
// other file, no script and no network.
package benchpage

import (
	"bytes"
	_ "embed"
	"fmt"
	"html"
	"slices"
	"strings"

	"example.com/specc/runner/internal/result"
)

//go:embed assets/page.css
var style string

// mostPlots keeps the page of a huge sweep usable. Its table has everything.
const mostPlots = 60

// Render draws the changes, then each benchmark against its sweep, then the table.
// The origin names the commit, the machine and the date.
func Render(title, origin string, all result.Rows) []byte {
	rows := all.Bench
	var p page
	p.write(`<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">`)
	p.write(`<title>Benchmarks of %s</title>`, title)
	p.WriteString("<style>" + style + "</style>")
	for _, row := range rows {
		if against := fmt.Sprintf(" · baseline %.12s", row.Against); row.Against != "" && !strings.Contains(origin, against) {
			origin += strings.TrimSuffix(against+" "+row.Tag, " ")
		}
	}
	p.write(`<h1>Benchmarks of %s</h1><p>%s</p>`, title, origin)
	if compared := slices.DeleteFunc(slices.Clone(rows), func(b result.Bench) bool { return b.ChangeText() == "" }); len(compared) > 0 {
		p.write(`<h2>Change from the baseline</h2>`)
		p.write(`<p>A dot is the median change of paired runs. With 99%% confidence, every true change lies within its line. A dashed mark is the gate. The axis is logarithmic: a doubling and a halving are equally long. An arrow is a change beyond it, such as one from zero.</p>`)
		p.changes(compared)
	}
	if len(all.Profiles) > 0 {
		p.write(`<h2>Profiles</h2>`)
	}
	for _, profile := range all.Profiles {
		p.write(`<p><a href="./%s">%s</a>: %s</p>`, profile.Files[0], profile.Label(), profile.Summary)
	}
	if all := plots(rows); len(all) > 0 {
		p.write(`<h2>Across the sweep</h2><p>Medians, with the middle half of the samples.</p>`)
		for _, plot := range all[:min(len(all), mostPlots)] {
			p.plot(plot)
		}
		if len(all) > mostPlots {
			p.write(`<p>%d more plots are left out.</p>`, len(all)-mostPlots)
		}
	}
	p.write(`<h2>All results</h2>`)
	p.table(rows)
	return p.Bytes()
}

type page struct{ bytes.Buffer }

// write adds a line of markup, in which every string argument stays text.
func (p *page) write(markup string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = html.EscapeString(text)
		}
	}
	fmt.Fprintf(p, markup, args...)
	p.WriteByte('\n')
}

func (p *page) table(rows []result.Bench) {
	p.write(`<table>`)
	for i, cells := range result.BenchTable(rows) {
		tag, class := "th", ""
		if i > 0 {
			tag, class = "td", rows[i-1].Verdict
		}
		p.write(`<tr class="%s">`, class)
		for _, cell := range cells {
			p.write(`<%s>%s</%[1]s>`, tag, cell)
		}
	}
	p.write(`</table>`)
}

// shorten keeps both ends of a label, where names and swept values differ.
func shorten(label string, most int) string {
	runes := []rune(label)
	if len(runes) <= most {
		return label
	}
	return string(runes[:most/2]) + "…" + string(runes[len(runes)-most/2+1:])
}
