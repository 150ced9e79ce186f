package emit_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/testing/pwshtest"
)

func TestPowerShellInstallsOnlyTheRunnerThatWasBuilt(t *testing.T) {
	t.Parallel()
	script := runOf(t, emitted(t, "on: push\njobs:\n  test: {project: cmake, runs-on: windows-2025}"), "Verify and install the runner")
	sum := strings.Map(func(r rune) rune { return r - '0' + '０' }, fmt.Sprintf("%x", sha256.Sum256([]byte("built"))))
	for name, c := range map[string]struct{ content, sums, complaint string }{
		"as built": {"built", "００" + sum, ""},
		"replaced": {"other", sum, "is not the one that was built"},
		"no sums":  {"built", "", "is not the one that was built"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			temp := filepath.Join(t.TempDir(), "Jürgen's [temp]")
			require.NoError(t, os.MkdirAll(filepath.Join(temp, "specc-run-7.test"), 0o755))
			require.NoError(t, os.WriteFile(filepath.Join(temp, "specc-run-7.test", "specc-Windows-X64"), []byte(c.content), 0o644))
			output, err := pwshtest.Command(t, script,
				"RUNNER_TEMP="+temp, "RUNNER_OS=Windows", "RUNNER_ARCH=X64", "GITHUB_RUN_ID=7", "GITHUB_JOB=test", "GITHUB_PATH="+temp+"/path", "SHA256="+c.sums).CombinedOutput()
			if c.complaint != "" {
				assert.Error(t, err)
				assert.Contains(t, string(output), c.complaint)
				assert.NoFileExists(t, temp+"/path")
				return
			}
			require.NoError(t, err, "%s", output)
			folder, err := os.ReadFile(temp + "/path")
			require.NoError(t, err)
			installed, err := os.ReadFile(filepath.Join(strings.TrimSuffix(string(folder), "\n"), "specc-step.exe"))
			require.NoError(t, err)
			assert.Equal(t, "built", string(installed))
		})
	}
}
