package harness

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Criterion and bencher can print the same line, with blanks in the name. With --quiet, marks for ignored tests may precede it.
var libtestLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`test (.+?) +\.\.\. bench: +([0-9][0-9,]*(?:\.[0-9]+)?) ([^ ]+)/iter \(.*?\)(?: = ([0-9]+) MB/s)?`)
})

// parseLibtest reads what Rust's #[bench] functions report, as text or as JSON.
func parseLibtest(stdout []byte, _ string) ([]Reading, error) {
	var readings []Reading
	add := func(name string, each Value, megabytes float64) {
		values := []Value{each}
		if megabytes > 0 {
			values = append(values, NewValue(megabytes, "MB/s"))
		}
		readings = append(readings, Reading{Name: name, Values: values})
	}
	for _, row := range objectsWith(stdout, "type", "name", "median") {
		name, _ := row["name"].(string)
		megabytes, _ := row["mib_per_second"].(float64) // despite its name, the figure that the text calls MB/s
		if median, isNumber := row["median"].(float64); isNumber && row["type"] == "bench" {
			add(name, NewValue(median, "ns"), megabytes)
		}
	}
	for _, found := range libtestLine().FindAllStringSubmatch(withoutColour(stdout), -1) {
		add(found[1], NewValue(number(strings.ReplaceAll(found[2], ",", "")), found[3]), number(found[4]))
	}
	return numberNamesakes(readings), nil
}

// number reads what a pattern has matched as one, and gives 0 for nothing.
func number(text string) float64 {
	value, _ := strconv.ParseFloat(text, 64)
	return value
}

var colour = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b(\[[0-9;]*m|\(B)|\x0f|\r`) })

func withoutColour(output []byte) string { return string(colour().ReplaceAll(output, nil)) }
