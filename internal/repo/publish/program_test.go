package publish

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/syntax/tree"
)

func TestTheActionPutsItsPlatformOnPath(t *testing.T) {
	t.Parallel()
	files, err := unbuilt("here").files(t.Context())
	require.NoError(t, err)
	folder := filepath.Join(t.TempDir(), `a b\n`)
	for name, content := range files {
		write(t, filepath.Join(folder, name), string(content))
	}
	action, faults := tree.Parse("action.yml", files["action.yml"])
	require.Empty(t, faults)
	assert.NotContains(t, string(files["action.yml"]), "${{")

	install := func(system, processor string) (path, log string, err error) {
		added := write(t, filepath.Join(t.TempDir(), "path"), "")
		step := exec.Command("sh", "-e", "-c", action.Get("runs", "steps").Items[0].Get("run").Text)
		step.Env = []string{"PATH=/nowhere", "GITHUB_ACTION_PATH=" + folder, "GITHUB_PATH=" + added, "RUNNER_OS=" + system, "RUNNER_ARCH=" + processor}
		output, err := step.CombinedOutput()
		lines, _ := os.ReadFile(added)
		return strings.TrimSuffix(string(lines), "\n"), string(output), err
	}
	for machine, want := range map[[2]string]string{
		{"Linux", "X64"}: "linux/amd64", {"Linux", "ARM64"}: "linux/arm64", {"macOS", "X64"}: "darwin/amd64", {"macOS", "ARM64"}: "darwin/arm64",
	} {
		path, log, err := install(machine[0], machine[1])
		require.NoError(t, err, log)
		program, err := os.ReadFile(filepath.Join(path, "specc-step"))
		require.NoError(t, err)
		assert.Contains(t, string(program), want+" here")
	}
	path, log, err := install("Linux", "ARM")
	assert.Error(t, err)
	assert.Empty(t, path)
	assert.Contains(t, log, "::error::specc's runner is not published for Linux-ARM, only for Linux-X64, ")
}
