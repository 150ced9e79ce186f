// Package habits combines what projects do with each build system, compiler and
// sanitizer, so that every two meet. Each project must be green as it is, and red
// at the line of a planted bug. The test takes a sample, and the benchmark all:
//
//	go test ./internal/testing/habits -run '^$' -bench . -benchtime 1x -timeout 1h
package habits

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/cli"
	"example.com/specc/internal/matrix/pairwise"
	"example.com/specc/runner"
)

var (
	seed   = flag.Uint64("seed", 1, "chooses which combinations make up the pairs, and the sample")
	sample = flag.Int("sample", 6, "how many combinations the test takes")
)

// asSpecc is a first argument that makes the test binary specc itself.
const asSpecc = "specc"

func TestMain(m *testing.M) {
	runner.Intercept()
	if len(os.Args) > 1 && os.Args[1] == asSpecc {
		os.Exit(cli.Main(context.Background(), os.Args[2:], os.Stdout, os.Stderr))
	}
	os.Exit(m.Run())
}

type combination struct {
	habit               habit
	system              system
	compiler, sanitizer string
}

func (c combination) String() string {
	return strings.Join([]string{c.habit.name, c.system.name, c.compiler, c.sanitizer}, "_")
}

func shuffled[T any](random *rand.Rand, values []T) []T {
	values = slices.Clone(values)
	random.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
	return values
}

func combinations(t testing.TB) (all []combination) {
	random := rand.New(rand.NewPCG(*seed, 0))
	habits, systems := shuffled(random, habits), shuffled(random, systems)
	compilers, sanitizers := shuffled(random, []string{"gcc", "clang"}), shuffled(random, slices.Sorted(maps.Keys(bugs)))
	rows, ok := pairwise.Cover([]int{len(habits), len(systems), len(compilers), len(sanitizers)}, func(row []int) bool {
		fits := func(only string, values []string, at int) bool {
			return only == "" || at < 0 || slices.Contains(strings.Fields(only), values[at])
		}
		if row[3] >= 0 && sanitizers[row[3]] == "msan" && !fits("clang", compilers, row[2]) {
			return false
		}
		return row[0] < 0 || fits(habits[row[0]].only[0], compilers, row[2]) && fits(habits[row[0]].only[1], sanitizers, row[3])
	}, 1000)
	require.True(t, ok)
	for _, row := range rows {
		all = append(all, combination{habits[row[0]], systems[row[1]], compilers[row[2]], sanitizers[row[3]]})
	}
	return shuffled(random, all)
}

func TestASampleOfHabits(t *testing.T) {
	all := combinations(t)
	for _, c := range all[:min(*sample, len(all))] {
		t.Run(c.String(), func(t *testing.T) {
			t.Parallel()
			c.check(t)
		})
	}
}

func BenchmarkEveryPairOfHabits(b *testing.B) {
	all, held := combinations(b), 0
	for b.Loop() {
		for _, c := range all {
			if c.check(b) {
				held++
			}
		}
	}
	b.ReportMetric(float64(len(all)), "projects")
	b.ReportMetric(float64(held)/float64(b.N*len(all)), "held/all")
}

type cell struct {
	Status, Reason string
	Notes          []string
	Findings       []struct {
		File string
		Line int
	}
}

func (c combination) check(t testing.TB) bool {
	p := plainProject(c.sanitizer)
	c.habit.apply(p, c.sanitizer)
	root := t.TempDir()
	write := func(files map[string]string) {
		for name, content := range files {
			require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
			require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o755))
		}
	}
	write(p.files)
	write(c.system.write(p))
	write(map[string]string{".github/specs/ci.yaml": fmt.Sprintf(
		"on: push\njobs:\n  t:\n    project: %s\n    cache: false\n    matrix: {toolchain: %s, sanitizer: %s}\n", c.system.name, c.compiler, c.sanitizer)})
	require.NoError(t, exec.CommandContext(t.Context(), "git", "init", "-q", root).Run())
	run := func(statement string) (cell, string) {
		write(map[string]string{"lib.c": library(statement)})
		var out, log bytes.Buffer
		specc := exec.CommandContext(t.Context(), os.Args[0], asSpecc, "-C", root, "run", "-v", "--format", "json")
		specc.Stdout, specc.Stderr = &out, &log
		_ = specc.Run() // the result has the verdict
		var result struct{ Cells []cell }
		require.NoError(t, json.Unmarshal(out.Bytes(), &result), "%s", &log)
		require.Len(t, result.Cells, 1)
		return result.Cells[0], fmt.Sprintf("%s\n%s%s", c, &log, result.Cells[0].Reason+"\n"+strings.Join(result.Cells[0].Notes, "\n"))
	}
	green, log := run(p.sound)
	notes := strings.Join(green.Notes, "\n")
	if !assert.Equal(t, "passed", green.Status, log) || !assert.Contains(t, notes, "in copies of the project's own programs", log) || !assert.NotContains(t, notes, "proved", log) {
		return false
	}
	red, log := run(p.bug)
	if !assert.Equal(t, "failed", red.Status, log) || !assert.NotEmpty(t, red.Findings, log) {
		return false
	}
	// A race has two places.
	first := red.Findings[0]
	return assert.True(t, first.File == "lib.c" && (first.Line == bugLine || c.sanitizer == "tsan" && first.Line == raceLine), "at %s:%d in %s", first.File, first.Line, log)
}
