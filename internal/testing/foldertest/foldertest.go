// Package foldertest gives tests a folder with files in it.
package foldertest

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

// Of writes files, by their paths with slashes, into a folder that goes with the test.
func Of(t testing.TB, files map[string][]byte) string {
	t.Helper()
	tree, root := fstest.MapFS{}, t.TempDir()
	for path, content := range files {
		tree[path] = &fstest.MapFile{Data: content}
	}
	require.NoError(t, os.CopyFS(root, tree))
	return root
}
