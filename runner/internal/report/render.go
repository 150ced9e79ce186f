package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/specc/runner/internal/result"
)

// looks holds each state's mark and name.
var looks = [...]struct{ mark, name string }{
	notRun:    {"⏭️", "not run"},
	passed:    {"✅", "passed"},
	flaky:     {"🔁", "flaky"},
	tolerated: {"⚠️", "allowed to fail"},
	cancelled: {"🚫", "cancelled"},
	missing:   {"❓", "no result"},
	failed:    {"❌", "failed"},
}

// render gives the report in at most limit bytes. elsewhere says where what is cut can be found.
func (r *run) render(limit int, elsewhere string) string {
	text, ok := fit(limit, r.origin, elsewhere, func(p *page) {
		cells := r.cells()
		p.recent = r.trends
		p.block("%s", r.headline())
		p.block("%s", dotted(code(r.call), totals(cells), r.footing()))
		p.unrelated(cells)
		p.jobs(r.jobs)
		p.sections(cells)
		p.unseen(r.unseen)
	})
	if !ok {
		return fmt.Sprintf("%s\n\n%s\n", r.headline(), dotted(code(r.call), r.footing(), elsewhere))
	}
	return text
}

// CellSummary is the Markdown for one cell's own step summary.
func CellSummary(outcome *result.Cell) string {
	only := &cell{Cell: *outcome, id: outcome.ID, again: []string{outcome.Again}}
	only.state = map[result.Status]state{result.Passed: passed, result.Failed: failed}[outcome.Status]
	took := time.Duration(outcome.Seconds * float64(time.Second)).Round(100 * time.Millisecond)
	text, _ := fit(longestSummary, origin{}, "The cell's artifact has the rest.", func(p *page) {
		p.alone = true
		p.block("### %s %s %s", looks[only.state].mark, code(only.id), looks[only.state].name)
		counts := dotted(totals([]*cell{only}), took.String(), shortCommit(outcome.Commit))
		p.block("%s", counts)
		p.unrelated([]*cell{only})
		if !strings.Contains(counts, outcome.Reason.String()) {
			p.block("%s", prose(outcome.Reason.String()))
		}
		if only.state == failed {
			p.commands(only.again...)
		}
		p.sections([]*cell{only})
	})
	return text
}

func (p *page) sections(cells []*cell) {
	p.warnings(cells)
	p.findings(cells)
	p.errors(cells)
	p.failedTests(cells)
	p.flakyTests(cells)
	p.coverage(cells)
	p.stepResults(cells)
	p.trends(p.recent)
	if !p.alone {
		p.failures(cells)
	}
	p.known(cells)
	p.notes(cells)
}

func (r *run) headline() string {
	mark := looks[failed].mark
	if r.passed() && (len(distinctWarnings(r.cells())) > 0 || allUnrelated(r.cells())) {
		mark = looks[tolerated].mark
	} else if r.passed() {
		mark = looks[passed].mark
	}
	return fmt.Sprintf("### %s %s: %s", mark, prose(r.workflow), prose(r.verdict()))
}

// verdict is the run in one line.
func (r *run) verdict() string {
	var counts [len(looks)]int
	for _, cell := range r.cells() {
		counts[cell.state]++
	}
	ran, good := len(r.cells())-counts[notRun], counts[passed]+counts[flaky]
	var parts []string
	add := func(count int, words string) {
		switch {
		case count == 0:
		case len(parts) > 0:
			parts = append(parts, fmt.Sprintf("%d %s", count, words))
		case count < ran:
			parts = append(parts, fmt.Sprintf("%d of %s %s", count, plural(ran, "cell"), words))
		default:
			parts = append(parts, plural(count, "cell")+" "+words)
		}
	}
	add(counts[failed], "failed")
	add(counts[missing], "left no result")
	add(counts[cancelled], "cancelled")
	if r.passed() {
		add(good, "passed")
	}
	add(counts[tolerated], "allowed to fail")
	if faulty := slices.DeleteFunc(slices.Clone(r.jobs), func(j *job) bool { return j.fault == "" }); len(faulty) == 1 {
		fault, _, _ := strings.Cut(faulty[0].fault, ";")
		parts = append(parts, "job "+faulty[0].id+" "+fault)
	} else if len(faulty) > 1 {
		parts = append(parts, plural(len(faulty), "job")+" did not pass")
	}
	if len(parts) == 0 {
		parts = append(parts, "passed, and no cell had to run")
	}
	if counts[notRun] > 0 && ran > 0 {
		parts = append(parts, fmt.Sprintf("%d not run", counts[notRun]))
	}
	if count := len(distinctWarnings(r.cells())); count > 0 {
		parts = append(parts, plural(count, "warning"))
	}
	if allUnrelated(r.cells()) {
		parts = append(parts, "but not on the pull request's code")
	}
	return strings.Join(parts, ", ")
}

func (r *run) footing() string {
	return dotted(r.tested, "[run]("+r.runURL+")")
}

// totals counts the findings and tests of some cells.
func totals(cells []*cell) string {
	sum := result.Tests{BuildOnly: len(cells) > 0}
	for _, cell := range cells {
		sum.Add(cell.Tests)
		sum.BuildOnly = sum.BuildOnly && cell.state == passed && len(cell.Tallies()) == 0
	}
	var tests []string
	for i, count := range []int{sum.Passed, sum.Failed, sum.Flaky, sum.Skipped} {
		if word := []string{"passed", "failed", "flaky", "skipped"}[i]; count > 0 && len(tests) == 0 {
			tests = append(tests, plural(count, "test")+" "+word)
		} else if count > 0 {
			tests = append(tests, number(count)+" "+word)
		}
	}
	switch {
	case sum.Unknown && len(tests) > 0:
		tests = append(tests, "others not counted")
	case sum.Unknown:
		tests = append(tests, "tests not counted")
	case sum.BuildOnly:
		tests = append(tests, "build only")
	}
	findings := ""
	if count := len(distinctFindings(cells)); count > 0 {
		findings = plural(count, "finding")
	}
	if count := len(distinctKnown(cells)); count > 0 {
		findings = dotted(findings, plural(count, "known finding"))
	}
	return dotted(findings, strings.Join(tests, ", "))
}
