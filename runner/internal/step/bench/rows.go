package bench

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/specc/internal/base/units"
	"example.com/specc/runner/internal/format/harness"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/result/stats"
	"example.com/specc/runner/internal/step/experiment"
	"example.com/specc/runner/internal/step/sweep"
	"example.com/specc/runner/internal/workspace"
)

// row is a result with the samples behind it. The geometric mean has none.
type row struct {
	result.Bench
	point      sweep.Point
	series     experiment.Series
	comparison experiment.Comparison
}

// summarise gives a row for each series, keeping a benchmark's points together.
func summarise(w workspace.Workspace, s *settings, e *experiment.Experiment) []row {
	var rows []row
	comparisons, names := e.Compare(), uniqueNames(e)
	for point, all := range e.Points {
		for _, series := range all {
			r := describe(series, names[series], s.points[point])
			r.New = e.Baseline && len(series.Samples[experiment.Base]) == 0
			if comparison, ok := comparisons[series]; ok {
				r.setComparison(comparison, series.Gate)
				if ratios := series.Ratios(); w.Cell.History {
					r.Ratios = ratios[:min(len(ratios), result.MostRatios)]
				}
			}
			if at, ok := s.reference[point]; ok && !r.Gone && !r.setSpeedup(e, series, all, e.Points[at]) {
				w.Note("%s has no speed-up: the reference has no benchmark of that name and unit", r.Name)
			}
			rows = append(rows, r)
		}
	}
	geomeans := e.CompareGeomeans()
	for _, metric := range append([]string{""}, s.metrics.names...) {
		if comparison, ok := geomeans[metric]; ok {
			r := row{Bench: result.Bench{Name: "geomean", Params: map[string]string{}, Samples: comparison.Pairs}, series: experiment.Series{Metric: metric}}
			r.setComparison(comparison, e.Geomean)
			rows = append(rows, r)
		}
	}
	nameMetrics(rows, s.metrics.names)
	order := map[string]int{}
	for i, r := range slices.Backward(rows) {
		order[r.Name] = i
	}
	slices.SortStableFunc(rows, func(a, b row) int { return order[a.Name] - order[b.Name] })
	return rows
}

// nameMetrics tells apart the rows of one benchmark. A history knows a row by its name and
// unit, so a metric goes into the name when an earlier one of the list has the same unit.
func nameMetrics(rows []row, listed []string) {
	count, first := map[string]int{}, map[[2]string]int{}
	place := func(r row) int { return slices.Index(listed, r.series.Metric) }
	for _, r := range rows {
		count[r.Label()]++
		if at, seen := first[[2]string{r.Name, r.Unit}]; !seen || place(r) < at {
			first[[2]string{r.Name, r.Unit}] = place(r)
		}
	}
	for i, r := range rows {
		if len(listed) > 1 || count[r.Label()] > 1 {
			rows[i].Metric = cmp.Or(r.series.Metric, r.Unit)
		}
		if place(r) > first[[2]string{r.Name, r.Unit}] {
			rows[i].Name += " [" + r.series.Metric + "]"
		}
	}
}

// uniqueNames adds the package to a name that several packages use.
func uniqueNames(e *experiment.Experiment) map[*experiment.Series]string {
	all := slices.Concat(e.Points...)
	packages, shared := map[string]string{}, map[string]bool{}
	for _, series := range all {
		if pkg, seen := packages[series.Name]; seen && pkg != series.Package {
			shared[series.Name] = true
		}
		packages[series.Name] = series.Package
	}
	names := map[*experiment.Series]string{}
	for _, series := range all {
		if names[series] = series.Name; shared[series.Name] {
			names[series] = series.Package + "." + series.Name
		}
	}
	return names
}

// avoidEarlierNames numbers a name that an earlier step of the cell has used.
func avoidEarlierNames(rows []row, earlier []result.Bench) {
	taken := map[string]bool{}
	for _, bench := range earlier {
		taken[bench.Name] = true
	}
	for i, r := range rows {
		for n := 2; taken[rows[i].Name]; n++ {
			rows[i].Name = fmt.Sprintf("%s#%d", r.Name, n)
		}
	}
}

