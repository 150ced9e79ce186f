package generate

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/stamp"
)

const (
	specPath     = ".github/specs/ci.yaml"
	workflowPath = ".github/workflows/ci.yaml"
	ciSpec       = "on: push\njobs:\n  test:\n    project: cmake\n"
)

var textOnly = Options{NoBuild: true}

type repo struct {
	*testing.T
	root string
}

func newRepo(t *testing.T) repo {
	t.Parallel()
	r := repo{t, t.TempDir()}
	r.write(specPath, ciSpec)
	return r
}

func (r repo) path(file string) string { return filepath.Join(r.root, file) }

func (r repo) write(file, text string) {
	require.NoError(r, os.MkdirAll(filepath.Dir(r.path(file)), 0o777))
	require.NoError(r, os.WriteFile(r.path(file), []byte(text), 0o666))
}

func (r repo) run(options Options) *Result {
	result, err := Run(r.Context(), r.root, options, io.Discard)
	require.NoError(r, err)
	return result
}

func (r repo) contents() map[string]string {
	files := map[string]string{}
	require.NoError(r, fs.WalkDir(os.DirFS(r.root), ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var content []byte
			content, err = os.ReadFile(r.path(file))
			files[file] = string(content)
		}
		return err
	}))
	return files
}

// requireSame names the files that differ, which are too large to show.
func (r repo) requireSame(want map[string]string) {
	have := r.contents()
	for file := range want {
		require.True(r, want[file] == have[file], "%s differs", file)
	}
	require.Equal(r, len(want), len(have))
}

func TestTwoFoldersGiveTheSameBytesAndASecondRunDoesNothing(t *testing.T) {
	r, other := newRepo(t), repo{t, t.TempDir()}
	other.write(specPath, ciSpec)
	built := r.run(Options{}).Built
	require.Len(t, built, 1)
	other.run(Options{})
	other.requireSame(r.contents())

	cells, err := exec.Command(r.path(built[0]), "plan").CombinedOutput()
	require.NoError(t, err, "%s", cells)
	assert.Contains(t, string(cells), "ci/test")

	past := time.Now().Add(-time.Hour).Truncate(time.Second)
	for file := range r.contents() {
		require.NoError(t, os.Chtimes(r.path(file), past, past))
	}
	assert.Empty(t, r.run(Options{}).Built)
	for file := range r.contents() {
		info, err := os.Stat(r.path(file))
		require.NoError(t, err)
		assert.Equal(t, past, info.ModTime(), file)
	}

	r.write(built[0], "damaged")
	assert.Equal(t, built, r.run(Options{}).Built)

	r.write(".specc/bin/mine", "kept")
	require.NoError(t, os.Remove(r.path(specPath)))
	r.run(textOnly)
	assert.NoFileExists(t, r.path(built[0]))
	assert.NoFileExists(t, r.path(".specc/ci.plan.json"))
	assert.FileExists(t, r.path(".specc/bin/mine"))
}

func specsFor(count int) stamp.Files {
	specs := stamp.Files{}
	for i := range count {
		specs[fmt.Sprintf("%s/spec%d.yaml", stamp.SpecDir, i)] = []byte(ciSpec)
	}
	return specs
}

func TestManySpecsCostOneBuildAndEachBinaryStandsAlone(t *testing.T) {
	r := newRepo(t)
	var progress strings.Builder
	result, err := Run(t.Context(), r.root, Options{Edits: specsFor(2)}, &progress)
	require.NoError(t, err)
	assert.Equal(t, "building the runner\n", progress.String())
	require.Len(t, result.Built, 3)
	for _, built := range result.Built {
		moved := filepath.Join(t.TempDir(), "moved")
		require.NoError(t, os.Rename(r.path(built), moved))
		cells, err := exec.Command(moved, "plan", "-C", t.TempDir()).CombinedOutput()
		require.NoError(t, err, "%s", cells)
		assert.Contains(t, string(cells), filepath.Base(built)+"/test")
	}
}

