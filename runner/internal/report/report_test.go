package report

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/expr"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

// scene is a run of a workflow, at the moment when its report starts.
type scene struct {
	t *testing.T
	Input
	log strings.Builder
}

func newScene(t *testing.T, jobs ...plan.Job) *scene {
	s := &scene{t: t, Input: Input{
		Plan: &plan.Plan{Spec: "ci", Workflow: "CI", Jobs: jobs}, Dir: filepath.Join(t.TempDir(), "results"),
		Jobs: map[string]string{"specc-runner": "success"}, NotRun: map[string]string{},
		Env: proc.Env{"GITHUB_SERVER_URL": "https://github.test", "GITHUB_REPOSITORY": "o/r", "GITHUB_RUN_ID": "5", "GITHUB_SHA": "0123456789"},
	}}
	for _, job := range jobs {
		s.Jobs[job.ID] = "success"
	}
	return s
}

// product makes a job from axes such as "toolchain=gcc,clang".
func product(id string, axes ...string) plan.Job {
	job := plan.Job{ID: id, Cells: []plan.Cell{{ID: "ci/" + id}}}
	for _, axis := range axes {
		name, values, _ := strings.Cut(axis, "=")
		var cells []plan.Cell
		for _, cell := range job.Cells {
			for value := range strings.SplitSeq(values, ",") {
				matrix := map[string]any{name: value}
				for _, earlier := range job.Axes {
					matrix[earlier] = cell.Matrix[earlier]
				}
				cells = append(cells, plan.Cell{ID: cell.ID + "/" + value, Matrix: matrix})
			}
		}
		job.Axes, job.Cells = append(job.Axes, name), cells
	}
	return job
}

func (s *scene) upload(cell result.Cell, files map[string]string) {
	cell.Again = again(cell.ID)
	data, err := json.Marshal(cell)
	require.NoError(s.t, err)
	dir := filepath.Join(s.Dir, (&plan.Cell{ID: cell.ID}).Slug())
	worktest.Write(s.t, dir, map[string]string{result.File: string(data)})
	worktest.Write(s.t, dir, files)
}

func (s *scene) run() (passed bool, summary string) {
	s.Env["GITHUB_STEP_SUMMARY"], s.Log = filepath.Join(s.t.TempDir(), "summary"), &s.log
	passed, err := Run(s.t.Context(), s.Input)
	require.NoError(s.t, err)
	text, err := os.ReadFile(s.Env["GITHUB_STEP_SUMMARY"])
	require.NoError(s.t, err)
	return passed, string(text)
}

func TestTheVerdict(t *testing.T) {
	const good, bad, none = result.Passed, result.Failed, result.Status("")
	for _, c := range []struct {
		job      string
		a, b     result.Status
		tolerate plan.Text
		want     string
	}{
		{"success", good, good, "", "✅ CI: 2 cells passed"},
		{"failure", good, bad, "", "❌ CI: 1 of 2 cells failed"},
		{"success", good, none, "", "❌ CI: 1 of 2 cells left no result"},
		{"success", none, none, "", "❌ CI: 2 cells left no result"},
		{"cancelled", bad, none, "", "❌ CI: 1 of 2 cells failed, 1 cancelled"},
		{"cancelled", good, good, "", "❌ CI: job test was cancelled"},
		{"", good, good, "", "❌ CI: job test has no result"},
		{"skipped", none, none, "", "✅ CI: passed, and no cell had to run"},
		// The artifacts of an earlier attempt.
		{"skipped", bad, bad, "", "✅ CI: passed, and no cell had to run"},
		{"success", good, bad, "", "✅ CI: 2 cells passed"},
		{"failure", good, good, "", "❌ CI: job test failed outside of its cells' steps"},

		{"success", bad, none, "true", "✅ CI: 2 cells allowed to fail"},
		{"success", good, none, "false", "❌ CI: 1 of 2 cells left no result"},
		{"success", good, none, "${{ b }}", "✅ CI: 1 of 2 cells passed, 1 allowed to fail"},
		{"success", none, good, "${{ b }}", "❌ CI: 1 of 2 cells left no result"},
		{"failure", bad, bad, "${{ b }}", "❌ CI: 1 of 2 cells failed, 1 allowed to fail"},
		{"success", good, bad, "${{ vars.lax }}", "✅ CI: 1 of 2 cells passed, 1 allowed to fail"},
	} {
		job := product("test", "x=a,b")
		job.ContinueOnError = c.tolerate
		s := newScene(t, job)
		s.Plan.Expressions = map[string]*expr.Node{"b": {Op: "==", Args: []*expr.Node{
			{Op: "index", Args: []*expr.Node{{Op: "context", Name: "matrix"}, {Op: "literal", Value: "x"}}}, {Op: "literal", Value: "b"},
		}}}
		s.Jobs["test"] = c.job
		for i, status := range []result.Status{c.a, c.b} {
			if status != none {
				s.upload(result.Cell{ID: job.Cells[i].ID, Status: status}, nil)
			}
		}
		passed, summary := s.run()
		headline, _, _ := strings.Cut(summary, "\n")
		assert.Equal(t, "### "+c.want, headline, c)
		assert.Equal(t, strings.HasPrefix(c.want, "✅"), passed, c)
	}
}

