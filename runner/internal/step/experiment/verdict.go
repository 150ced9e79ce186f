package experiment

import (
	"cmp"
	"math"
	"slices"

	"example.com/specc/internal/base/units"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/result/stats"
)

const (
	// stepAlpha is the probability that any interval of a step ever misses its
	// true change. On unchanged code half of those misses are false alarms.
	stepAlpha = 0.01
	// speedupAlpha is for each speed-up by itself, as no gate rests on them.
	speedupAlpha = 0.05

	// Counts whose ratio stays within exactSpread for exactPairs are taken as exact.
	exactPairs  = 5
	exactSpread = 0.0005
)

// Comparison is a change from the baseline. The estimate is in fractions: 0.05 is 5% worse.
type Comparison struct {
	stats.Estimate
	Verdict string
	Pairs   int
	// Undirected says that the figure fell, and that nobody has said whether that is better.
	Undirected bool
	// clear says that the whole interval supports the verdict.
	clear bool
	// allBeyond says that every pair was worse than the threshold.
	allBeyond bool
}

// Compare judges every series that both sides have.
func (e *Experiment) Compare() map[*Series]Comparison {
	comparisons, alpha := map[*Series]Comparison{}, e.alpha()
	for _, series := range e.paired() {
		if comparison, ok := e.compareSeries(series, alpha); ok {
			comparisons[series] = comparison
		}
	}
	return comparisons
}

// CompareGeomeans judges the geometric mean of each metric's changes. In one
// mean of all metrics, those that stay as they are would hide one that grows.
func (e *Experiment) CompareGeomeans() map[string]Comparison {
	comparisons, alpha := map[string]Comparison{}, e.alpha()
	for metric, paired := range e.averaged() {
		if comparison, ok := e.compare(e.meanChanges(paired), *e.Geomean, alpha); ok {
			comparisons[metric] = comparison.doubting(paired...)
		}
	}
	return comparisons
}

// averaged holds the series of each geometric mean, by metric.
func (e *Experiment) averaged() map[string][]*Series {
	if e.Geomean == nil {
		return nil
	}
	byMetric := map[string][]*Series{}
	for _, series := range e.paired() {
		// A cost that has fallen to nothing has no ratio, and its stand-in would outweigh every slowdown.
		if slices.ContainsFunc(series.changes(), func(r ratio) bool { return r.log != -fromNothing }) {
			byMetric[series.Metric] = append(byMetric[series.Metric], series)
		}
	}
	return byMetric
}

// meanChanges is over the rounds that have all the series.
func (e *Experiment) meanChanges(paired []*Series) (means []ratio) {
	sums, counts := make([]float64, e.round+1), make([]int, e.round+1)
	for _, series := range paired {
		for _, change := range series.changes() {
			sums[change.round] += change.log
			counts[change.round]++
		}
	}
	for round, count := range counts {
		if count > 0 && count == len(paired) {
			means = append(means, ratio{round, sums[round] / float64(count)})
		}
	}
	return means
}

// Speedup estimates how many times better a series is than its reference, on the head.
func (e *Experiment) Speedup(series, reference *Series) (speedup stats.Estimate, ok bool) {
	values := logs(series.worseThan(reference.Samples[Head], series.Samples[Head]))
	if len(values) == 0 || series.Unit != reference.Unit {
		return stats.Estimate{}, false
	}
	return e.fromLogs(values, stats.Fixed(values, speedupAlpha), math.Exp), true
}

// PairsNeeded is the fewest pairs that can give a verdict.
func (e *Experiment) PairsNeeded() int { return stats.SequentialMinimum(e.alpha()) }

// alpha is each interval's equal share of stepAlpha.
func (e *Experiment) alpha() float64 {
	return stepAlpha / float64(max(len(e.paired())+len(e.averaged()), 1))
}

func (e *Experiment) paired() []*Series {
	return slices.DeleteFunc(slices.Concat(e.Points...), func(s *Series) bool {
		return len(s.Samples[Head]) == 0 || len(s.Samples[Base]) == 0
	})
}

func (e *Experiment) compareSeries(series *Series, alpha float64) (Comparison, bool) {
	c, ok := e.compare(series.changes(), *cmp.Or(series.Gate, &e.Threshold), alpha)
	return c.doubting(series), ok
}

// doubting takes the verdict "faster" back where it rests on a guess at the direction.
func (c Comparison) doubting(all ...*Series) Comparison {
	if c.Verdict == result.Faster && slices.ContainsFunc(all, func(s *Series) bool { return s.Better == units.Unknown }) {
		c.Verdict, c.Undirected = result.Inconclusive, true
	}
	return c
}

func (e *Experiment) compare(changes []ratio, threshold, alpha float64) (c Comparison, ok bool) {
	if len(changes) == 0 {
		return c, false
	}
	values := logs(changes)
	c = Comparison{Estimate: e.fromLogs(values, stats.Sequential(values, alpha), math.Expm1), Verdict: result.Inconclusive, Pairs: len(values)}
	c.allBeyond = math.Expm1(slices.Min(values)) > threshold
	switch {
	case !c.Bounded:
	case c.Low > 0 && c.Median > threshold:
		c.Verdict, c.clear = result.Slower, c.Low > threshold
	case c.High < 0 && c.Median < -threshold:
		c.Verdict, c.clear = result.Faster, c.High < -threshold
	case -threshold <= c.Low && c.High <= threshold:
		c.Verdict, c.clear = result.Same, true
	}
	return c, true
}

// fromLogs converts an estimate from the logarithms of ratios. Counts that
// repeat have no noise to wait out, so their range serves as the interval.
func (e *Experiment) fromLogs(values []float64, estimate stats.Estimate, convert func(float64) float64) stats.Estimate {
	if low, high := slices.Min(values), slices.Max(values); e.Counts && len(values) >= exactPairs && high-low <= exactSpread {
		estimate.Low, estimate.High, estimate.Bounded = low, high, true
	}
	estimate.Median, estimate.Low, estimate.High = convert(estimate.Median), convert(estimate.Low), convert(estimate.High)
	return estimate
}
