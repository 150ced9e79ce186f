package report

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/specc/runner/internal/format/markdown"
)

const (
	longestName     = 160
	longestSentence = 400
	// unfolded is how many items of a list are in view before a reader asks for more.
	unfolded = 10
)

// detail is how much a page shows.
type detail struct {
	items   int // of each list
	names   int // of the cells that saw one thing
	excerpt int // characters of a tool's output
	grids   bool
}

// details runs from all that is worth reading down to what always fits.
var details = []detail{
	{items: 2000, names: 256, excerpt: 4000, grids: true},
	{items: 300, names: 32, excerpt: 2000, grids: true},
	{items: 300, names: 4, excerpt: 1000, grids: true},
	{items: 50, names: 4, excerpt: 1000, grids: true},
	{items: 25, names: 4, excerpt: 500, grids: true},
	{items: 25, names: 4, grids: true},
	{items: 10, names: 3, grids: true},
	{items: 10, names: 3},
	{items: 3, names: 1},
	{items: 1, names: 1},
}

// page is Markdown being written. Each block ends with an empty line.
type page struct {
	strings.Builder
	detail
	origin
	// alone says that the page is of one cell, which then goes unnamed.
	alone bool
	// recent is the past of the benchmarks that have changed.
	recent []benchTrend
	// cut records that something was left out.
	cut bool
}

// fit writes the most detailed page that has at most limit bytes.
func fit(limit int, from origin, elsewhere string, write func(*page)) (text string, ok bool) {
	for _, level := range details {
		p := &page{detail: level, origin: from}
		write(p)
		if p.cut {
			p.block("_Some detail is left out to stay within GitHub's size limit. %s_", elsewhere)
		}
		if p.Len() <= limit {
			return p.String(), true
		}
	}
	return "", false
}

func (p *page) block(format string, args ...any) {
	p.WriteString(strings.TrimRight(fmt.Sprintf(format, args...), "\n") + "\n\n")
}

// fold hides what write writes behind a title, which is HTML and never the user's text.
func (p *page) fold(title string, write func()) {
	p.block("<details><summary>%s</summary>", title)
	write()
	p.block("</details>")
}

// list shows the first items, folds the next, and counts those that do not fit.
func list[T any](p *page, items []T, write func([]T)) {
	shown := items[:min(len(items), p.items)]
	if len(shown) == 0 {
		return
	}
	if len(shown) <= unfolded+unfolded/2 {
		write(shown)
	} else {
		write(shown[:unfolded])
		p.fold(number(len(shown)-unfolded)+" more", func() { write(shown[unfolded:]) })
	}
	p.leftOut(len(items) - len(shown))
}

func (p *page) leftOut(count int) {
	if count > 0 {
		p.block("… and %s more, not shown.", number(count))
		p.cut = true
	}
}

// each adapts a writer of one item to list.
func each[T any](write func(T)) func([]T) {
	return func(items []T) {
		for _, item := range items {
			write(item)
		}
	}
}

// table writes rows of Markdown, without the columns that are empty in all.
// A heading that ends with a colon is of numbers.
func (p *page) table(headings []string, rows [][]string) {
	lines := make([][]string, len(rows)+2)
	for i, heading := range headings {
		used := false
		for _, row := range rows {
			used = used || row[i] != ""
		}
		if !used {
			continue
		}
		heading, rule := heading, "---"
		if plain, numeric := strings.CutSuffix(heading, ":"); numeric {
			heading, rule = plain, "--:"
		}
		lines[0], lines[1] = append(lines[0], heading), append(lines[1], rule)
		for at, row := range rows {
			lines[at+2] = append(lines[at+2], row[i])
		}
	}
	for _, line := range lines {
		p.WriteString(markdown.Row(line...))
	}
	p.WriteString("\n")
}

// longTable is table for rows that may be many.
func (p *page) longTable(headings []string, rows [][]string) {
	list(p, rows, func(rows [][]string) { p.table(headings, rows) })
}

// output shows what a tool printed, folded unless it is short.
func (p *page) output(title, text string) {
	text = strings.TrimSpace(text)
	p.cut = p.cut || len([]rune(text)) > p.excerpt && p.detail != details[0]
	if text == "" || p.excerpt == 0 {
		return
	}
	write := func() { p.block("%s", markdown.Block("text", text, p.excerpt)) }
	if strings.Count(text, "\n") < 4 {
		write()
	} else {
		p.fold(title, write)
	}
}

func (p *page) commands(commands ...string) {
	p.block("%s", markdown.Block("sh", strings.Join(commands, "\n"), longestSentence*len(commands)))
}

// inline is how many cells are named in the middle of a sentence.
const inline = 4

// few names some cells, by what they share or else by the first of them.
func (p *page) few(cells []*cell) string {
	shown := cells[:min(len(cells), inline, p.names)]
	if len(shown) == len(cells) {
		return names(cells)
	}
	values, ok := shared(cells)
	if !ok {
		return fmt.Sprintf("%s and %d more", names(shown), len(cells)-len(shown))
	}
	all := fmt.Sprintf("all %d cells of %s", len(cells), code(cells[0].job.id))
	if len(values) > 0 {
		all += " with " + code(strings.Join(values, " "))
	}
	return all
}

// all follows few with the whole list, where few fell short of it.
func (p *page) all(cells []*cell) {
	if len(cells) <= min(inline, p.names) {
		return
	}
	if _, described := shared(cells); !described && len(cells) > p.names {
		p.cut = true
	} else if !described {
		p.fold("All "+plural(len(cells), "cell"), func() { p.block("%s", names(cells)) })
	}
}

func names(cells []*cell) string {
	shown := make([]string, len(cells))
	for i, cell := range cells {
		shown[i] = code(cell.name())
	}
	return strings.Join(shown, ", ")
}

func code(text string) string  { return markdown.Code(text, longestName) }
func prose(text string) string { return markdown.Text(text, longestSentence) }

func plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return number(count) + " " + noun
}

func number(count int) string {
	digits := strconv.Itoa(count)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// dotted joins the parts that are not empty.
func dotted(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, " · ")
}
