package view

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"unicode"
)

const mostRows = 100

// Text is the view for a terminal. There must be a run.
func (v *View) Text() string {
	var text strings.Builder
	text.WriteString(v.span() + "\n")
	tables := v.tables()
	if len(tables) == 0 {
		text.WriteString("They have no benchmarks, coverage, findings or flaky tests.\n")
	}
	for _, t := range tables {
		if text.WriteString("\n" + t.title); t.about != "" {
			text.WriteString(" (" + t.about + ")")
		}
		var aligned strings.Builder
		columns, lines := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0), t.lines()
		for _, line := range lines[:min(len(lines), mostRows+1)] {
			for _, cell := range line {
				fmt.Fprint(columns, "\t", strings.Map(printable, cell))
			}
			fmt.Fprintln(columns)
		}
		_ = columns.Flush() // into memory
		for line := range strings.Lines(aligned.String()) {
			text.WriteString("\n" + strings.TrimRight(line, " \n"))
		}
		if text.WriteString("\n"); len(t.rows) > mostRows {
			fmt.Fprintf(&text, "  and %d more, which --html and --format json list\n", len(t.rows)-mostRows)
		}
	}
	return text.String()
}

// printable keeps a name from steering the terminal.
func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}
