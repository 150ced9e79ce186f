package result

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// What a comparison with the baseline can find.
const (
	Slower       = "slower"
	Faster       = "faster"
	Same         = "same"
	Inconclusive = "inconclusive"
)

// A history's trend needs LeastRatios pairs of each push, and has room for MostRatios.
const (
	LeastRatios = 20
	MostRatios  = 60
)

// Bench is one benchmark at one point of its sweep. Change, Low and High are
// fractions: 0.05 is 5% slower, also where the unit is a throughput.
type Bench struct {
	Name   string            `json:"name"`
	Params map[string]string `json:"params"`
	// Point is Params as text, in the sweep's order: "impl=avx2 size=64".
	Point  string  `json:"point,omitempty"`
	Median float64 `json:"median"`
	Unit   string  `json:"unit"`
	// Metric tells apart the rows of a benchmark that has several.
	Metric string `json:"metric,omitempty"`
	// Quartiles holds the middle half of the samples.
	Quartiles  [2]float64 `json:"quartiles,omitzero"`
	P95        float64    `json:"p95,omitempty"`
	Max        float64    `json:"max,omitempty"`
	Samples    int        `json:"samples"`
	CPU        float64    `json:"cpu,omitempty"`        // nanoseconds, user and system
	PeakMemory float64    `json:"peakMemory,omitempty"` // bytes

	Speedup     *float64 `json:"speedup,omitempty"`
	SpeedupLow  *float64 `json:"speedupLow,omitempty"`
	SpeedupHigh *float64 `json:"speedupHigh,omitempty"`

	Baseline *float64 `json:"baseline,omitempty"` // its median
	// Change is missing when it would be a percentage of zero.
	Change *float64 `json:"change,omitempty"`
	// Low and High are missing when there were too few pairs for an interval.
	Low     *float64 `json:"low,omitempty"`
	High    *float64 `json:"high,omitempty"`
	Verdict string   `json:"verdict,omitempty"`
	// Against is the baseline's commit, and Tag the tag by which it was chosen, if it was.
	Against string `json:"against,omitempty"`
	Tag     string `json:"tag,omitempty"`
	// Ratios says of the first pairs how many times worse the head's run was. Only a cell that keeps a history has them.
	Ratios []float64 `json:"ratios,omitempty"`
	// Gate is the change beyond which the verdict "slower" fails the step.
	Gate *float64 `json:"gate,omitempty"`
	// New is a benchmark that the baseline lacks, and Gone one that only it has.
	New  bool `json:"new,omitempty"`
	Gone bool `json:"gone,omitempty"`
	// Unmeasured is a benchmark that ran, and reports none of the step's metrics.
	Unmeasured bool `json:"unmeasured,omitempty"`
}

// Label names the benchmark, its point, and its metric where that is needed.
func (b Bench) Label() string {
	label := strings.TrimSpace(b.Name + " " + b.Point)
	if metric := " [" + b.Metric + "]"; b.Metric != "" && !strings.Contains(b.Name, metric) {
		label += metric
	}
	return label
}

// Word is the verdict for people, who call a size larger, and not slower.
func (b Bench) Word() string {
	switch size := b.Unit == "B" || b.Unit == "B/op"; {
	case b.New:
		return "new"
	case b.Gone:
		return "gone"
	case b.Unmeasured:
		return "lacks the metric"
	case !size || b.Baseline == nil || b.Verdict != Slower && b.Verdict != Faster:
		return b.Verdict
	case b.Median > *b.Baseline:
		return "larger"
	}
	return "smaller"
}

// Profile is what one tool saw at one point of a sweep, on one side.
type Profile struct {
	Name     string   `json:"name"`
	Point    string   `json:"point,omitempty"`
	Baseline bool     `json:"baseline,omitempty"`
	Tool     string   `json:"tool"`
	Summary  string   `json:"summary"` // one line
	Files    []string `json:"files"`   // relative to $SPECC_OUT
	// Grown is for the profile of a failed gate. It starts with the function that grew most.
	Grown []Growth `json:"grown,omitempty"`
}

