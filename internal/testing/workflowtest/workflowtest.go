// Package workflowtest checks the workflows that tests have emitted.
package workflowtest

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/rhysd/actionlint"
	"github.com/stretchr/testify/assert"
)

// Faults is what actionlint finds in a workflow. When $SPECC_TEST_WORKFLOWS
// names a folder, a copy goes there, for GitHub's own parser to check.
func Faults(t testing.TB, workflow []byte) []string {
	t.Helper()
	if folder := os.Getenv("SPECC_TEST_WORKFLOWS"); folder != "" {
		name := fmt.Sprintf("%.6x.yml", sha256.Sum256(workflow))
		assert.NoError(t, os.WriteFile(filepath.Join(folder, name), workflow, 0o644))
	}
	// actionlint cannot know a repository's own runners, and tests use old actions on purpose.
	linter, err := actionlint.NewLinter(io.Discard, &actionlint.LinterOptions{
		IgnorePatterns: []string{`^label ".*" is unknown`, `is too old to run`},
	})
	if !assert.NoError(t, err) {
		return nil
	}
	findings, err := linter.Lint("<stdin>", workflow, nil)
	assert.NoError(t, err)
	var faults []string
	for _, finding := range findings {
		faults = append(faults, finding.Error())
	}
	return faults
}