// BenchmarkFiftySpecs compares generating and building for 50 specs with the same for one. Go's cache is warm.
func BenchmarkFiftySpecs(b *testing.B) {
	timed := func(count int) float64 {
		began := time.Now()
		result, err := Run(b.Context(), b.TempDir(), Options{Edits: specsFor(count)}, io.Discard)
		require.NoError(b, err)
		require.Len(b, result.Built, count)
		return time.Since(began).Seconds()
	}
	timed(1)
	var one, fifty float64
	for b.Loop() {
		one, fifty = one+timed(1), fifty+timed(50)
	}
	b.ReportMetric(fifty/one, "x-one")
	b.ReportMetric(one/float64(b.N), "s/one")
}

func TestARefusalTouchesNothing(t *testing.T) {
	r := newRepo(t)
	r.write(workflowPath, "on: push")
	before := r.contents()
	assert.Len(t, r.run(textOnly).Blocked, 1)
	r.requireSame(before)

	edits := stamp.Files{".github/specs/wrong.yaml": []byte("jobs: 1")}
	assert.True(t, r.run(Options{Force: true, Edits: edits}).Rendering.Diagnostics.HasErrors())
	r.requireSame(before)

	assert.Empty(t, r.run(Options{NoBuild: true, Replace: []string{workflowPath}}).Blocked)
}

func TestAFileThatCannotBeWrittenStopsAll(t *testing.T) {
	r := newRepo(t)
	r.write(stamp.CheckWorkflow+"/inner", "")
	_, err := Run(t.Context(), r.root, textOnly, io.Discard)
	require.ErrorContains(t, err, "a folder is in its place")
	assert.NoFileExists(t, r.path(workflowPath))
}

func TestNoLinkLeadsOutOfTheRepository(t *testing.T) {
	t.Parallel()
	for _, link := range []string{".specc", ".specc/tmp", ".specc/runner", ".specc/runner/cmd", ".github/workflows", workflowPath, lockFile, stamp.LockPath} {
		r, outside := repo{t, t.TempDir()}, repo{t, t.TempDir()}
		r.write(specPath, ciSpec)
		r.write(stamp.ConfigPath, "runner: source")
		outside.write("file", "mine")
		target := outside.root
		if link == lockFile || strings.HasSuffix(link, ".yaml") {
			target = outside.path("file")
		}
		require.NoError(t, os.MkdirAll(filepath.Dir(r.path(link)), 0o777))
		require.NoError(t, os.Symlink(target, r.path(link)))
		_, err := Run(t.Context(), r.root, Options{NoBuild: true, Force: true}, io.Discard)
		assert.Equal(t, link == workflowPath, err == nil, "%s: %v", link, err)
		outside.requireSame(map[string]string{"file": "mine"})
	}
}

func TestRunsAtOnceLeaveTheFilesOfTheLastSpec(t *testing.T) {
	r := newRepo(t)
	var runs sync.WaitGroup
	for i := range 8 {
		runs.Go(func() {
			edits := stamp.Files{specPath: fmt.Appendf(nil, "%s    timeout-minutes: %d\n", ciSpec, i+1)}
			result, err := Run(t.Context(), r.root, Options{NoBuild: true, Edits: edits}, io.Discard)
			if assert.NoError(t, err) {
				assert.Empty(t, result.Blocked)
			}
		})
	}
	runs.Wait()
	assert.True(t, r.run(textOnly).idle())
}

// A killed run has renamed some of its files, in order, and left the others staged.
func TestAKilledRunIsFinishedByTheNext(t *testing.T) {
	r := newRepo(t)
	r.run(textOnly)
	finished := r.contents()
	for _, renamed := range []int{0, 1, 5, len(finished) / 2} {
		killed := repo{t, t.TempDir()}
		killed.write(specPath, "on: push\njobs: {test: {runs-on: ubuntu-24.04, steps: [run: make]}}\n")
		killed.run(textOnly)
		killed.write(specPath, ciSpec)
		killed.write(staged(0), "half a fi")
		for _, change := range r.run(textOnly).files.Paths()[:renamed] {
			if change != stamp.ManifestPath {
				killed.write(change, finished[change])
			}
		}
		assert.Empty(t, killed.run(textOnly).Blocked)
		killed.requireSame(finished)
	}
}

func BenchmarkNothingToDo(b *testing.B) {
	root, options := b.TempDir(), Options{NoBuild: true, Edits: stamp.Files{specPath: []byte(ciSpec)}}
	for b.Loop() {
		_, err := Run(b.Context(), root, options, io.Discard)
		require.NoError(b, err)
		options.Edits = nil
	}
}
