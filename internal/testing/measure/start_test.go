package measure

import (
	"archive/zip"
	"bufio"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	checkout = "../../.."
	// startSpec is one of release 0.1's test data. It builds with make, and reads TAP from ring_test.
	startSpec = "c-sanitizers.yaml"
)

// BenchmarkStart plays one spec with each form of the runner, and reports the time
// from the run's start to its first build step, also as a share of release 0.1's.
// A play has no queue, no machine to start and no network, so the time is specc's own.
func BenchmarkStart(b *testing.B) {
	release, err := zip.OpenReader(filepath.Join(checkout, "cmd/specc/testdata/releases/0.1.0.zip"))
	require.NoError(b, err)
	defer release.Close()
	old := startProject(b, map[string]string{})
	require.NoError(b, os.CopyFS(old, release))

	published := b.TempDir()
	timed(b, published, "git", "init", "-q", "--bare")
	forms := append([]startForm{{"0.1", old}}, currentForms(b, release, published)...)
	for _, form := range forms {
		timed(b, form.root, "git", "add", "-A")
		timed(b, form.root, "git", "-c", "user.name=b", "-c", "user.email=b@example.invalid", "-c", "commit.gpgSign=false", "commit", "-qm", "Begin")
	}

	seconds := map[string]float64{}
	for b.Loop() {
		for _, form := range forms {
			seconds[form.name] += untilBuild(b, form.root, published).Seconds()
		}
	}
	for _, form := range forms {
		b.ReportMetric(seconds[form.name]/float64(b.N), "s/"+form.name)
		if form.root != old {
			b.ReportMetric(seconds[form.name]/seconds["0.1"], form.name+"/0.1")
		}
	}
	assert.LessOrEqual(b, seconds["published"], seconds["0.1"]/10, "a published runner must take at most a tenth of 0.1's time")
}

type startForm struct{ name, root string }

func startProject(b *testing.B, files map[string]string) string {
	files["Makefile"] = "$(SPECC_BUILD)/ring_test: t.c\n\t$(CC) $< -o $@\n"
	files["t.c"] = "#include <stdio.h>\nint main(void) { return puts(\"1..1\\nok 1\") < 0; }\n"
	return repository(b, files)
}

// currentForms generates the release's spec anew for each form, and publishes to the given repository.
func currentForms(b *testing.B, release fs.FS, published string) (forms []startForm) {
	specc := buildSpecc(b)
	spec, err := fs.ReadFile(release, ".github/specs/"+startSpec)
	require.NoError(b, err)
	add := func(name, runner string, command ...string) string {
		root := startProject(b, map[string]string{".github/specs/" + startSpec: string(spec), ".github/specc.yaml": "runner: " + runner + "\n"})
		timed(b, root, append([]string{specc}, command...)...)
		forms = append(forms, startForm{name, root})
		return root
	}
	add("packed", "packed", "generate", "--no-build")
	add("source", "source", "generate", "--no-build")
	copyRunner(b, filepath.Join(add("path", "{path: specc}", "generate", "--no-build"), "specc"))
	add("published", "packed", "publish", "octo/runner", "--url", published)
	return forms
}

func copyRunner(b *testing.B, to string) {
	for _, folder := range []string{"runner", "internal/base"} {
		require.NoError(b, os.CopyFS(filepath.Join(to, folder), os.DirFS(filepath.Join(checkout, folder))))
	}
	timed(b, checkout, "cp", "go.mod", "go.sum", to)
}

// untilBuild plays a run that must pass, with Go's cache as empty as it is on GitHub.
// The time starts with the first job, since the player's own start is no part of a run.
func untilBuild(b *testing.B, root, published string) (waited time.Duration) {
	player := exec.CommandContext(b.Context(), filepath.Join(checkout, "tools/playflow/playflow"),
		"run", filepath.Join(root, ".github/workflows", startSpec), "--repo", "octo/runner="+published)
	player.Env = append(os.Environ(), "GOCACHE="+b.TempDir(), "GOPROXY=off")
	pipe, err := player.StderrPipe()
	require.NoError(b, err)
	require.NoError(b, player.Start())

	var log strings.Builder
	var start time.Time
	for lines := bufio.NewScanner(pipe); lines.Scan(); {
		switch line := lines.Text(); {
		case start.IsZero() && strings.HasPrefix(line, "== "):
			start = time.Now()
		case waited == 0 && line == "  > Build":
			waited = time.Since(start)
		}
		log.WriteString(lines.Text() + "\n")
	}
	require.NoError(b, player.Wait(), "%s", &log)
	require.Positive(b, waited, "there was no build step:\n%s", &log)
	return waited
}
