package publish

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/syntax/tree"
	"example.com/specc/internal/testing/pwshtest"
)

func TestTheActionPutsItsPlatformOnPathInPowerShell(t *testing.T) {
	t.Parallel()
	files, err := unbuilt("here").files(t.Context())
	require.NoError(t, err)
	folder := filepath.Join(t.TempDir(), "Jürgen's [actions]")
	for name, content := range files {
		write(t, filepath.Join(folder, name), string(content))
	}
	action, faults := tree.Parse("action.yml", files["action.yml"])
	require.Empty(t, faults)

	install := func(processor string) (path, log string, err error) {
		added := write(t, filepath.Join(t.TempDir(), "path"), "")
		output, err := pwshtest.Command(t, action.Get("runs", "steps").Items[1].Get("run").Text,
			"GITHUB_ACTION_PATH="+folder, "GITHUB_PATH="+added, "RUNNER_OS=Windows", "RUNNER_ARCH="+processor).CombinedOutput()
		lines, _ := os.ReadFile(added)
		return strings.TrimSuffix(string(lines), "\n"), string(output), err
	}
	path, log, err := install("ARM64")
	require.NoError(t, err, log)
	program, err := os.ReadFile(filepath.Join(path, "specc-step.exe"))
	require.NoError(t, err)
	assert.Contains(t, string(program), "windows/arm64 here")

	path, log, err = install("X86")
	assert.Error(t, err)
	assert.Empty(t, path)
	assert.Contains(t, log, "::error::specc's runner is not published for Windows-X86, only for Linux-X64, ")
}