func describe(series *experiment.Series, name string, point sweep.Point) row {
	b := result.Bench{Name: name, Params: point.Params(), Point: point.String(), Unit: series.Unit}
	head, base := series.Samples[experiment.Head], series.Samples[experiment.Base]
	if len(base) > 0 {
		b.Baseline = new(stats.Median(compared(base)))
	}
	if b.Gone = len(head) == 0; b.Gone {
		b.Samples = len(base)
		return row{Bench: b, point: point, series: *series}
	}
	metric := head[0].Values[0].Metric
	values := compared(head)
	b.Samples, b.Median = len(values), stats.Median(values)
	b.Quartiles = [2]float64{stats.Quantile(values, 0.25), stats.Quantile(values, 0.75)}
	b.P95, b.Max = stats.Quantile(values, 0.95), slices.Max(values)
	if cpu := amounts(head, harness.CPU); len(cpu) > 0 && metric != harness.CPU {
		b.CPU = stats.Median(cpu)
	}
	if memory := amounts(head, harness.Memory); len(memory) > 0 && metric != harness.Memory {
		b.PeakMemory = slices.Max(memory)
	}
	return row{Bench: b, point: point, series: *series}
}

// compared lists the values that a series is about.
func compared(samples []experiment.Sample) []float64 {
	values := make([]float64, len(samples))
	for i, sample := range samples {
		values[i] = sample.Values[0].Amount
	}
	return values
}

// tailGrew reports whether the head has runs far beyond the baseline's slow ones, and too many for chance.
func (r row) tailGrew() bool {
	if r.Verdict != result.Same && r.Verdict != result.Inconclusive || r.Baseline == nil || r.series.Better == units.Higher {
		return false
	}
	far := 1.25 * stats.Quantile(compared(r.series.Samples[experiment.Base]), 0.95)
	var beyond [2]int
	for side, samples := range r.series.Samples {
		beyond[side] = len(slices.DeleteFunc(compared(samples), func(value float64) bool { return value <= far }))
	}
	return r.Median <= far && r.P95 > far && beyond[experiment.Head] >= 2+4*beyond[experiment.Base]
}

func amounts(samples []experiment.Sample, metric string) []float64 {
	var found []float64
	for _, sample := range samples {
		if at := slices.IndexFunc(sample.Values, func(v harness.Value) bool { return v.Metric == metric }); at >= 0 {
			found = append(found, sample.Values[at].Amount)
		}
	}
	return found
}

func (r *row) setComparison(c experiment.Comparison, gate *float64) {
	r.comparison, r.Verdict, r.Gate = c, c.Verdict, gate
	// A change is a percentage of the baseline's figure, or of the head's for a rate.
	if r.Baseline != nil && r.Median != *r.Baseline && (*r.Baseline == 0 || r.Median == 0 && r.series.Better == units.Higher) {
		return
	}
	if r.Change = &c.Median; c.Bounded {
		r.Low, r.High = &c.Low, &c.High
	}
}

// setSpeedup compares with the reference's benchmark of the same name. Where
// each has just one, as when the sweep feeds a filter, the names may differ.
func (r *row) setSpeedup(e *experiment.Experiment, series *experiment.Series, siblings, references []*experiment.Series) (ok bool) {
	otherMetric := func(other *experiment.Series) bool { return other.Metric != series.Metric || other.Unit != series.Unit }
	siblings, references = slices.DeleteFunc(slices.Clone(siblings), otherMetric), slices.DeleteFunc(slices.Clone(references), otherMetric)
	at := slices.IndexFunc(references, func(other *experiment.Series) bool {
		return other.Name == series.Name && other.Package == series.Package || len(references) == 1 && len(siblings) == 1
	})
	if at < 0 {
		return false
	}
	speedup, ok := e.Speedup(series, references[at])
	if ok {
		r.Speedup = &speedup.Median
	}
	if speedup.Bounded && references[at] != series {
		r.SpeedupLow, r.SpeedupHigh = &speedup.Low, &speedup.High
	}
	return ok
}
