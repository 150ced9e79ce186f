package main

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/runner/stamp"
)

// A matrixShape writes a matrix whose text grows in step with n.
type matrixShape struct {
	name string
	n    int
	// job is the keys of a managed job beside its matrix. The shape is also tried in a plain job when it is empty.
	job   string
	write func(n int) string
	// code is that of the managed job's first diagnostic, if it has one.
	code string
}

const pairwise = "combine: pairwise"

var (
	square = axis("a", 16, "v#") + axis("b", 16, "v#")
	twelve = each(0, 12, "a#: [v0, v1, v2, v3]\n")
)

var growingMatrices = []matrixShape{
	{"long-axis", 1500, "", func(n int) string { return axis("a", n, "v#") + "exclude:\n" + each(4, n, "- {a: v#}\n") }, ""},
	{"excludes", 1500, "", func(n int) string {
		side := int(math.Sqrt(float64(n)))
		return axis("a", side, "v#") + axis("b", side, "v#") + "exclude:\n" + each(1, side, strings.ReplaceAll(each(0, side, "- {a: @, b: v#}\n"), "@", "v#"))
	}, ""},
	{"many-axes", 500, "", func(n int) string {
		return each(0, n, "a#: [x]\n") + "z: [x, y]\nexclude:\n" + each(0, n, "- {a#: x, z: y}\n")
	}, ""},
	{"mappings", 500, "", func(n int) string {
		return axis("a", n, "{os: x, n: v#, k#: x}") + "exclude:\n" + each(4, n, "- {a: {os: x, n: v#}}\n")
	}, ""},
	{"extending", 1400, "", func(n int) string { return square + "include:\n" + each(0, n, "- {a: v1, extra: v#}\n") }, ""},
	{"distinct-keys", 1200, "", func(n int) string { return "a: [x, y]\ninclude:\n" + each(0, n, "- {k#: x}\n") }, ""},
	{"warnings", 1500, "", func(n int) string { return axis("a", 200, "value#") + "exclude:\n" + each(0, n, "- {a: walue#}\n") }, "unused-exclude"},
	{"errors", 600, "", func(n int) string { return each(0, n, "a#: [x]\n") + "exclude:\n" + each(0, n, "- {b#: x}\n") }, "unknown-axis"},
	{"one-line", 1000, "", func(n int) string {
		return "a: [x]\nexclude: [" + each(0, n, "{a: 'v# ${{ foo }} ${{ bar }}'}, ") + "]\n"
	}, "expression-not-allowed"},
	{"ids", 1500, "shards: 1", func(n int) string { return square + "include:\n" + each(0, n, "- {id: v#}\n") }, "conflicting-ids"},
	{"pairwise-long-axis", 1000, pairwise, func(n int) string {
		return axis("a", n, "v#") + axis("b", 10, "v#") + "exclude:\n" + each(4, n, "- {a: v#}\n")
	}, ""},
	{"pairwise-extending", 1000, pairwise, func(n int) string {
		return twelve + "include:\n" + each(0, n, "- {a9: v1, a10: v2, a11: v3, extra: v#}\n")
	}, ""},
}

var refusedMatrices = []matrixShape{
	{"rows", 30_000, "shards: 1", func(n int) string { return "include:\n" + each(0, n, "- {a: v#}\n") }, "too-many-cells"},
	{"axes", 20_000, "shards: 1", func(n int) string { return each(0, n, "a#: [x, y]\n") }, "too-many-cells"},
	{"conflicts", 450, "runs-on: ${{ matrix.os }}", func(n int) string {
		return axis("toolchain", n, "gcc-1#") + "sanitizer: msan\n" + axis("os", n, "linux-#")
	}, "too-many-cells"},
	{"keys", 3900, "shards: 1", func(n int) string { return square + "include:\n" + each(0, n, "- {k#: x}\n") }, "limit"},
	{"wide-rows", 20_000, "shards: 1", func(n int) string { return each(0, n, "k#: [x]\n") + square }, "limit"},
	{"pairwise-rows", 1000, pairwise, func(n int) string { return twelve + "include:\n" + each(0, n, "- {a11: w#}\n") }, "too-many-cells"},
	{"pairwise-hidden-rows", 1000, pairwise, func(n int) string {
		return twelve + axis("z", n, "v#") + "exclude:\n" + each(0, 4, "- {a10: v1, a11: v#}\n") + "include:\n" + each(0, n, "- {a10: v1, z: v#}\n")
	}, "too-many-cells"},
	{"pairwise-long-axes", 440, pairwise, func(n int) string { return axis("a", n, "v#") + axis("b", n, "v#") }, "too-many-cells"},
	{"pairwise-many-axes", 39, pairwise, func(n int) string { return each(0, n, axis("a#", 16, "v#")) }, "too-many-cells"},
}

