package ci

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/history"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/workspace/worktest"
)

func TestAPushIsKeptAndALaterReportShowsIt(t *testing.T) {
	server := t.TempDir()
	repo := git.Repository{Dir: server, Env: map[string]string{"PATH": os.Getenv("PATH")}}
	_, err := repo.Run(t.Context(), "init", "--bare")
	require.NoError(t, err)

	// reported is the report's job of a push that took so many times as long. 0 is a cell with no result.
	reported := func(push int, branch string, ratio float64) machine {
		m := newMachine(t, "on: push\nreport: {history: true}\njobs: {speed: {steps: [bench: {run: x, baseline: base}]}}")
		m.env = m.env.With("GITHUB_SERVER_URL", "file://"+filepath.Dir(server), "GITHUB_REPOSITORY", filepath.Base(server), "GITHUB_REF", "refs/heads/"+branch,
			"GITHUB_SHA", fmt.Sprint("c", push), "GITHUB_RUN_ID", fmt.Sprint(push), "SPECC_NEEDS", `{"speed": {"result": "failure"}}`,
			"SPECC_RESULTS", fmt.Sprintf("specc-run-%d-results", push), "SPECC_RECORD", fmt.Sprintf("specc-run-%d-record", push))
		files := map[string]string{"GITHUB_EVENT_PATH": fmt.Sprintf(`{"before": "c%d", "repository": {"default_branch": "trunk"}}`, push-1)}
		if ratio > 0 {
			files[fmt.Sprintf("specc-run-%d-results/%s", push, result.File)] = fmt.Sprintf(`{"id": "ci/speed", "status": "failed", "bench": [{"name": "parse", "unit": "ns",
				"verdict": "slower", "against": "c%d", "ratios": [%[2]v, %[2]v, %[2]v, %[2]v, %[2]v]}]}`, push-1, ratio)
		}
		worktest.Write(t, m.env["RUNNER_TEMP"], files)
		status, log := m.call("report", m.carrying(nil))
		require.Equal(t, 1, status, log)
		return m
	}
	kept := func(m machine) string {
		run := filepath.Join(m.env["RUNNER_TEMP"], "specc-run-"+m.env["GITHUB_RUN_ID"])
		if m.env["SPECC_RECORD"] = run + "-history"; disk.Exists(run + "-record") {
			require.NoError(t, os.CopyFS(run+"-history", os.DirFS(run+"-record")))
		}
		status, log := m.call("history", "script")
		assert.Zero(t, status)
		return log
	}
	summary := func(m machine) string { return m.read(m.env["GITHUB_STEP_SUMMARY"]) }

	first := reported(1, "trunk", 1.2)
	assert.NotContains(t, summary(first), "Recent trend")
	assert.Contains(t, kept(first), "Added c1")
	assert.Contains(t, kept(reported(2, "trunk", 1.5)), "Added c2")
	assert.Regexp(t, `(?s)Recent trend.*\| 1 \| \+20.0% at .c1. \|`, summary(reported(2, "trunk", 1.5)), "a push is not its own past")

	other := reported(3, "main", 2)
	assert.Contains(t, summary(other), "| 2 | +20.0% at `c1`, +50.0% at `c2` |")
	assert.Contains(t, kept(other), "Only a push to the default branch")
	assert.Regexp(t, "^::warning.*no cell left a result", kept(reported(3, "trunk", 0)))
	first.env["GITHUB_SHA"] = "c3"
	assert.Regexp(t, "^::warning.*of another run", kept(first))
	assert.Equal(t, "2", repo.Ask(t.Context(), "rev-list", "--count", history.Ref))
}
