package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/internal/testing/workflowtest"
	"example.com/specc/runner/stamp"
)

// checkWorkflows checks what a script has generated and not edited. A script
// whose spec holds a fault on purpose opts out with a file named .unchecked.
func checkWorkflows(t *testing.T, root string) {
	if _, err := os.Stat(filepath.Join(root, ".unchecked")); err == nil {
		return
	}
	files, err := stamp.ReadOutputs(os.DirFS(root))
	if err != nil {
		return // the script has broken the folder on purpose
	}
	for path, state := range files.Inspect() {
		if stamp.IsWorkflow(path) && !state.Edited && !state.Missing {
			assert.Empty(t, workflowtest.Faults(t, files[path]), "%s: %s", filepath.Base(root), path)
		}
	}
}
