package bench

import (
	"maps"
	"slices"
	"strings"

	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/step"
)

// marks holds a benchmark's verdicts with their marks, in the order of interest.
var marks = []struct{ name, mark string }{
	{result.Slower, "🔴"}, {result.Faster, "🟢"}, {result.Inconclusive, "❔"}, {result.Same, ""},
}

// Markdown shows the changes of all cells in one table, and then each cell's measurements.
func (Kind) Markdown(p step.Page, cells []step.Shown) {
	measured := slices.DeleteFunc(slices.Clone(cells), func(c step.Shown) bool { return len(c.Bench) == 0 })
	if len(measured) == 0 {
		return
	}
	p.Block("#### Benchmarks")
	compared := markdownChanges(p, measured)
	all := func() { p.Each(measured, func(c step.Shown) { markdownMeasurements(p, c) }) }
	if !p.Alone() && (compared || len(measured) > 2) {
		p.Fold("All measurements", all)
	} else {
		all()
	}
}

// markdownChanges reports whether anything was compared with a baseline.
func markdownChanges(p step.Page, cells []step.Shown) (compared bool) {
	var rows [][]string
	var counts []string
	for _, verdict := range marks {
		count := map[string]int{}
		for _, cell := range cells {
			for _, bench := range cell.Bench {
				if bench.Verdict != verdict.name {
					continue
				}
				count[bench.Word()]++
				if verdict.mark != "" {
					rows = append(rows, []string{verdict.mark + " " + bench.Word(), cell.Label, p.Code(bench.Label()),
						p.Prose(result.Amount(bench.Median, bench.Unit)), p.Prose(bench.ChangeText())})
				}
			}
		}
		for _, word := range slices.Sorted(maps.Keys(count)) {
			counts = append(counts, p.Number(count[word])+" "+word)
		}
	}
	if len(counts) > 0 {
		p.Block("Against the baseline: %s.", strings.Join(counts, ", "))
	}
	if !p.Alone() {
		p.Table([]string{"Verdict", "Cell", "Benchmark", "Median:", "Change:"}, rows)
	}
	return len(counts) > 0
}

func markdownMeasurements(p step.Page, c step.Shown) {
	table := result.BenchTable(c.Bench)
	headings, rows := table[0], table[1:]
	for i := 1; i < len(headings); i++ {
		headings[i] += ":"
	}
	if !p.Alone() {
		headings[0] = c.Label
	}
	for _, row := range rows {
		row[0] = p.Code(row[0])
		for i := 1; i < len(row); i++ {
			row[i] = p.Prose(row[i])
		}
	}
	p.Table(headings, rows)
}