func TestJobsWithoutCellsAreJudgedToo(t *testing.T) {
	for _, id := range []string{"lint", "specc-runner"} {
		s := newScene(t, plan.Job{ID: "lint"}, product("test"))
		s.Jobs["test"], s.Jobs[id] = "skipped", "failure"
		passed, summary := s.run()
		assert.False(t, passed)
		assert.Contains(t, summary, "CI: job "+id+" failed\n")
		assert.Contains(t, s.log.String(), "FAIL  "+id)
	}
}

func TestCellsLeftOutOnPurposePass(t *testing.T) {
	s := newScene(t, product("test", "target=hosted,gpu,unchosen"))
	s.NotRun = map[string]string{"ci/test/gpu": "not run for forks", "ci/test/unchosen": ""}
	s.upload(result.Cell{ID: "ci/test/hosted", Status: result.Passed}, nil)
	passed, summary := s.run()
	assert.True(t, passed)
	assert.Contains(t, summary, "1 cell passed, 1 not run")
	assert.Contains(t, summary, "- not run for forks (`test/gpu`)")
	assert.NotContains(t, summary, "unchosen")
}

func TestOnlyACellsOwnResultIsRead(t *testing.T) {
	s := newScene(t, product("test"))
	s.upload(result.Cell{ID: "ci/test", Status: result.Passed, Tests: result.Tests{Passed: 3}},
		map[string]string{"a/" + result.File: `{"id": "ci/test", "status": "passed", "tests": {"passed": 9}}`})
	all := s.Dir
	for _, s.Dir = range []string{all, filepath.Join(all, s.Plan.Jobs[0].Cells[0].Slug())} {
		_, summary := s.run()
		assert.Contains(t, summary, "3 tests passed")
	}
	worktest.Write(t, s.Dir, map[string]string{result.File: `{"id": "ci/te`})
	passed, _ := s.run()
	assert.False(t, passed)
	assert.Contains(t, s.log.String(), "holds no result")
}

func TestShardsAreOneCell(t *testing.T) {
	for minimum, want := range map[int]bool{60: true, 70: false} {
		s := newScene(t, plan.Job{ID: "test"})
		for i := 1; i <= 2; i++ {
			id := fmt.Sprintf("ci/test/%dof2", i)
			s.Plan.Jobs[0].Cells = append(s.Plan.Jobs[0].Cells, plan.Cell{ID: id, Shard: plan.Shard{Index: i, Count: 2}})
			s.upload(result.Cell{ID: id, Status: result.Passed, Tests: result.Tests{Passed: i}}, map[string]string{
				"coverage/gates.json": fmt.Sprintf(`{"suites": {"total": "total.lcov"}, "ran": true, "min": %d, "changed": {"a.c": [3]}}`, minimum),
				"coverage/total.lcov": fmt.Sprintf("SF:a.c\nDA:1,%d\nDA:2,%d\nDA:3,0\n", i-1, 2-i),
			})
		}
		passed, summary := s.run()
		assert.Equal(t, want, passed)
		assert.Contains(t, summary, "3 tests passed")
		assert.Contains(t, summary, "66.6% (2/3)")
		assert.Equal(t, !want, strings.Contains(summary, "under the minimum of 70%\n\n```sh\nspecc run ci/test\n"))
		assert.Contains(t, s.log.String(), "::warning title=coverage,file=a.c,line=3::")
	}
}

func TestACommentThatIsRefusedLeavesTheRunGreen(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = io.WriteString(w, "[]")
	}))
	defer server.Close()
	s := newScene(t, plan.Job{ID: "lint"})
	events := t.TempDir()
	worktest.Write(t, events, map[string]string{"event": `{"pull_request": {"number": 7, "head": {"sha": "fedcba9876"}}}`})
	s.Env = s.Env.With("GITHUB_API_URL", server.URL, "GITHUB_EVENT_NAME", "pull_request", "GITHUB_EVENT_PATH", filepath.Join(events, "event"))
	s.Plan.Report.Comment = true
	passed, summary := s.run()
	assert.True(t, passed)
	assert.Contains(t, summary, "`fedcba9`")
	assert.Contains(t, summary, "comment was not written: the token may not write")
	assert.Contains(t, s.log.String(), "::notice ")
}

func TestASupersededRunKeepsItsVerdictAndPostsNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, http.MethodGet, r.Method)
		answer := "[]"
		if r.URL.Path == "/repos/o/r/pulls/7" {
			answer = `{"head": {"sha": "newer"}}`
		}
		_, _ = io.WriteString(w, answer)
	}))
	defer server.Close()
	events := t.TempDir()
	worktest.Write(t, events, map[string]string{"event": `{"pull_request": {"number": 7, "head": {"sha": "fedcba9876"}}}`})
	for event, outcome := range map[string]string{"pull_request": "success", "pull_request_target": "failure"} {
		s := newScene(t, plan.Job{ID: "lint"})
		s.Env = s.Env.With("GITHUB_API_URL", server.URL, "GITHUB_EVENT_NAME", event, "GITHUB_EVENT_PATH", filepath.Join(events, "event"))
		s.Jobs["lint"] = outcome
		_, plain := s.run()
		s.Plan.Report.Comment = true
		passed, summary := s.run()
		assert.Equal(t, outcome == "success", passed)
		assert.Equal(t, plain, summary)
		assert.Regexp(t, "(?m)^::notice .*comment was not written: the pull request has a newer commit", s.log.String())
	}
}
