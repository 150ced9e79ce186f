package pipeline_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/specc/internal/repo/pipeline"
)

const benchmarkSpec = `on: [push, pull_request]
jobs:
  test:
    project: {system: cmake, defines: {CMAKE_CXX_STANDARD: '${{ matrix.std }}'}}
    matrix:
      toolchain: [gcc-13, gcc-14, clang-17, clang-18]
      sanitizer: [none, asan+ubsan, tsan, msan]
      target: [ubuntu-24.04, ubuntu-24.04-arm, qemu-s390x]
      std: [17, 20, 23]
`

// BenchmarkRender is the compiler from text to text. The project's own CI gates on it.
func BenchmarkRender(b *testing.B) {
	for b.Loop() {
		require.Empty(b, pipeline.Render(map[string][]byte{".github/specs/ci.yaml": []byte(benchmarkSpec)}).Diagnostics)
	}
}
