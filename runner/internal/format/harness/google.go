package harness

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/specc/internal/base/units"
	"example.com/specc/runner/internal/say"
)

const googleFile = "google.json"

// googleEnv asks for JSON twice, as the script's own flags may undo either.
// Standard output is preferred, because there several programs add up.
func googleEnv(folder string) []string {
	return []string{"BENCHMARK_FORMAT", "json", "BENCHMARK_OUT_FORMAT", "json", "BENCHMARK_OUT", filepath.Join(folder, googleFile)}
}

var nonNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(":\s*)-?(?i:nan|inf|infinity)(\s*[,}])`)
})

// nonNumbersToNull mends the NaN and Infinity that JSON does not have.
func nonNumbersToNull(text []byte) []byte { return nonNumber().ReplaceAll(text, []byte("${1}null$2")) }

func parseGoogle(stdout []byte, folder string) ([]Reading, error) {
	rows := googleRows(stdout)
	if len(rows) == 0 {
		file, _ := readBounded(filepath.Join(folder, googleFile)) // no file, no results
		rows = googleRows(file)
	}
	var readings []Reading
	seen, owners := map[string]bool{}, map[string]string{}
	for _, row := range rows {
		text := func(key string) string { value, _ := row[key].(string); return value }
		name := cmp.Or(text("run_name"), text("name"))
		// A name that another program has used is no repetition.
		if owner, used := owners[name]; !used {
			owners[name] = text("executable")
		} else if owner != text("executable") {
			name += " (" + filepath.Base(text("executable")) + ")"
		}
		if row["error_occurred"] == true {
			return nil, say.Errorf("%s reported an error: %s", name, text("error_message"))
		}
		// Aggregates follow their repetitions, and stand in when those are not printed.
		if row["skipped"] == true || text("run_type") == "aggregate" && (seen[name] || text("aggregate_name") != "median") {
			continue
		}
		elapsed, isNumber := row["real_time"].(float64)
		if !isNumber {
			return nil, say.Errorf("%s reported a time that is not a number", name)
		}
		seen[name] = true
		unit := cmp.Or(text("time_unit"), "ns")
		readings = append(readings, Reading{Name: name, Values: append([]Value{NewValue(elapsed, unit)}, googleCounters(row, unit)...)})
	}
	return readings, nil
}

// googleRows gives each row the "executable" of its report. A filter may have left the rows alone.
func googleRows(output []byte) (rows []object) {
	output = nonNumbersToNull(output)
	for _, report := range objectsWith(output, "context", "benchmarks") {
		context, _ := report["context"].(object)
		for _, row := range objectsIn(report["benchmarks"], "name", "real_time") {
			row["executable"], rows = context["executable"], append(rows, row)
		}
	}
	if loose := objectsWith(output, "name", "real_time"); len(loose) > len(rows) {
		return loose
	}
	return rows
}

func googleCounters(row object, timeUnit string) []Value {
	bookkeeping := []string{"real_time", "iterations", "threads", "repetitions", "repetition_index", "family_index", "per_family_instance_index"}
	var values []Value
	for _, key := range slices.Sorted(maps.Keys(row)) {
		amount, isNumber := row[key].(float64)
		if !isNumber || slices.Contains(bookkeeping, key) {
			continue
		}
		value := NewValue(amount, strings.Replace(key, "_per_second", "/s", 1))
		value.Metric, value.Better = key, units.CounterDirection(key)
		if key == "cpu_time" {
			value = NewValue(amount, timeUnit)
			value.Metric = CPU
		}
		values = append(values, value)
	}
	return values
}
