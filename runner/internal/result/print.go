package result

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// Style says how a cell is printed.
type Style struct {
	Color   bool
	IDWidth int
	// Log is where the output of a failed cell can be read.
	Log string
}

// The most lines of one sort under a cell; the JSON has them all.
const mostDetails = 10

// Print writes the cell as a row of a table, with its details beneath.
func (c *Cell) Print(out io.Writer, style Style) {
	paint := func(code, text string) string {
		if style.Color {
			return "\x1b[" + code + "m" + text + "\x1b[0m"
		}
		return text
	}
	mark := map[Status]string{Passed: paint("32", "ok  "), Failed: paint("1;31", "FAIL"), Skipped: paint("33", "skip")}[c.Status]
	if c.Status == Skipped {
		fmt.Fprintf(out, "%s  %-*s   %s\n", mark, style.IDWidth, c.ID, Printable(c.Reason.String()))
		return
	}
	fmt.Fprintf(out, "%s  %-*s   %s   %.1fs\n", mark, style.IDWidth, c.ID, c.headline(), c.Seconds)
	detail := func(code string, lines ...string) {
		for i, line := range lines {
			if i == mostDetails && len(lines) > i+1 {
				fmt.Fprintf(out, "      and %d more\n", len(lines)-i)
				break
			}
			line, again, _ := strings.Cut(line, "\n")
			if line != "" {
				fmt.Fprintln(out, "     ", paint(code, Printable(line)))
			}
			if again != "" {
				fmt.Fprintln(out, "       ", paint("2", Printable(again)))
			}
		}
	}
	if len(c.Findings) == 0 {
		detail("1", strings.Split(c.Reason.String(), "\n")...)
	}
	detail("1", c.findingLines()...)
	detail("0", c.testLines()...)
	for _, note := range c.Notes {
		if c.IsWarning(note) {
			detail("33", strings.Split("warning: "+note.String(), "\n")...)
		} else {
			detail("2", strings.Split(note.String(), "\n")...)
		}
	}
	if c.Status == Failed {
		if style.Log != "" {
			detail("0", "log: "+style.Log)
		}
		detail("0", "again: "+c.Again)
	}
}

// withAgain puts the command for one test beneath a line.
func (c *Cell) withAgain(line, command string) string {
	if command == "" || command == c.Again {
		return Printable(line)
	}
	return Printable(line) + "\nagain: " + command
}

// NoTests starts the reason of a cell that failed for want of tests. A stored result has only those words to tell by.
const NoTests = "no tests ran"

func (c *Cell) headline() string {
	var parts []string
	if t := c.Tests; t.Passed+t.Failed+t.Flaky+t.Skipped > 0 {
		parts = append(parts, Count(t.Passed, "test")+" passed")
		for _, other := range []struct {
			count int
			word  string
		}{{t.Failed, "failed"}, {t.Flaky, "flaky"}, {t.Skipped, "skipped"}} {
			if other.count > 0 {
				parts = append(parts, fmt.Sprintf("%d %s", other.count, other.word))
			}
		}
	}
	if c.Tests.Unknown {
		parts = append(parts, "test count unknown")
	}
	if len(c.Findings) > 0 {
		parts = append(parts, Count(len(c.Findings), "finding"))
	}
	if len(c.Known) > 0 {
		parts = append(parts, Count(len(c.Known), "known finding"))
	}
	for _, tally := range c.Tallies() {
		parts = append(parts, Count(tally.Count, tally.Noun))
	}
	if total := c.Coverage[TotalSuite]; total.Lines.Total > 0 {
		parts = append(parts, total.Lines.Percent()+" of lines")
		if change := total.Lines.Change(total.Base.Lines); change != "" {
			parts = append(parts, change+" points against the base")
		}
	}
	if len(c.Warnings) > 0 {
		parts = append(parts, Count(len(c.Warnings), "warning"))
	}
	if c.Tests.BuildOnly && c.Status == Passed && len(c.Tallies()) == 0 {
		parts = append(parts, "build-only")
	}
	if parts == nil && c.Status == Failed && !strings.HasPrefix(c.Reason.String(), NoTests) {
		return "see below" // the lack of tests is not what failed it
	}
	return cmp.Or(strings.Join(parts, ", "), NoTests)
}

func (c *Cell) findingLines() []string {
	var lines []string
	for _, finding := range c.Findings {
		line := finding.Kind + "  " + cmp.Or(finding.Place(), finding.Message)
		if finding.Function != "" {
			line += "  in " + finding.Function
		}
		remarks := finding.InTests()
		if finding.Count > 1 {
			remarks = slices.Insert(remarks, 0, Count(finding.Count, "time"))
		}
		if len(remarks) > 0 {
			line += "   (" + strings.Join(remarks, ", ") + ")"
		}
		// A test that has failed shows its command itself.
		if slices.ContainsFunc(c.Tests.Failures, func(test TestFailure) bool { return test.Again == finding.Again }) {
			finding.Again = ""
		}
		lines = append(lines, c.withAgain(line, finding.Again))
	}
	return lines
}

func (c *Cell) testLines() []string {
	var lines []string
	for _, failure := range c.Tests.Failures {
		message, _, _ := strings.Cut(failure.Message, "\n")
		line := failure.Name + " " + place(failure.File, failure.Line) + " " + message
		if failure.Report != "" {
			line = failure.Name + ": " + message // which names the place
		}
		lines = append(lines, c.withAgain(strings.Join(strings.Fields("failed: "+line), " "), failure.Again))
	}
	for _, name := range c.Tests.FlakyNames {
		lines = append(lines, Printable("flaky: "+name))
	}
	for _, suite := range slices.Sorted(maps.Keys(c.Coverage)) {
		if ratio := c.Coverage[suite].Lines; suite != TotalSuite && ratio.Total > 0 && len(c.Coverage) > 2 {
			lines = append(lines, fmt.Sprintf("coverage of %s: %s (%d of %d lines)", suite, ratio.Percent(), ratio.Covered, ratio.Total))
		}
	}
	for _, gap := range c.Gaps() {
		lines = append(lines, place(gap.File, gap.Line)+": "+gap.Message)
	}
	return lines
}

// Place is the finding's file and line, as far as they are known.
func (f Finding) Place() string { return place(f.File, f.Line) }

func place(file string, line int) string {
	if line > 0 {
		return fmt.Sprintf("%s:%d", file, line)
	}
	return file
}

// Count writes a number with its noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Printable keeps a line of foreign text from steering the terminal.
func Printable(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return ' '
		}
		return r
	}, line)
}
