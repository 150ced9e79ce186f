package measure

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// BenchmarkTinyFiles times a cold cell of 400 tiny files against cmake, ninja
// and ctest typed by hand, in turns. Nearly all that specc adds is the shim.
func BenchmarkTinyFiles(b *testing.B) {
	const count, rounds = 400, 3
	specc := buildSpecc(b)
	files := map[string]string{
		".github/specs/ci.yaml": "on: push\njobs:\n  test:\n    project: cmake\n    cache: false\n    matrix: {toolchain: gcc}\n",
		"main.c":                "int main(void) { return 0; }\n",
	}
	var sources []string
	for i := range count {
		sources = append(sources, fmt.Sprintf("f%d.c", i))
		files[sources[i]] = fmt.Sprintf("int f%d(int x) { return x + %d; }\n", i, i)
	}
	files["CMakeLists.txt"] = "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nenable_testing()\nadd_executable(t main.c " +
		strings.Join(sources, " ") + ")\nadd_test(NAME t COMMAND t)\n"
	root := repository(b, files)
	var typed, wrapped time.Duration
	for b.Loop() {
		for range rounds {
			build := b.TempDir()
			typed += timed(b, root, "cmake", "-GNinja", "-DCMAKE_BUILD_TYPE=Debug", "-B", build) + timed(b, build, "ninja") + timed(b, build, "ctest")
			require.NoError(b, os.RemoveAll(filepath.Join(root, ".specc")))
			wrapped += timed(b, root, specc, "run")
		}
	}
	b.ReportMetric(wrapped.Seconds()/typed.Seconds(), "specc/by-hand")
	b.ReportMetric(typed.Seconds()/float64(b.N*rounds), "s-by-hand")
	assert.LessOrEqual(b, wrapped.Seconds()/typed.Seconds(), 1.25)
}
