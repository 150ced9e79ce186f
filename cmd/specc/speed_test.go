package main

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/internal/testing/foldertest"
	"example.com/specc/runner/stamp"
)

var checkouts = flag.String("checkouts", "", "a `folder` of repositories with workflows, for BenchmarkLintAgainstActionlint")

// BenchmarkLintAgainstActionlint gives both programs the same workflows.
func BenchmarkLintAgainstActionlint(b *testing.B) {
	folder := *checkouts
	if folder == "" {
		files := map[string][]byte{}
		for i := range 100 {
			files[fmt.Sprintf("%d/%s/%d.yml", i/10, stamp.WorkflowDir, i)] = syntheticSpec(3, plainJob)
		}
		folder = foldertest.Of(b, files)
	}
	files, err := fs.Glob(os.DirFS(folder), "*/"+stamp.WorkflowDir+"/*.y*ml")
	require.NoError(b, err)
	require.NotEmpty(b, files)
	specc, actionlint := buildProgram(b, "."), buildProgram(b, "github.com/rhysd/actionlint/cmd/actionlint")
	compare := func(b *testing.B, folder string, groups ...[]string) {
		var ours, theirs [][]string
		for _, files := range groups {
			ours, theirs = append(ours, append([]string{specc, "lint"}, files...)), append(theirs, append([]string{actionlint, "-shellcheck=", "-pyflakes="}, files...))
		}
		compareCommands(b, folder, ours, theirs)
	}
	alone, byRepository := map[string][]byte{}, map[string][]string{}
	for i, file := range files {
		alone[fmt.Sprint(i, ".yml")], err = os.ReadFile(filepath.Join(folder, file))
		require.NoError(b, err)
		repository, _, _ := strings.Cut(file, "/")
		byRepository[repository] = append(byRepository[repository], file)
	}
	b.Run("without-projects", func(b *testing.B) { compare(b, foldertest.Of(b, alone), slices.Sorted(maps.Keys(alone))) })
	b.Run("with-projects", func(b *testing.B) { compare(b, folder, files) })
	b.Run("each-repository", func(b *testing.B) { compare(b, folder, slices.Collect(maps.Values(byRepository))...) })
}

// BenchmarkGenerateAgainstVersion times a repository that is already up to date.
func BenchmarkGenerateAgainstVersion(b *testing.B) {
	folder, specc := b.TempDir(), buildProgram(b, ".")
	require.NoError(b, os.MkdirAll(filepath.Join(folder, stamp.SpecDir), 0o755))
	require.NoError(b, os.WriteFile(filepath.Join(folder, stamp.SpecDir, "ci.yaml"), syntheticSpec(1, managedJob), 0o644))
	require.NoError(b, exec.Command(specc, "-C", folder, "generate", "--no-build").Run())
	compareCommands(b, folder, [][]string{{specc, "generate", "--no-build"}}, [][]string{{specc, "version"}})
}

// BenchmarkTenTimesTheInput lints in this process, so that no start-up cost flatters the ratios.
func BenchmarkTenTimesTheInput(b *testing.B) {
	for name, c := range map[string]struct {
		size int
		spec func(size int) []byte
	}{
		"plain":   {50, func(jobs int) []byte { return syntheticSpec(jobs, plainJob) }},
		"managed": {8, func(jobs int) []byte { return syntheticSpec(jobs, managedJob) }},
		"steps":   {200, func(steps int) []byte { return stepsInCells(steps, "t") }},
		"varying": {20, func(steps int) []byte { return stepsInCells(steps, "${{ matrix.n }}") }},
	} {
		b.Run(name, func(b *testing.B) {
			var times, bytes []float64
			for b.Loop() {
				smallTime, smallBytes := lintCost(b, c.spec(c.size))
				largeTime, largeBytes := lintCost(b, c.spec(10*c.size))
				times, bytes = append(times, largeTime/smallTime), append(bytes, largeBytes/smallBytes)
			}
			b.ReportMetric(medianOf(times), "time-ratio")
			b.ReportMetric(medianOf(bytes), "memory-ratio")
		})
	}
}

func lintCost(b *testing.B, spec []byte) (seconds, allocated float64) {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	start := time.Now()
	require.Empty(b, pipeline.Render(stamp.Files{stamp.SpecDir + "/ci.yaml": spec}).Diagnostics)
	seconds = time.Since(start).Seconds()
	runtime.ReadMemStats(&after)
	return seconds, float64(after.TotalAlloc - before.TotalAlloc)
}

// compareCommands runs two lists of commands in turn, so that drift hits both, and reports the median ratios.
func compareCommands(b *testing.B, folder string, ours, theirs [][]string) {
	cost := func(commands [][]string) (wall, cpu float64) {
		for _, words := range commands {
			command := exec.Command(words[0], words[1:]...)
			command.Dir = folder
			start := time.Now()
			err := command.Run()
			require.Contains(b, []int{0, 1}, command.ProcessState.ExitCode(), err) // 1 is a finding
			wall, cpu = wall+time.Since(start).Seconds(), cpu+(command.ProcessState.UserTime()+command.ProcessState.SystemTime()).Seconds()
		}
		return wall, cpu
	}
	var walls, cpus []float64
	for b.Loop() {
		ourWall, ourCPU := cost(ours)
		theirWall, theirCPU := cost(theirs)
		walls, cpus = append(walls, ourWall/theirWall), append(cpus, ourCPU/theirCPU)
	}
	b.ReportMetric(medianOf(walls), "time-ratio")
	b.ReportMetric(medianOf(cpus), "cpu-ratio")
}

func medianOf(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func buildProgram(b *testing.B, pkg string) string {
	program := filepath.Join(b.TempDir(), "program.exe")
	output, err := exec.Command("go", "build", "-o", program, pkg).CombinedOutput()
	require.NoError(b, err, "%s", output)
	return program
}

const (
	plainJob = `
    runs-on: ${{ matrix.os }}
    strategy:
      matrix: {os: [ubuntu-24.04, macos-15], type: [Debug, Release]}
    steps:
      - uses: actions/checkout@v5
      - name: Build
        run: |
          cmake -B build -DCMAKE_BUILD_TYPE=${{ matrix.type }}
          cmake --build build
      - run: ctest --test-dir build --no-tests=error
`
	managedJob = `
    project: cmake
    matrix:
      toolchain: [gcc, clang]
      sanitizer: [asan+ubsan, tsan]
`
)

// stepsInCells is a job of 256 cells.
func stepsInCells(steps int, filter string) []byte {
	text := []byte("on: push\njobs:\n  test:\n    project: cmake\n    env: {N: '${{ matrix.n }}'}\n    matrix:\n      n:\n")
	for i := range 256 {
		text = fmt.Appendf(text, "        - v%d\n", i)
	}
	text = append(text, "    steps:\n"...)
	for i := range steps {
		text = fmt.Appendf(text, "      - test: {filter: '%s-%d'}\n", filter, i)
	}
	return text
}

func syntheticSpec(jobs int, job string) []byte {
	var text strings.Builder
	text.WriteString("on: [push, pull_request]\njobs:\n")
	for i := range jobs {
		fmt.Fprintf(&text, "  test-%d:%s", i, job)
	}
	return []byte(text.String())
}
