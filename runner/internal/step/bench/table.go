package bench

import (
	"fmt"
	"io"
	"unicode/utf8"

	"example.com/specc/runner/internal/result"
)

// printTable prints benchmarks in columns, and nothing when there are none.
func printTable(w io.Writer, rows []result.Bench) {
	if len(rows) == 0 {
		return
	}
	table := result.BenchTable(rows)
	widths := make([]int, len(table[0]))
	for _, cells := range table {
		cells[0] = result.Printable(cells[0])
		for column, cell := range cells {
			widths[column] = max(widths[column], utf8.RuneCountInString(cell))
		}
	}
	for _, cells := range table {
		line := fmt.Sprintf("%-*s", widths[0], cells[0])
		for column := 1; column < len(cells); column++ {
			line += fmt.Sprintf("  %*s", widths[column], cells[column])
		}
		fmt.Fprintln(w, line)
	}
}
