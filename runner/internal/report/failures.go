package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/specc/internal/base/annotation"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
)

// sighting is one thing, as the first cell saw it, and all cells that saw it.
type sighting[T any] struct {
	item  T
	cells []*cell
}

// distinct merges what the cells saw under the same key. What more cells saw comes first.
func distinct[T any, K comparable](cells []*cell, items func(*cell) []T, key func(T) K) (merged []sighting[T]) {
	var all []sighting[T]
	for _, seer := range cells {
		for _, item := range items(seer) {
			all = append(all, sighting[T]{item, []*cell{seer}})
		}
	}
	for _, group := range result.GroupBy(all, func(s sighting[T]) K { return key(s.item) }) {
		first := group[0]
		for _, other := range group[1:] {
			first.cells = append(first.cells, other.cells...)
		}
		first.cells = slices.Compact(first.cells)
		merged = append(merged, first)
	}
	slices.SortStableFunc(merged, func(a, b sighting[T]) int { return cmp.Compare(len(b.cells), len(a.cells)) })
	return merged
}

func itself(text string) string { return text }

func distinctFindings(cells []*cell) []sighting[result.Finding] {
	return distinct(cells, func(c *cell) []result.Finding { return c.Findings }, func(f result.Finding) [4]any {
		if f.File == "" {
			return [4]any{f.Tool, f.Kind, f.Function}
		}
		return [4]any{f.Tool, f.Kind, f.File, f.Line}
	})
}

// section writes a titled list, unless it is empty.
func section[T any](p *page, title string, items []T, write func([]T)) {
	if len(items) > 0 {
		p.block("#### %s", title)
		list(p, items, write)
	}
}

// seenIn is the line that names the cells, for a page that has several.
func (p *page) seenIn(cells []*cell) string {
	if p.alone {
		return ""
	}
	return "<br>Seen in " + p.few(cells)
}

func (p *page) at(file string, line int) string {
	if file == "" {
		return ""
	}
	return " at " + p.place(file, line)
}

func (p *page) findings(cells []*cell) {
	section(p, "Findings", distinctFindings(cells), each(func(seen sighting[result.Finding]) {
		finding := seen.item
		title := "**" + prose(cmp.Or(finding.Kind, "report")) + "**" + p.at(finding.File, finding.Line)
		if finding.Function != "" {
			title += " in " + code(finding.Function)
		}
		if finding.Count > 1 && p.alone {
			title = dotted(title, plural(finding.Count, "time"))
		}
		title = dotted(title, prose(finding.Tool))
		if tests := finding.Tests; len(tests) > 0 {
			title += "<br>In " + testNames(tests)
		}
		if finding.Message != "" {
			title += "<br>" + prose(finding.Message)
		}
		p.block("%s", title+p.seenIn(seen.cells))
		p.all(seen.cells)
		p.output("The tool's report", finding.Report)
		// A test that has failed shows its command itself.
		if !slices.ContainsFunc(seen.cells[0].Tests.Failures, func(test result.TestFailure) bool { return test.Again == finding.Again }) {
			p.again(finding.Again)
		}
	}))
}

func testNames(tests []string) string {
	var names []string
	for _, test := range tests[:min(len(tests), inline)] {
		names = append(names, code(test))
	}
	switch {
	case len(tests) == 1:
		return "the test " + names[0]
	case len(tests) > inline:
		return "the tests " + strings.Join(names, ", ") + " and more"
	}
	return "the tests " + strings.Join(names, ", ")
}

// again shows the command for one test, where the page has room for output.
func (p *page) again(command string) {
	if command != "" && p.excerpt > 0 {
		p.commands(command)
	}
}

