package policy_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/diag/diagtest"
	"example.com/specc/spec"
)

func TestPolicies(t *testing.T) {
	diagtest.Run(t, "testdata/*.txtar", func(files map[string][]byte) diag.List {
		_, faults := spec.Load(files)
		return faults
	})
}

func TestTheManualsPolicies(t *testing.T) {
	page, err := os.ReadFile("../../../docs/policy.md")
	require.NoError(t, err)
	files := map[string][]byte{spec.Dir + "/ci.yaml": []byte(`on: push
permissions: {contents: read}
jobs:
  good:
    matrix: {sanitizer: asan}
    timeout-minutes: 120
    steps: [{uses: actions/checkout@v6}, {uses: a/b@0123456789012345678901234567890123456789}, {run: make}]
  optional: {project: make, continue-on-error: true}
  bad:
    matrix: {sanitizer: asan}
    timeout-minutes: 121
    permissions: write-all
    continue-on-error: true
    steps: [{uses: a/b@v1}]
`)}
	for _, block := range regexp.MustCompile("(?s)```cue\n(// (\\S+).*?)```").FindAllSubmatch(page, -1) {
		files[string(block[2])] = block[1]
	}
	_, faults := spec.Load(files)
	reasons := map[int]string{}
	for _, fault := range faults {
		reasons[fault.Pos.Line] = fault.Hint
	}
	assert.Equal(t, map[int]string{
		11: "A hung job holds a runner for six hours.",
		12: "Name the scopes that the token needs.",
		13: "A sanitizer job must be able to fail the run.",
		14: "pin this action to a commit",
	}, reasons)
}
