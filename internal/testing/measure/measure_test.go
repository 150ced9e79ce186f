// Package measure holds the benchmarks that drive the real binary. Each
// reports a ratio from one run, so that it means the same on any machine:
//
//	go test ./internal/testing/measure -run '^$' -bench . -benchtime 1x -timeout 1h
package measure

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// buildSpecc builds the binary as a release does.
func buildSpecc(b *testing.B) string {
	b.Helper()
	binary := filepath.Join(b.TempDir(), "specc")
	timed(b, ".", "go", "build", "-o", binary, "example.com/specc/cmd/specc")
	return binary
}

// repository writes files into a new folder. One that starts with #! is executable.
func repository(b *testing.B, files map[string]string) string {
	b.Helper()
	root := b.TempDir()
	for name, content := range files {
		path, mode := filepath.Join(root, name), os.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		require.NoError(b, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(b, os.WriteFile(path, []byte(content), mode))
	}
	timed(b, root, "git", "init", "-q")
	return root
}

// timed runs a command that must succeed, with no compiler cache.
func timed(b *testing.B, dir string, args ...string) time.Duration {
	b.Helper()
	wall, _ := timedWithCPU(b, dir, args...)
	return wall
}

func timedWithCPU(b *testing.B, dir string, args ...string) (wall, cpu time.Duration) {
	b.Helper()
	command := exec.CommandContext(b.Context(), args[0], args[1:]...)
	command.Dir, command.Env = dir, append(os.Environ(), "CCACHE_DISABLE=1")
	start := time.Now()
	output, err := command.CombinedOutput()
	require.NoError(b, err, "%s", output)
	return time.Since(start), command.ProcessState.UserTime() + command.ProcessState.SystemTime()
}
