// Package harness reads what benchmark harnesses report, in common units.
package harness

import (
	"io"
	"maps"
	"math"
	"os"
	"slices"

	"example.com/specc/runner/internal/result/stats"
	"example.com/specc/runner/internal/say"
)

// Reading is what one run of a program says about one benchmark.
type Reading struct {
	// Package tells apart Go benchmarks of the same name.
	Package string
	Name    string
	// Values starts with the one that is compared by default.
	Values []Value
}

// Format is one harness's way of reporting. Each run gets an empty folder for its files.
type Format struct {
	// Env gives names and values, in turn, that make the harness report.
	Env   func(folder string) []string
	parse func(stdout []byte, folder string) ([]Reading, error)
	// Hint says what to check when a run reports nothing.
	Hint string
	// WarmsUp says that the harness warms up and repeats by itself.
	WarmsUp bool
}

// Lookup finds a format by the name that a spec gives it.
func Lookup(name string) (format Format, ok bool) {
	none := func(string) []string { return nil }
	switch name {
	case "google":
		return Format{googleEnv, parseGoogle, "check that the program uses Google Benchmark, and that its filter matches", true}, true
	case "go":
		return Format{none, parseGo, "check that `go test` has a -bench pattern that matches", true}, true
	case "criterion":
		return Format{criterionEnv, parseCriterion, "run it with `cargo bench`, or pass --bench to its program", true}, true
	case "json":
		return Format{none, parseJSON, `print one {"name": "parse", "value": 1.5, "unit": "ms"} for each`, false}, true
	}
	return Format{}, false
}

// Read gives one reading for each benchmark of a run. Repetitions inside one
// process share its luck, so they count as one sample: their median.
func (f Format) Read(stdoutFile, folder string) ([]Reading, error) {
	stdout, err := readBounded(stdoutFile)
	if err != nil {
		return nil, err
	}
	readings, err := f.parse(stdout, folder)
	if err != nil {
		return nil, err
	}
	return merge(readings)
}

func readBounded(path string) ([]byte, error) {
	const limit = 64 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if len(data) > limit {
		return nil, say.Errorf("its output is over the limit of %d MiB", limit>>20)
	}
	return data, err
}

func merge(readings []Reading) ([]Reading, error) {
	var merged []Reading
	index := map[[2]string]int{}
	amounts := map[[4]string][]float64{}
	key := func(r Reading, v Value) [4]string { return [4]string{r.Package, r.Name, v.Metric, v.Unit} }
	for _, reading := range readings {
		at, seen := index[[2]string{reading.Package, reading.Name}]
		if !seen {
			at = len(merged)
			index[[2]string{reading.Package, reading.Name}] = at
			merged = append(merged, Reading{Package: reading.Package, Name: reading.Name})
		}
		for i, value := range reading.Values {
			if !(value.Amount >= 0) || math.IsInf(value.Amount, 0) {
				if i == 0 {
					return nil, say.Errorf("%s reported %v %s, which is no measurement", reading.Name, value.Amount, value.Unit)
				}
				continue
			}
			if amounts[key(reading, value)] == nil {
				merged[at].Values = append(merged[at].Values, value)
			}
			amounts[key(reading, value)] = append(amounts[key(reading, value)], value.Amount)
		}
	}
	for _, reading := range merged {
		for i, value := range reading.Values {
			reading.Values[i].Amount = stats.Median(amounts[key(reading, value)])
		}
	}
	return merged, nil
}

// Select puts the named metric first in each reading, and drops those that
// lack it. A unit names a metric too. No name keeps each reading's own choice.
func Select(readings []Reading, metric string) ([]Reading, error) {
	if metric == "" || len(readings) == 0 {
		return readings, nil
	}
	var selected []Reading
	offered, unit := map[string]bool{}, NewValue(0, metric).Unit
	for _, reading := range readings {
		at := slices.IndexFunc(reading.Values, func(v Value) bool { return v.Metric == metric || v.Unit == unit })
		if at >= 0 {
			reading.Values[0], reading.Values[at] = reading.Values[at], reading.Values[0]
			selected = append(selected, reading)
		}
		for _, value := range reading.Values {
			offered[value.Metric] = true
		}
	}
	if len(selected) == 0 {
		return nil, say.Errorf("no benchmark reports the metric %q; there are %q", metric, slices.Sorted(maps.Keys(offered)))
	}
	return selected, nil
}