// errors shows what failed cells say of a line, such as the compiler's errors.
func (p *page) errors(cells []*cell) {
	errors := distinct(cells, func(c *cell) []result.Problem {
		return slices.DeleteFunc(slices.Clone(c.Problems), func(problem result.Problem) bool {
			return problem.Level != annotation.Error || problem.Message == c.Reason.String()
		})
	}, func(problem result.Problem) result.Problem { return problem })
	section(p, "Errors", errors, each(func(seen sighting[result.Problem]) {
		p.block("%s", dotted(p.place(seen.item.File, seen.item.Line), prose(seen.item.Message))+p.seenIn(seen.cells))
	}))
}

func (p *page) failedTests(cells []*cell) {
	tests := distinct(cells, func(c *cell) []result.TestFailure { return c.Tests.Failures },
		func(test result.TestFailure) string { return test.Name })
	section(p, "Failed tests", tests, each(func(seen sighting[result.TestFailure]) {
		test := seen.item
		p.block("%s %s", looks[failed].mark, code(test.Name)+p.at(test.File, test.Line)+p.seenIn(seen.cells))
		p.all(seen.cells)
		p.output("Its output", test.Message)
		// The section of the findings has their reports.
		if !slices.ContainsFunc(seen.cells[0].Findings, func(f result.Finding) bool { return f.Report == test.Report }) {
			p.output("Its report", test.Report)
		}
		p.again(test.Again)
	}))
}

func (p *page) flakyTests(cells []*cell) {
	tests := distinct(cells, func(c *cell) []string { return c.Tests.FlakyNames }, itself)
	section(p, "Flaky tests", tests, func(tests []sighting[string]) {
		p.bullets(tests, func(name string) string { return code(name) + " passed on a retry" })
	})
}

func (p *page) bullets(items []sighting[string], show func(string) string) {
	for _, seen := range items {
		line := show(seen.item)
		if !p.alone {
			line += " (" + p.few(seen.cells) + ")"
		}
		p.WriteString("- " + line + "\n")
	}
	p.WriteString("\n")
}

// failures gives each reason once, with the command for every cell that it stopped.
func (p *page) failures(cells []*cell) {
	bad := slices.DeleteFunc(slices.Clone(cells), func(c *cell) bool { return c.state < tolerated })
	slices.SortStableFunc(bad, func(a, b *cell) int { return cmp.Compare(b.state, a.state) })
	reasons := result.GroupBy(bad, func(c *cell) string { return fmt.Sprint(c.state, c.Reason) })
	section(p, "Reproduce", reasons, each(func(group []*cell) {
		look := looks[group[0].state]
		reason := prose(cmp.Or(group[0].Reason.String(), look.name))
		if group[0].state == tolerated {
			reason += " (" + look.name + ")"
		}
		p.block("%s %s", look.mark, reason)
		var commands []string
		for _, cell := range group {
			commands = append(commands, cell.again...)
		}
		list(p, commands, func(commands []string) { p.commands(commands...) })
	}))
}

func distinctWarnings(cells []*cell) []sighting[string] {
	return distinct(cells, func(c *cell) []string { return say.Strings(c.Warnings) }, itself)
}

func (p *page) warnings(cells []*cell) {
	section(p, "Warnings", distinctWarnings(cells), func(warnings []sighting[string]) { p.bullets(warnings, prose) })
}

// notes says what was not run, and folds what the cells proved or could not check.
func (p *page) notes(cells []*cell) {
	reasons := distinct(cells, func(c *cell) []string {
		if c.state != notRun || p.alone {
			return nil
		}
		return []string{c.Reason.String()}
	}, itself)
	section(p, "Not run", reasons, func(reasons []sighting[string]) { p.bullets(reasons, prose) })

	notes := distinct(cells, func(c *cell) []string { return say.Strings(slices.DeleteFunc(slices.Clone(c.Notes), c.IsWarning)) }, itself)
	write := func(notes []sighting[string]) { p.bullets(notes, prose) }
	if p.alone {
		section(p, "Notes", notes, write)
	} else if len(notes) > 0 {
		p.fold(plural(len(notes), "note")+" on what was checked", func() { list(p, notes, write) })
	}
}
