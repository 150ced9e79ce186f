package emit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/stamp"
)

func manyJobs(count int, job string) *pipeline.Rendering {
	var spec strings.Builder
	spec.WriteString("on: [push, pull_request]\njobs:\n")
	for i := range count {
		fmt.Fprintf(&spec, "  j%d: %s\n", i, job)
	}
	return pipeline.Render(stamp.Files{".github/specs/ci.yaml": []byte(spec.String())})
}

// The counts are the most that release 0.1 wrote within GitHub's limit.
func TestWhatRelease01FittedStillFits(t *testing.T) {
	t.Parallel()
	for job, count := range map[string]int{
		"{project: cmake, container: 'gcc:14'}":                                      170,
		"{project: cmake, matrix: {target: [ubuntu-24.04, windows-2025, macos-15]}}": 121,
	} {
		rendering := manyJobs(count, job)
		require.Empty(t, rendering.Diagnostics, job)
		workflow := rendering.Workflows[0]
		assert.Len(t, stamp.Uses(string(workflow.Text)), len(workflow.Uses), "a bot must find each action")

		read, faults := tree.Parse("", workflow.Text)
		require.Empty(t, faults)
		first, last := read.Get("jobs", "j0", "steps"), read.Get("jobs", fmt.Sprint("j", count-1), "steps")
		assert.Equal(t, string(tree.Marshal(first)), string(tree.Marshal(last)))
		assert.NotNil(t, last.Search("is not the one that was built"))
	}
}

func TestAliasesDoNotHideThatAWorkflowHasTooManyNodes(t *testing.T) {
	t.Parallel()
	faults := manyJobs(280, "{project: cmake, container: 'gcc:14'}").Diagnostics
	require.Len(t, faults, 1)
	assert.Contains(t, faults[0].Message, "GitHub's parser stops at 50000")
}
