package harness

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/internal/base/units"
)

func parseGo(stdout []byte, _ string) ([]Reading, error) {
	var readings []Reading
	var pkg, name string
	stated := map[string]units.Direction{}
	for line := range strings.Lines(string(stdout)) {
		words := strings.Fields(line)
		if len(words) == 2 && words[0] == "pkg:" {
			pkg = words[1]
		}
		for _, better := range []units.Direction{units.Lower, units.Higher} {
			if len(words) > 2 && words[0] == "Unit" && slices.Contains(words[2:], "better="+string(better)) {
				stated[units.Of(words[1]).Name] = better
			}
		}
		// A benchmark that prints pushes its numbers to a later line than its name.
		if strings.HasPrefix(line, "Benchmark") && (len(words) == 1 || strings.Contains(line, "\t") || goValues(words[1:]) != nil) {
			name, words = words[0], words[1:]
		}
		if values := goValues(words); name != "" && values != nil {
			readings = append(readings, Reading{Package: pkg, Name: name, Values: values})
			name = ""
		}
	}
	for _, reading := range readings {
		for i, value := range reading.Values {
			reading.Values[i].Better = cmp.Or(stated[value.Unit], value.Better)
		}
	}
	dropProcessorCount(readings)
	return readings, nil
}

// goValues reads "ITERATIONS (VALUE UNIT)...", and gives nil for anything else.
func goValues(words []string) []Value {
	if len(words)%2 == 0 || strings.Trim(words[0], "0123456789") != "" {
		return nil
	}
	var values []Value
	for pair := range slices.Chunk(words[1:], 2) {
		amount, err := strconv.ParseFloat(pair[0], 64)
		if _, notNumber := strconv.ParseFloat(pair[1], 64); err != nil || notNumber == nil {
			return nil
		}
		value := NewValue(amount, pair[1])
		// A further time on the line, such as ms/op beside ns/op, is a metric of its own.
		if slices.ContainsFunc(values, func(v Value) bool { return v.Metric == value.Metric }) {
			value.Metric = pair[1]
		}
		values = append(values, value)
	}
	return values
}

// dropProcessorCount removes the "-8" that ends every name, unless -cpu made it vary.
func dropProcessorCount(readings []Reading) {
	if len(readings) == 0 {
		return
	}
	first := readings[0].Name
	suffix := first[max(0, strings.LastIndexByte(first, '-')):]
	if _, err := strconv.Atoi(suffix); err != nil || slices.ContainsFunc(readings, func(r Reading) bool { return !strings.HasSuffix(r.Name, suffix) }) {
		return
	}
	for i := range readings {
		readings[i].Name = strings.TrimSuffix(readings[i].Name, suffix)
	}
}
