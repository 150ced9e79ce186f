package benchpage

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/result"
)

func row(name string, median float64, axesAndValues ...string) result.Bench {
	b := result.Bench{Name: name, Median: median, Quartiles: [2]float64{median, median}, Unit: "ns", Params: map[string]string{}}
	for i := 0; i < len(axesAndValues); i += 2 {
		b.Params[axesAndValues[i]] = axesAndValues[i+1]
	}
	return b
}

func TestChoiceOfPlots(t *testing.T) {
	all := plots([]result.Bench{
		row("mul", 9, "impl", "a", "size", "128"), row("mul", 1, "impl", "a", "size", "64"), row("mul", 1, "impl", "b", "size", "64"),
		row("BM_Sort/8", 1), row("BM_Sort/64", 2),
		row("copy", 1, "dir", "disk"), row("copy", 1, "dir", "memory"),
		row("alone", 1),
	})
	require.Len(t, all, 3)
	assert.Equal(t, "size", all[0].axis)
	assert.Equal(t, "impl=b", all[0].legend(all[0].lines[1][0]))
	assert.Equal(t, 128.0, all[0].x(all[0].lines[0][1]))
	assert.Equal(t, "BM_Sort argument", all[1].name+" "+all[1].axis)
	assert.Len(t, all[2].bars, 2)
}

func TestPageIsSelfContainedAndKeepsTextAsText(t *testing.T) {
	const text = `<img src="x">`
	rows := []result.Bench{row(text, 0, "n", "0", text, text), row(text, 0, "n", "1", text, text), row("b", 5, "k", "a"), row("b", 5, "k", "b")}
	rows[0].Change, rows[0].Low, rows[0].High, rows[0].Baseline, rows[0].Verdict = new(0.0), new(0.0), new(0.0), new(0.0), result.Same
	rows[2].Change, rows[2].Gate, rows[2].Point = new(999.0), new(0.02), text
	page := string(Render(text, text, result.Rows{Bench: rows, Profiles: []result.Profile{{Name: text, Summary: text, Files: []string{text}}}}))
	assert.Equal(t, 3, strings.Count(page, "<svg"))
	assert.Contains(t, page, "&lt;img src=&#34;x&#34;&gt;")
	assert.NotRegexp(t, `<img|<script|<link|http|NaN|Inf|%!`, page)
}

func TestChangesLieOnALogarithmicAxis(t *testing.T) {
	var rows []result.Bench
	for _, change := range []float64{-0.75, 0, 3, 15} {
		rows = append(rows, result.Bench{Name: "a", Change: &change, Against: "0123456789abcdef", Tag: "v1"})
	}
	page := string(Render("ci", "Commit abc", result.Rows{Bench: rows}))
	assert.Regexp(t, `(?s)cx="320.0".*cx="426.7".*cx="533.3".*cx="640.0"`, page)
	assert.Regexp(t, `(?s)>\+0%<.*>-50%<.*>×10<`, page)
	assert.Contains(t, page, "<p>Commit abc · baseline 0123456789ab v1</p>")
}

func TestChangeBeyondTheAxisIsAnArrow(t *testing.T) {
	page := string(Render("ci", "", result.Rows{Bench: []result.Bench{
		{Name: "a", Verdict: result.Slower, Median: 3, Baseline: new(0.0), Unit: "B/op"},
		{Name: "b", Verdict: result.Faster, Median: 3, Baseline: new(0.0), Unit: "items/s"},
		{Name: "c", Verdict: result.Slower, Change: new(1e6 - 1), Low: new(1e5), High: new(1e7)},
		{Name: "d", Verdict: result.Slower, Change: new(0.1), Low: new(-1.0), High: new(0.1)},
		{Name: "e", New: true}, {Name: "f", Gone: true, Baseline: new(1.0)},
	}}))
	assert.Regexp(t, `(?s)larger: from 0 B/op to 3 B/op<.*"M640 7v10l10 .*"M320 31v10l-10 .*slower: ×1000000<.*"M640 55v10l10 .*"M320.0 84H640.0"`, page)
	assert.Equal(t, 4, strings.Count(page, "<g "))
	assert.NotRegexp(t, `NaN|Inf|%!`, page)
}

func TestTicks(t *testing.T) {
	assert.Equal(t, []float64{-10, 0, 10, 20, 30}, fit([]float64{-12, 37}, 0, 1, linear).ticks())
	assert.Equal(t, []float64{5, 10, 20, 50, 100}, fit([]float64{3, 150}, 0, 1, 20).ticks())
}
