package report

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/instrument/coverage"
	"example.com/specc/runner/internal/result"
)

// label names a cell in a table's first column, which a page of one cell does without.
func (p *page) label(c *cell) string {
	if p.alone {
		return ""
	}
	return code(c.name())
}

func (p *page) coverage(cells []*cell) {
	var rows [][]string
	for _, cell := range cells {
		suites := slices.DeleteFunc(slices.Sorted(maps.Keys(cell.Coverage)), func(name string) bool { return name == result.TotalSuite })
		if total, measured := cell.Coverage[result.TotalSuite]; measured {
			rows = append(rows, coverageRow(p.label(cell), "**total**", total))
		}
		for _, name := range suites {
			rows = append(rows, coverageRow("", prose(name), cell.Coverage[name]))
		}
	}
	section(p, "Coverage", rows, func(rows [][]string) {
		p.table([]string{"Cell", "Suite", "Lines:", "Base:", "Change:", "Branches:", "Functions:", "Changed lines:"}, rows)
	})

	p.fileChanges(cells)

	gaps := distinct(cells, (*cell).Gaps, func(problem result.Problem) [2]any { return [2]any{problem.File, problem.Line} })
	list(p, gaps, func(gaps []sighting[result.Problem]) {
		for _, gap := range gaps {
			p.WriteString("- " + p.place(gap.item.File, gap.item.Line) + " " + prose(gap.item.Message) + "\n")
		}
		p.WriteString("\n")
	})
}

func coverageRow(label, suite string, sum result.Coverage) []string {
	return []string{
		label, suite, share(sum.Lines), share(sum.Base.Lines), sum.Lines.Change(sum.Base.Lines),
		share(sum.Branches), share(sum.Functions), share(sum.Patch),
	}
}

func share(ratio result.Ratio) string {
	if ratio.Total == 0 {
		return ""
	}
	return fmt.Sprintf("%s (%s/%s)", ratio.Percent(), number(ratio.Covered), number(ratio.Total))
}

// fileChanges says which base the cells were compared with, and which files differ from it.
func (p *page) fileChanges(cells []*cell) {
	var bases []string
	var rows [][]string
	for _, cell := range cells {
		compared := cell.Comparison
		if compared == nil {
			continue
		}
		source := map[bool]string{true: "from the history", false: "measured in this run"}[compared.Stored]
		bases = result.AppendNew(bases, strings.TrimSpace(code(fmt.Sprintf("%.7s", compared.Commit))+" "+source))
		for _, file := range compared.Files {
			name, change, lost := code(file.File), file.Lines.Change(file.Base), ""
			switch {
			case file.Deleted:
				change = "deleted"
			case file.Lines.Total == 0:
				change = "not measured"
			case file.Base.Total == 0:
				change = "new"
			case file.From != "":
				name += ", was " + code(file.From)
			}
			if file.Lost > 0 {
				lost = number(file.Lost)
			}
			rows = append(rows, []string{p.label(cell), name, share(file.Lines), share(file.Base), change, lost})
		}
	}
	if len(bases) > 0 {
		p.block("The change is in points, against %s.", strings.Join(bases, " and "))
	}
	p.longTable([]string{"Cell", "File", "Lines:", "Base:", "Change:", "Lost their test:"}, rows)
}

// leaveLines adds to a push's record what a later change needs to be compared with it.
func (r *run) leaveLines(record owned.Folder) (err error) {
	for _, c := range r.cells() {
		lines, fault := coverage.ToStore(c.outs)
		if lines != nil {
			fault = record.WriteFile(coverage.StoredName(c.planned), lines)
		}
		err = errors.Join(err, fault)
	}
	return err
}
