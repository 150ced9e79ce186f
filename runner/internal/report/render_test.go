package report

import (
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := "testdata/" + name + ".md"
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(got), 0o644))
	}
	want, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(want), got)
}

var overflow = result.Finding{
	Tool: "asan", Kind: "heap-buffer-overflow", File: "src/ring.c", Line: 41, Function: "ring_push", Count: 3,
	Report: "ERROR: AddressSanitizer: heap-buffer-overflow\nWRITE of size 4\n    #0 ring_push src/ring.c:41\n    #1 test_wrap test/ring.c:18\n    #2 main test/ring.c:60\n",
}

func green(id string) result.Cell {
	return result.Cell{ID: id, Status: result.Passed, Tests: result.Tests{Passed: 12}, Seconds: 4.1, Notes: []say.Text{say.Plain("14 objects were instrumented")}}
}

func overflowed(id string) result.Cell {
	cell := green(id)
	cell.Status, cell.Reason, cell.Findings = result.Failed, say.Plain("1 finding"), []result.Finding{overflow}
	return cell
}

func measured(id string) result.Cell {
	cell := green(id)
	cell.Coverage = map[string]result.Coverage{
		"unit": {Lines: result.Ratio{Covered: 900, Total: 1405}},
		"total": {
			Lines: result.Ratio{Covered: 1229, Total: 1405}, Branches: result.Ratio{Covered: 700, Total: 1000}, Patch: result.Ratio{Covered: 9, Total: 10},
			Base: result.Base{Lines: result.Ratio{Covered: 1240, Total: 1410}},
		},
	}
	cell.Problems = []result.Problem{result.Gap("src/a b.c", 7, 0), result.Loss("src/a b.c", 20, 26)}
	cell.Comparison = &result.Comparison{Commit: "0123456789abcdef", Stored: true, Lost: 6, Files: []result.FileChange{
		{File: "src/a b.c", From: "src/a|b.c", Base: result.Ratio{Covered: 40, Total: 40}, Lines: result.Ratio{Covered: 34, Total: 40}, Lost: 6},
		{File: "src/gone.c", Deleted: true, Base: result.Ratio{Covered: 5, Total: 5}},
	}}
	cell.Warn("min-branch checked nothing")
	cell.Bench = []result.Bench{
		{Name: "push", Point: "size=64", Median: 1520, Unit: "ns", Verdict: result.Same, Change: new(0.001), Low: new(-0.004), High: new(0.006)},
		{Name: "push", Point: "size=1024", Median: 21800, Unit: "ns", Verdict: result.Slower, Change: new(0.052), Low: new(0.041), High: new(0.063)},
	}
	return cell
}

func TestASmallRun(t *testing.T) {
	s := newScene(t, product("test", "toolchain=gcc,clang", "sanitizer=asan+ubsan,tsan"), product("measure"), plan.Job{ID: "lint"})
	s.Jobs["test"] = "failure"
	broken, retried := green("ci/test/gcc/tsan"), green("ci/test/clang/tsan")
	broken.Status, broken.Reason = result.Failed, say.Plain("1 test failed")
	broken.Tests = result.Tests{Passed: 11, Failed: 1, Failures: []result.TestFailure{{Name: "Ring.Wraps", File: "test/ring.c", Line: 20, Message: "want 3, got 4"}}}
	retried.Tests = result.Tests{Passed: 11, Flaky: 1, FlakyNames: []string{"Ring.Waits"}}
	for _, cell := range []result.Cell{overflowed("ci/test/gcc/asan+ubsan"), overflowed("ci/test/clang/asan+ubsan"), broken, retried, measured("ci/measure")} {
		s.upload(cell, nil)
	}
	_, summary := s.run()
	golden(t, "small", summary)
}

func TestACellsOwnSummary(t *testing.T) {
	cell := measured("ci/test/gcc")
	cell.Status, cell.Reason, cell.Findings, cell.Again = result.Failed, say.Plain("1 finding"), []result.Finding{overflow}, "specc run ci/test/gcc"
	golden(t, "cell", CellSummary(&cell))
}

func largeJob() plan.Job {
	return product("test", "toolchain=gcc-12,gcc-13,clang-17,clang-18", "std=11,14,17,20", "target=x64,arm64,s390x,riscv64", "sanitizer=none,asan,ubsan,tsan")
}

func TestALargeRun(t *testing.T) {
	s := newScene(t, largeJob())
	s.Jobs["test"] = "failure"
	for _, cell := range s.Plan.Jobs[0].Cells {
		if strings.HasSuffix(cell.ID, "s390x/asan") {
			s.upload(overflowed(cell.ID), nil)
		} else {
			s.upload(green(cell.ID), nil)
		}
	}
	_, summary := s.run()
	golden(t, "large", summary)
}

