package emit_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const testJobs = "jobs:\n  test: {project: make}\n  docs: {runs-on: ubuntu-latest, steps: [run: make docs]}\n"

func TestOnlyTheHistorysJobCanPush(t *testing.T) {
	w := parsed(t, emitted(t, "on: [push, pull_request]\nreport: {history: true, comment: true}\n"+testJobs))
	assert.Equal(t, map[string]any{"contents": "write"}, w.Jobs["specc-history"]["permissions"])
	assert.Equal(t, map[string]any{"contents": "read", "pull-requests": "write"}, w.Jobs["specc-report"]["permissions"])
	assert.Equal(t, map[string]any{"contents": "read"}, w.Jobs["test"]["permissions"])
	assert.Contains(t, w.Jobs["specc-history"]["if"], "github.event_name == 'push' && github.ref == ")
	for _, step := range w.Jobs["specc-history"]["steps"].([]any) {
		uses, _ := step.(map[string]any)["uses"].(string)
		assert.NotContains(t, uses, "checkout")
	}
}

func TestACalledHistoryInheritsItsTokenAndTheOtherJobsDoNot(t *testing.T) {
	w := parsed(t, emitted(t, "on: workflow_call\npermissions: {contents: read, packages: read}\nreport: {history: true, comment: true}\n"+testJobs))
	assert.Nil(t, w.Permissions)
	for id, job := range w.Jobs {
		if id == "specc-history" {
			assert.Nil(t, job["permissions"])
		} else {
			assert.Subset(t, job["permissions"], map[string]any{"contents": "read"}, id)
		}
	}
	assert.Equal(t, map[string]any{"contents": "read", "packages": "read"}, w.Jobs["docs"]["permissions"])

	w = parsed(t, emitted(t, "on: [push, workflow_call]\npermissions: {contents: write}\nreport: {history: true}\n"+testJobs))
	assert.Equal(t, map[string]any{"contents": "write"}, w.Jobs["specc-history"]["permissions"])
}
