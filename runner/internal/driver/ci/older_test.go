package ci

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/workspace/worktest"
)

// A bot may give a newer published runner to a workflow that has fixed folders, and that asks for `relevant`.
func TestAnOlderWorkflowIsServed(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "on: push\nreport: {history: true}\njobs: {test: {steps: [test: {run: x}]}}")
	m.env = m.env.With("GITHUB_RUN_ID", "7", "GITHUB_REF", "refs/heads/main", "GITHUB_SHA", "c1", "GITHUB_SERVER_URL", "file://"+t.TempDir())
	status, log := m.call("distribute", m.carrying([]byte(`{"spec": "ci"}`)))
	require.Zero(t, status, log)
	outputs, err := actions.ReadPairs(m.env["GITHUB_OUTPUT"])
	require.NoError(t, err)
	assert.Equal(t, "true", outputs["relevant"])

	m.env["SPECC_NEEDS"] = `{"specc-runner": {"result": "success", "outputs": {"relevant": "false"}}, "test": {"result": "skipped"}}`
	status, log = m.call("report", "script")
	assert.Zero(t, status, log)
	assert.Contains(t, m.read(m.env["GITHUB_STEP_SUMMARY"]), "no changed file passes the path filters")

	worktest.Write(t, m.env["RUNNER_TEMP"], map[string]string{
		"specc-results/" + result.File: `{"id": "ci/test", "status": "passed"}`, "GITHUB_EVENT_PATH": `{"repository": {"default_branch": "main"}}`,
	})
	m.env["SPECC_NEEDS"] = `{"test": {"result": "success"}}`
	status, log = m.call("report", "script")
	assert.Zero(t, status, log)
	assert.DirExists(t, filepath.Join(m.env["RUNNER_TEMP"], "specc-record"))
}
