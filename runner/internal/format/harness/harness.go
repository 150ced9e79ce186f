// Package harness reads what benchmark harnesses report, in common units.
package harness

import (
	"bytes"
	"fmt"
	"io"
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
	// Values starts with the one that is compared.
	Values []Value
	// Metric is the name by which that one was selected, if it was.
	Metric string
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
	case "catch2":
		return Format{none, parseCatch2, "check that a test with a BENCHMARK runs, with the reporter console or xml", true}, true
	case "libtest":
		return Format{none, parseLibtest, "run it with `cargo bench`, or pass --bench to its program", true}, true
	case "json":
		return Format{none, parseJSON, `print one {"name": "parse", "value": 1.5, "unit": "ms"} for each`, false}, true
	}
	return Format{}, false
}

// Read gives one reading for each benchmark of a run, and for each further unit
// that its name is reported with. Repetitions inside one process
// share its luck, so they count as one sample: their median.
func (f Format) Read(stdoutFile, folder string) ([]Reading, error) {
	stdout, err := readBounded(stdoutFile)
	if err != nil {
		return nil, err
	}
	readings, err := f.parse(bytes.TrimPrefix(stdout, []byte("\uFEFF")), folder)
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
	type key struct{ pkg, name, unit string }
	var merged []Reading
	var amounts []map[string][]float64 // of each merged reading, by metric
	index := map[key]int{}
	for _, reading := range readings {
		first := reading.Values[0]
		if !measures(first) {
			return nil, say.Errorf("%s reported %v %s, which is no measurement", reading.Name, first.Amount, first.Unit)
		}
		own := key{reading.Package, reading.Name, first.Unit}
		at, seen := index[own]
		if !seen {
			at, index[own] = len(merged), len(merged)
			merged, amounts = append(merged, Reading{Package: reading.Package, Name: reading.Name}), append(amounts, map[string][]float64{})
		}
		for i, value := range reading.Values {
			if i == 0 && seen {
				value.Metric = merged[at].Values[0].Metric // as MB/s and GB/s are one
			}
			if !measures(value) {
				continue
			}
			if amounts[at][value.Metric] == nil {
				merged[at].Values = append(merged[at].Values, value)
			}
			amounts[at][value.Metric] = append(amounts[at][value.Metric], value.Amount)
		}
	}
	for at, reading := range merged {
		for i, value := range reading.Values {
			reading.Values[i].Amount = stats.Median(amounts[at][value.Metric])
		}
	}
	return merged, nil
}

func measures(v Value) bool { return v.Amount >= 0 && !math.IsInf(v.Amount, 0) }

// Select returns the reading with a metric put first, if it has that metric.
func (r Reading) Select(metric string) (selected Reading, ok bool) {
	at := slices.IndexFunc(r.Values, func(v Value) bool { return v.Metric == metric })
	if at < 0 {
		at = slices.IndexFunc(r.Values, func(v Value) bool { return v.Is(metric) })
	}
	if at < 0 {
		return r, false
	}
	r.Metric, r.Values = metric, slices.Clone(r.Values)
	r.Values[0], r.Values[at] = r.Values[at], r.Values[0]
	return r, true
}

// numberNamesakes is for a harness that prints no repetitions, where a name that comes again is another benchmark.
func numberNamesakes(readings []Reading) []Reading {
	seen := map[[2]string]int{}
	for i, reading := range readings {
		key := [2]string{reading.Package, reading.Name}
		if seen[key]++; seen[key] > 1 {
			readings[i].Name = fmt.Sprintf("%s (%d)", reading.Name, seen[key])
		}
	}
	return readings
}
