package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/specc/runner/internal/format/markdown"
	"example.com/specc/runner/internal/result"
)

// jobs shows each job's grid, and then one table of all that has none.
func (p *page) jobs(jobs []*job) {
	type entry struct {
		name, result string
		state        state
	}
	var entries []entry
	for _, job := range jobs {
		for _, cell := range p.matrix(job) {
			entries = append(entries, entry{cell.name(), cell.line(), cell.state})
		}
		verdict, words := passed, "passed"
		switch {
		case job.fault != "":
			verdict, words = failed, job.fault
		case len(job.cells) > 0:
			continue
		case job.result == jobSkipped:
			verdict, words = notRun, "skipped"
		}
		entries = append(entries, entry{job.id, looks[verdict].mark + " " + words, verdict})
	}
	if len(entries) > unfolded {
		slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(b.state, a.state) })
	}
	rows := make([][]string, len(entries))
	for i, entry := range entries {
		rows[i] = []string{code(entry.name), entry.result}
	}
	p.longTable([]string{"Job", "Result"}, rows)
}

// matrix returns the cells that it has not shown.
func (p *page) matrix(job *job) (rest []*cell) {
	layout, rest := newGrid(job)
	if len(layout.rows) == 0 {
		return rest
	}
	wordy := len(layout.columns) <= mostWordyColumns && len(layout.marks) <= 1
	if !p.grids || !wordy || len(layout.rows) > mostRows {
		p.block("%s: %s", code(job.id), legend(job.cells))
	}
	switch {
	case !p.grids:
		p.cut = true
	case len(layout.rows) > mostRows:
		p.fold("The matrix", func() { p.grid(job.id, layout, wordy) })
	default:
		p.grid(job.id, layout, wordy)
	}
	return rest
}

func (p *page) grid(title string, layout grid, wordy bool) {
	headings := []string{code(title)}
	for _, column := range layout.columns {
		headings = append(headings, labels(column, "<br>"))
	}
	p.WriteString(markdown.Row(headings...) + markdown.Row(slices.Repeat([]string{"---"}, len(headings))...))
	for _, row := range layout.rows {
		line := []string{labels(row, " / ")}
		for _, column := range layout.columns {
			line = append(line, layout.square(row, column, wordy))
		}
		p.WriteString(markdown.Row(line...))
	}
	p.WriteString("\n")
	if len(layout.marks) > 1 {
		order := make([]string, len(layout.marks))
		for i, mark := range layout.marks {
			order[i] = labels(mark, " / ")
		}
		p.block("The marks in each square are for %s.", strings.Join(order, ", "))
	}
}

func (g grid) square(row, column string, wordy bool) string {
	var marks strings.Builder
	for _, mark := range g.marks {
		switch cell := g.cells[[3]string{row, column, mark}]; {
		case cell != nil && wordy:
			return cell.brief()
		case cell != nil:
			marks.WriteString(looks[cell.state].mark)
		case len(g.marks) > 1:
			marks.WriteString("➖")
		}
	}
	return marks.String()
}

func labels(key, joint string) string {
	const longest = 40
	values := strings.Split(key, separator)
	for i, value := range values {
		values[i] = markdown.Text(value, longest)
	}
	return strings.Join(values, joint)
}

// line is brief, where there is room for the reason.
func (c *cell) line() string {
	const longest = 100
	if c.state != failed || c.Reason.IsZero() {
		return c.brief()
	}
	return looks[failed].mark + " " + markdown.Text(c.Reason.String(), longest)
}

// brief is the cell's mark, and the one fact that matters most.
func (c *cell) brief() string {
	words := looks[c.state].name
	failure, tallies := c.stepFailure(), c.Tallies()
	switch {
	case c.state == failed && len(c.Findings) > 0:
		words = plural(len(distinctFindings([]*cell{c})), "finding")
	case c.state == failed && c.Tests.Failed > 0:
		words = plural(c.Tests.Failed, "test") + " failed"
	case c.state == failed && failure != "":
		words = failure
	case c.state == flaky:
		words = fmt.Sprintf("%d flaky", c.Tests.Flaky)
	case c.state != passed:
	case c.Tests.Passed > 0:
		words = plural(c.Tests.Passed, "test")
	case len(tallies) > 0:
		words = plural(tallies[0].Count, tallies[0].Noun)
	case c.Tests.BuildOnly:
		words = "build only"
	}
	return looks[c.state].mark + " " + words
}

// legend counts the cells in each state, the worst first.
func legend(cells []*cell) string {
	groups := result.GroupBy(cells, func(c *cell) state { return c.state })
	slices.SortFunc(groups, func(a, b []*cell) int { return cmp.Compare(b[0].state, a[0].state) })
	parts := make([]string, len(groups))
	for i, group := range groups {
		parts[i] = fmt.Sprintf("%s %d %s", looks[group[0].state].mark, len(group), looks[group[0].state].name)
	}
	return dotted(parts...)
}
