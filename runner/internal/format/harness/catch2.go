package harness

import (
	"html"
	"regexp"
	"strings"
	"sync"
)

// parseCatch2 reads the reporters xml and console, of versions 2 and 3. A benchmark's package is its test case and sections.
func parseCatch2(stdout []byte, _ string) ([]Reading, error) {
	text := withoutColour(stdout)
	return numberNamesakes(append(catch2XML(text), catch2Console(text)...)), nil
}

// What the tests print stands unescaped among the tags, so this is no job for an XML parser.
var catch2Tag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<(TestCase|Section|BenchmarkResults|mean) (?:name|value)="([^"]*)"|</Section>`)
})

func catch2XML(text string) (readings []Reading) {
	var place []string
	var name string
	for _, tag := range catch2Tag().FindAllStringSubmatch(text, -1) {
		switch value := html.UnescapeString(tag[2]); tag[1] {
		case "TestCase":
			place = []string{value}
		case "Section":
			place = append(place, value)
		case "BenchmarkResults":
			name = value
		case "mean":
			readings = append(readings, Reading{Package: oneLine(strings.Join(place, " ")), Name: name, Values: []Value{NewValue(number(value), "ns")}})
		default:
			place = place[:max(0, len(place)-1)]
		}
	}
	return readings
}

const catch2Duration = `([0-9][0-9.e+-]*) (ns|us|ms|s|m)\b`

var (
	catch2Heading = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^-{20,}\n((?:.+\n)+?)-{20,}\n.*\n\.{20,}\n`) })
	// A row is the lines that a long name was wrapped into, its last line with the samples and iterations, and a time.
	catch2Row = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^((?:\S.* {20,}\n)*)(\S.*?) +[0-9]+ +[0-9]+ +` + catch2Duration)
	})
	catch2Mean = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(` {20,}` + catch2Duration + ` +` + catch2Duration + ` +` + catch2Duration)
	})
)

func catch2Console(text string) (readings []Reading) {
	headings := append(catch2Heading().FindAllStringSubmatchIndex(text, -1), []int{len(text)})
	for i, heading := range headings[:len(headings)-1] {
		place := oneLine(text[heading[2]:heading[3]])
		_, table, _ := strings.Cut(text[heading[1]:headings[i+1][0]], "benchmark name ")
		// Without the analysis, a row's time is its mean. With it, that is an estimate for the whole run, and the mean follows.
		columns, _, _ := strings.Cut(table, "\n")
		for _, at := range catch2Row().FindAllStringSubmatchIndex(table, -1) {
			mean := []string{"", table[at[6]:at[7]], table[at[8]:at[9]]}
			if !strings.Contains(columns, "mean") {
				mean = catch2Mean().FindStringSubmatch(table[at[1]:])
			}
			if mean == nil {
				continue
			}
			if mean[2] == "m" {
				mean[2] = "min"
			}
			readings = append(readings, Reading{Package: place, Name: oneLine(table[at[2]:at[5]]), Values: []Value{NewValue(number(mean[1]), mean[2])}})
		}
	}
	return readings
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
