package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestReadmeCatchesItsBug types the README's first command in a copy of the example that it shows.
func TestReadmeCatchesItsBug(t *testing.T) {
	t.Parallel()
	root := filepath.Join(t.TempDir(), "legacy")
	require.NoError(t, os.CopyFS(root, os.DirFS("../../examples/legacy")))
	command, want, _ := strings.Cut(strings.TrimPrefix(codeBlock.FindStringSubmatch(manualPages(t)["../../README.md"])[2], "$ "), "\n")
	run := exec.Command("sh", "-c", command)
	run.Dir = root
	got, err := run.CombinedOutput()
	assert.EqualError(t, err, "exit status 1")
	assert.Regexp(t, shown(regexp.MustCompile(`\d+\.\ds`).ReplaceAllString(want, "...")), string(got))
}