func (s *scene) judged() *run {
	artifacts, err := readArtifacts(s.Dir, io.Discard)
	require.NoError(s.t, err)
	judged := judge(s.Input, artifacts)
	judged.workflow = "CI"
	return judged
}

func TestDetailIsCutToFit(t *testing.T) {
	s := newScene(t, largeJob())
	s.Jobs["test"] = "failure"
	for i, planned := range s.Plan.Jobs[0].Cells {
		cell := measured(planned.ID)
		cell.Status, cell.Reason = result.Failed, say.Sprintf("reason %d", i)
		for n := range 4 {
			cell.Findings = append(cell.Findings, result.Finding{Kind: "leak", File: "a.c", Line: 4*i + n, Report: strings.Repeat("frame\n", 300)})
			cell.Tests.Failures = append(cell.Tests.Failures, result.TestFailure{Name: fmt.Sprint(i, n, strings.Repeat("é", 300))})
		}
		s.upload(cell, nil)
	}
	judged := s.judged()
	for _, limit := range []int{1 << 20, 65000, 16000, 500} {
		text := judged.render(limit, "See elsewhere.")
		assert.LessOrEqual(t, len(text), limit)
		assert.Contains(t, text, "256 cells failed")
		assert.Contains(t, text, "See elsewhere.")
		assert.Equal(t, strings.Count(text, "<details>"), strings.Count(text, "</details>"))
		assert.Equal(t, limit > 500, strings.Contains(text, "specc run ci/test/gcc-12/11/x64/none"))
	}
}

func TestCellsWithNoPlaceInTheGridAreListed(t *testing.T) {
	job := product("test", "a=1,2", "b=1,2")
	job.Cells = append(job.Cells[1:], plan.Cell{ID: "ci/test/extra", Matrix: map[string]any{"a": "1"}})
	sparse := product("sparse", "a=1,2,3,4", "b=1,2,3,4")
	sparse.Cells = []plan.Cell{sparse.Cells[0], sparse.Cells[5], sparse.Cells[10], sparse.Cells[15]}
	_, summary := newScene(t, job, sparse).run()
	assert.Contains(t, summary, "| 1 | ❓ no result |  |\n")
	assert.Contains(t, summary, "| `test/extra` | ❓ no result |")
	assert.Contains(t, summary, "| `sparse/3/3` | ❓ no result |")
}

func TestForeignTextStaysText(t *testing.T) {
	const text = "x` @team #1 <img src=x> [a](http://evil.test) | ** ```\n\n</details>\n# h\n::error::x"
	job := product("test", "a=1,2", "b=1,2")
	job.Cells[0].Matrix["a"], job.Cells[1].Matrix["b"] = text, text
	s := newScene(t, job)
	s.Plan.Workflow, s.Jobs["test"], s.Inputs = text, "failure", fmt.Sprintf(`{"x": %q}`, text)
	s.upload(result.Cell{
		ID: "ci/test/1/1", Status: result.Failed, Reason: say.Foreign(text), Notes: []say.Text{say.Foreign(text)},
		Tests:    result.Tests{Failures: []result.TestFailure{{Name: text, Message: text, File: text}}, FlakyNames: []string{text}},
		Findings: []result.Finding{{Tool: text, Kind: text, File: ") @team (", Function: text, Message: text, Report: text}},
		Problems: []result.Problem{{Level: "error", File: "../../../evil", Message: text + "!"}},
		Coverage: map[string]result.Coverage{text: {}},
		Rows: result.Rows{
			Bench:    []result.Bench{{Name: text, Unit: text, Verdict: result.Slower}},
			Profiles: []result.Profile{{Name: text, Tool: text, Summary: text, Files: []string{text}}},
		},
	}, nil)
	_, summary := s.run()
	renderer := exec.Command("cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink")
	renderer.Stdin = strings.NewReader(summary)
	page, err := renderer.Output()
	require.NoError(t, err)

	ours := regexp.MustCompile(`(?s)<code[^>]*>.*?</code>|<a href="https://github.test/o/r/(actions|blob/0123456789)/[^".][^"]*">`)
	rest := ours.ReplaceAllString(string(page), "")
	for _, live := range []string{"@team", "#1", "<img", "<a ", "<h1", "evil"} {
		assert.NotContains(t, rest, live)
	}
	assert.Equal(t, strings.Count(rest, "<details>"), strings.Count(rest, "</details>"))
	assert.True(t, strings.HasPrefix(s.log.String(), "::stop-commands::"))
}
