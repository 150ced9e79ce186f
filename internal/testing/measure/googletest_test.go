package measure

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The samples come from Debian's googletest package, which builds them but gives them to no ctest.
// The last two fail or leak on purpose.
const googletestSamples = `cmake_minimum_required(VERSION 3.16)
project(samples C CXX)
enable_testing()
set(BUILD_GMOCK OFF CACHE BOOL "")
set(gtest_build_samples ON CACHE BOOL "")
add_subdirectory(googletest)
foreach(number RANGE 1 8)
  add_test(NAME sample${number} COMMAND sample${number}_unittest)
endforeach()
`

const googletestSpec = `on: push
jobs:
  test:
    project: cmake
    cache: false
    matrix: {toolchain: gcc, sanitizer: asan+ubsan}
`

// BenchmarkColdGoogleTestCell compares a cold cell, with all of its checks, to
// the same commands typed by hand. The two sides take turns to go first.
func BenchmarkColdGoogleTestCell(b *testing.B) {
	specc := buildSpecc(b)
	root := repository(b, map[string]string{"CMakeLists.txt": googletestSamples, ".github/specs/ci.yaml": googletestSpec})
	require.NoError(b, os.CopyFS(filepath.Join(root, "googletest"), os.DirFS("/usr/src/googletest")))

	const flags = "-fsanitize=address,undefined -fno-omit-frame-pointer"
	jobs := strconv.Itoa(runtime.NumCPU())
	var byHand, bySpecc time.Duration
	sides := [2]func(){
		func() {
			build := b.TempDir()
			byHand += timed(b, root, "cmake", "-B", build, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Debug",
				"-DCMAKE_C_COMPILER=gcc", "-DCMAKE_CXX_COMPILER=g++", "-DCMAKE_C_FLAGS="+flags, "-DCMAKE_CXX_FLAGS="+flags)
			byHand += timed(b, root, "cmake", "--build", build, "--parallel", jobs)
			byHand += timed(b, build, "ctest", "--output-on-failure")
		},
		func() {
			require.NoError(b, os.RemoveAll(filepath.Join(root, ".specc")))
			bySpecc += timed(b, root, specc, "run")
		},
	}
	for b.Loop() {
		sides[0]()
		sides[1]()
		sides[0], sides[1] = sides[1], sides[0]
	}
	b.ReportMetric(bySpecc.Seconds()/byHand.Seconds(), "specc/by-hand")
	b.ReportMetric(byHand.Seconds()/float64(b.N), "s-by-hand")
	b.ReportMetric(0, "ns/op")
}
