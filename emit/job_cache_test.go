package emit_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNoCacheIsSavedWhereAStrangersCodeMayRunOnABranch(t *testing.T) {
	t.Parallel()
	const job = "\njobs:\n  test: {project: make}"
	called := string(emitted(t, "on: workflow_call"+job))
	for event, on := range map[string]string{
		"pull_request_target": "pull_request_target # specc: ignore tests-the-base", "workflow_run": "{workflow_run: {workflows: [a]}}", "issue_comment": "issue_comment",
	} {
		assert.Contains(t, string(emitted(t, "on: "+on+job)), "github.event_name != '"+event+"'")
		assert.Contains(t, called, "github.event_name != '"+event+"'")
	}
}
