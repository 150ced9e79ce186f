package gowork

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFindAgreesWithGo(t *testing.T) {
	root := t.TempDir()
	require.NoError(t, os.CopyFS(root, fstest.MapFS{
		"go.work":    {Data: []byte("go 1.22\r\nuse ./a// one\n// use ./off\nuse(\n\t\"./b c\" // two\n\t.\n)\nreplace (\n\tuse v1.0.0 => ./off\n)\n")},
		"go.mod":     {Data: []byte("module example.com/root // top\n")},
		"a/go.mod":   {Data: []byte("module \"example.com/a\"\n")},
		"b c/go.mod": {Data: []byte("module (\n\texample.com/b\n)\n")},
		"off/go.mod": {Data: []byte("module example.com/off\n")},
	}))
	list := exec.Command("go", "list", "-m", "-f", "{{.Path}} {{.Dir}}")
	list.Dir, list.Env = filepath.Join(root, "a"), append(os.Environ(), "GOWORK=", "GOFLAGS=")
	want, err := list.CombinedOutput()
	require.NoError(t, err, "%s", want)
	found := Find(list.Dir, "")
	assert.Len(t, found.Modules, 3)
	for _, module := range found.Modules {
		assert.Contains(t, string(want), module.Path+" "+module.Dir+"\n")
	}
	assert.Equal(t, found, Find(t.TempDir(), filepath.Join(root, "go.work")))
	assert.Zero(t, Find(root, "off"))
}
