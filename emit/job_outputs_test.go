package emit_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/internal/syntax/tree"
)

func TestOnlyACalledWorkflowHasAnOutputThatASecretCanHide(t *testing.T) {
	t.Parallel()
	const rest = "pull_request: {paths: [src/**]}}\nreport: {required: true}\njobs: {test: {project: make, runs-on: self-hosted}}"
	for events, want := range map[string][]string{
		"on: {merge_group: , ":                  {"sha256", "irrelevant"},
		"on: {merge_group: , workflow_call: , ": {"sha256", "irrelevant", "prefix"},
	} {
		root, _ := tree.Parse("", emitted(t, events+rest))
		var outputs []string
		for _, pair := range root.Get("jobs", "specc-runner", "outputs").Pairs {
			outputs = append(outputs, pair.Key.Text)
		}
		assert.Equal(t, want, outputs)
		assert.Contains(t, root.Get("jobs", "test", "if").Str(), "outputs.irrelevant == ''", "a lost output must not skip the job")
		assert.Equal(t, len(want) == 3, root.Get("jobs", "specc-report", "steps").Items[0].Get("name").Str() == "Fail if a secret hid an output")
	}
}