// each repeats a text, with the number in the place of #.
func each(from, to int, text string) string {
	var all strings.Builder
	for i := from; i < to; i++ {
		all.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return all.String()
}

func axis(key string, n int, value string) string {
	return key + ": [" + strings.TrimSuffix(each(0, n, value+", "), ", ") + "]\n"
}

func (s matrixShape) spec(n int, plain bool) stamp.Files {
	job := "  project: make\n  " + s.job + "\n  matrix:"
	if plain {
		job = "  runs-on: ubuntu-24.04\n  strategy:\n   matrix:"
	}
	text := "on: push\njobs:\n test:\n  steps: [{run: check, env: {ROW: '${{ toJSON(matrix) }}'}}]\n" + job + strings.ReplaceAll("\n"+s.write(n), "\n", "\n    ")
	return stamp.Files{stamp.SpecDir + "/ci.yaml": []byte(text)}
}

// cost does all that `lint` does and prints, which includes the work of `plan` and `generate`.
func (s matrixShape) cost(b *testing.B, n int, plain bool) (seconds, allocated float64) {
	files := s.spec(n, plain)
	var before, after runtime.MemStats
	var printed strings.Builder
	runtime.GC()
	runtime.ReadMemStats(&before)
	start := time.Now()
	faults := pipeline.Render(files).Diagnostics
	require.NoError(b, diag.Write(&printed, "text", faults, files, false))
	seconds = time.Since(start).Seconds()
	runtime.ReadMemStats(&after)
	switch {
	case plain:
		require.NotContains(b, printed.String(), "500 KB", "the matrix was not read")
	case s.code == "":
		require.Empty(b, printed.String())
	default:
		require.NotEmpty(b, faults)
		require.Equal(b, s.code, faults[0].Code, faults[0].Message)
	}
	return seconds, float64(after.TotalAlloc - before.TotalAlloc)
}

func BenchmarkTenTimesTheMatrix(b *testing.B) {
	for _, shape := range growingMatrices {
		for _, kind := range []string{"managed", "plain"} {
			if kind == "plain" && shape.job != "" {
				continue
			}
			b.Run(kind+"/"+shape.name, func(b *testing.B) {
				var times, bytes []float64
				// Numbers get longer, so the text grows by a little more than ten times.
				size := func(n int) float64 { return float64(len(shape.write(n))) }
				toTen := 10 * size(shape.n) / size(10*shape.n)
				for b.Loop() {
					smallTime, smallBytes := shape.cost(b, shape.n, kind == "plain")
					largeTime, largeBytes := shape.cost(b, 10*shape.n, kind == "plain")
					times, bytes = append(times, largeTime/smallTime), append(bytes, largeBytes/smallBytes)
				}
				b.ReportMetric(toTen*medianOf(times), "time-ratio")
				b.ReportMetric(toTen*medianOf(bytes), "memory-ratio")
			})
		}
	}
}

func BenchmarkRefusingAMatrix(b *testing.B) {
	for _, shape := range refusedMatrices {
		b.Run(shape.name, func(b *testing.B) {
			for b.Loop() {
				shape.cost(b, shape.n, false)
			}
		})
	}
}
