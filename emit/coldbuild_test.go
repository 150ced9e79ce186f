package emit_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/specc/internal/repo/pipeline"
)

// BenchmarkColdRunnerBuild compares the build that every workflow run starts
// with to that of a program which only imports net/http. Both start from an empty cache.
func BenchmarkColdRunnerBuild(b *testing.B) {
	files := pipeline.Render(map[string][]byte{".github/specs/ci.yaml": []byte("on: push\njobs: {test: {project: make}}\n")}).Files()
	files[".specc/runner/cmd/http/main.go"] = []byte("package main\n\nimport \"net/http\"\n\nfunc main() { _ = http.ListenAndServe }\n")
	root := b.TempDir()
	for name, content := range files {
		require.NoError(b, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		require.NoError(b, os.WriteFile(filepath.Join(root, name), content, 0o644))
	}
	build := func(command string) time.Duration {
		cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-o", os.DevNull, command)
		cmd.Dir = filepath.Join(root, ".specc", "runner")
		cmd.Env = append(os.Environ(), "GOCACHE="+b.TempDir(), "CGO_ENABLED=0", "GOFLAGS=", "GOPROXY=off", "GOWORK=off")
		began := time.Now()
		output, err := cmd.CombinedOutput()
		require.NoError(b, err, "%s", output)
		return time.Since(began)
	}
	var runner, reference time.Duration
	for b.Loop() {
		runner += build("./cmd/ci")
		reference += build("./cmd/http")
	}
	b.ReportMetric(runner.Seconds()/reference.Seconds(), "x-net/http")
	b.ReportMetric(runner.Seconds()/float64(b.N), "s/runner")
}
