package glob_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/runner/internal/files/glob"
	"example.com/specc/runner/internal/workspace/worktest"
)

func TestMatch(t *testing.T) {
	for pattern, want := range map[string]bool{
		"src/a/b.c": true, "src": true, "src/": true, "./src/**": true, "**/*.c": true, "src/**/a/*": true, "*/a": true,
		"sr": false, "*.c": false, "src/a/b.c/d": false, "**/*.h": false, "[": false,
	} {
		assert.Equal(t, want, glob.Match(pattern, "src/a/b.c"), pattern)
	}
}

func TestFiles(t *testing.T) {
	root := t.TempDir()
	worktest.Write(t, root, map[string]string{"a.log": "", "deep/b.log": "", "deep/skip.log": "", "c.txt": ""})
	assert.Equal(t,
		[]string{filepath.Join(root, "a.log"), filepath.Join(root, "deep/b.log")},
		glob.Files(root, []string{"**/*.log", "deep", "!**/skip.*", "absent/*"}))
}