// Growth is what a function's own code has added, as a fraction of the baseline's total.
type Growth struct {
	Function string  `json:"function"`
	Change   float64 `json:"change"`
}

// Label names the profiled program, its point and its side.
func (p Profile) Label() string {
	label := strings.TrimSpace(p.Name + " " + p.Point)
	if p.Baseline {
		label += " (baseline)"
	}
	return label
}

// BenchTable lays benchmarks out as plain text cells, under a row of
// headings. A column that no row needs is left out.
func BenchTable(rows []Bench) [][]string {
	table := [][]string{{"benchmark", "median", "spread", "p95", "max", "cpu", "memory", "speed-up", "baseline", "change", "verdict", "samples"}}
	for _, row := range rows {
		table = append(table, row.cells())
	}
	for column := len(table[0]) - 1; column > 0; column-- {
		if !slices.ContainsFunc(table[1:], func(cells []string) bool { return cells[column] != "" }) {
			for i := range table {
				table[i] = slices.Delete(table[i], column, column+1)
			}
		}
	}
	return table
}

func (b Bench) cells() []string {
	var median, spread, p95, most, cpu, memory, speedup, baseline string
	if !b.Gone {
		median = Amount(b.Median, b.Unit)
	}
	if b.Median > 0 && b.Samples > 1 {
		spread = fmt.Sprintf("±%.1f%%", 50*(b.Quartiles[1]-b.Quartiles[0])/b.Median)
	}
	if b.Max > b.Median {
		p95, most = Amount(b.P95, b.Unit), Amount(b.Max, b.Unit)
	}
	if b.CPU > 0 {
		cpu = Amount(b.CPU, "ns")
	}
	if b.PeakMemory > 0 {
		memory = Amount(b.PeakMemory, "B")
	}
	if b.Speedup != nil {
		speedup = fmt.Sprintf("%.2f×", *b.Speedup)
	}
	if b.SpeedupLow != nil {
		speedup += fmt.Sprintf(" (%.2f to %.2f)", *b.SpeedupLow, *b.SpeedupHigh)
	}
	if b.Baseline != nil {
		baseline = Amount(*b.Baseline, b.Unit)
	}
	return []string{b.Label(), median, spread, p95, most, cpu, memory, speedup, baseline, b.ChangeText(), b.Word(), strconv.Itoa(b.Samples)}
}

// OneSideIsZero holds where the change is no percentage.
func (b Bench) OneSideIsZero() bool {
	return b.Baseline != nil && (b.Median == 0) != (*b.Baseline == 0)
}

// ChangeText is the change with its interval: "+5.2% (+4.1% to +6.3%)".
func (b Bench) ChangeText() string {
	switch {
	case b.Verdict != "" && b.OneSideIsZero():
		return "from " + Amount(*b.Baseline, b.Unit) + " to " + Amount(b.Median, b.Unit)
	case b.Change == nil:
		return ""
	case b.Low == nil:
		return fmt.Sprintf("%+.1f%%", 100**b.Change)
	}
	return fmt.Sprintf("%+.1f%% (%+.1f%% to %+.1f%%)", 100**b.Change, 100**b.Low, 100**b.High)
}

// Amount writes a value to three digits, in a multiple of its unit that suits it.
func Amount(value float64, unit string) string {
	multiples := []string{" " + unit, "k " + unit, "M " + unit, "G " + unit, "T " + unit}
	switch unit {
	case "":
		return "" // a geometric mean of changes has no amount
	case "ns":
		multiples = []string{" ns", " µs", " ms", " s"}
	case "B", "B/s", "B/op":
		multiples = []string{" " + unit, " k" + unit, " M" + unit, " G" + unit, " T" + unit}
	}
	for len(multiples) > 1 && value >= 999.5 {
		value, multiples = value/1000, multiples[1:]
	}
	places := 0
	if value > 0 && (unit == "ns" || value != math.Trunc(value)) {
		places = max(0, 2-int(math.Floor(math.Log10(value*1.0005))))
	}
	return strings.TrimSpace(strconv.FormatFloat(value, 'f', places, 64) + multiples[0])
}
