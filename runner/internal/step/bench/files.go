package bench

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/specc/internal/base/owned"
	"example.com/specc/internal/base/units"
	"example.com/specc/runner/internal/format/benchpage"
	"example.com/specc/runner/internal/format/harness"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/step/experiment"
	"example.com/specc/runner/internal/step/sweep"
	"example.com/specc/runner/internal/workspace"
)

const headFile, baseFile, samplesFile, pageFile = "bench.txt", "bench-baseline.txt", "bench-samples.jsonl", "bench.html"

const outputFile = "bench-output.txt"

// transcript keeps what each point printed in its first run, and in one that failed.
type transcript struct {
	out  owned.Folder
	size int
}

func (t *transcript) add(label string, run owned.Folder) error {
	const mostOfEach, mostInAll = 256 << 10, 16 << 20
	output := lastOutput(run, mostOfEach)
	if t.size += len(output); output == "" || t.size > mostInAll {
		return nil
	}
	return t.out.Append(outputFile, []byte("=== "+result.Printable(label)+"\n"+output))
}

// writeFiles adds a step's samples to the cell's files.
func writeFiles(w workspace.Workspace, rows []row) error {
	add := func(name, text string) error {
		if text == "" {
			return nil
		}
		return w.Out.Append(name, []byte(text))
	}
	return errors.Join(
		add(headFile, goFormat(rows, experiment.Head)),
		add(baseFile, goFormat(rows, experiment.Base)),
		add(samplesFile, rawSamples(rows)),
	)
}

func writePage(ctx context.Context, head sweep.Side) error {
	w := head.Workspace
	return w.Out.WriteFile(pageFile, benchpage.Render(w.Cell.ID, head.Origin(ctx), w.Result.Rows))
}

func rawSamples(rows []row) string {
	type line struct {
		Name     string            `json:"name"`
		Params   map[string]string `json:"params"`
		Baseline bool              `json:"baseline"`
		Trial    int               `json:"trial"`
		Round    int               `json:"round"`
		Values   []harness.Value   `json:"values"`
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	for _, side := range []experiment.Side{experiment.Head, experiment.Base} {
		for _, r := range sampled(rows, side) {
			for _, sample := range r.series.Samples[side] {
				// The values are finite, and a Builder takes every write.
				_ = encoder.Encode(line{r.Name, r.Params, side == experiment.Base, sample.Trial, sample.Round, sample.Values})
			}
		}
	}
	return text.String()
}

// sampled leaves out the rows of further metrics, since a sample holds all the values of its run.
func sampled(rows []row, side experiment.Side) []row {
	seen := map[[4]string]bool{}
	return having(rows, func(r row) bool {
		if len(r.series.Samples[side]) == 0 {
			return false
		}
		var all []string
		for _, value := range r.series.Samples[side][0].Values {
			all = append(all, value.Metric)
		}
		slices.Sort(all)
		key := [4]string{r.Point, r.series.Package, r.series.Name, strings.Join(all, " ")}
		defer func() { seen[key] = true }()
		return !seen[key]
	})
}

// goFormat writes one side's samples for benchstat, which reads the swept values from the names.
func goFormat(rows []row, side experiment.Side) string {
	var text strings.Builder
	var header string
	declared := map[string]bool{}
	for _, r := range sampled(rows, side) {
		name := goName(r)
		for _, sample := range r.series.Samples[side] {
			// A setting holds until it is given again, also across steps; an empty one is unset.
			if next := strings.TrimSpace(fmt.Sprintf("goos: %s\ngoarch: %s\npkg: %s", runtime.GOOS, runtime.GOARCH, r.series.Package)); next != header {
				header = next
				fmt.Fprintln(&text, header)
			}
			line := name + " 1"
			for _, value := range sample.Values {
				unit := goUnit(value)
				if value.Better == units.Higher && !declared[unit] {
					declared[unit] = true
					fmt.Fprintf(&text, "Unit %s better=higher\n", unit)
				}
				line += " " + strconv.FormatFloat(value.Amount, 'f', -1, 64) + " " + unit
			}
			fmt.Fprintln(&text, line)
		}
	}
	return text.String()
}

func goName(r row) string {
	name := r.Name
	if r.series.Package != "" {
		name = strings.TrimPrefix(name, r.series.Package+".")
	}
	if !strings.HasPrefix(name, "Benchmark") {
		first, size := utf8.DecodeRuneInString(name)
		name = "Benchmark" + string(unicode.ToUpper(first)) + name[size:]
	}
	for _, value := range r.point {
		name += "/" + value.Axis + "=" + strings.ReplaceAll(value.Label, "/", "_")
	}
	// A final "-512" would be read as the number of processors, unless a real one follows it.
	if stem := strings.TrimRight(name, "0123456789"); stem != name && strings.HasSuffix(stem, "-") && r.series.Package == "" {
		name += "-" + strconv.Itoa(runtime.NumCPU())
	}
	return oneWord(name)
}

func goUnit(value harness.Value) string {
	named := map[string]string{harness.Time: "ns/op", harness.CPU: "cpu-ns/op", harness.Memory: "peak-B", harness.Size: "file-B", harness.Instructions: "instructions/op"}
	return oneWord(cmp.Or(named[value.Metric], value.Unit))
}

func oneWord(text string) string { return strings.Join(strings.Fields(text), "_") }
