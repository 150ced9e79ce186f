package lint_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/check/lint"
	"example.com/specc/internal/testing/foldertest"
	"example.com/specc/spec"
)

func TestCandidatesComeInTheOrderOfTheirGain(t *testing.T) {
	set, faults := spec.Load(map[string][]byte{specPath: []byte(`on: push
jobs:
  crate: {runs-on: x, steps: [run: sudo apt-get install valgrind, run: cargo test]}
  windows: {runs-on: windows-2025, steps: [run: cmake -B b -DSANITIZE=ON && ctest --no-tests=error]}
  asan: {runs-on: x, steps: [run: sudo rm -rf /usr/lib/android, run: make asan-test]}
  scripted: {runs-on: x, steps: [{run: ./ci/check.sh, env: {WRAP: valgrind -q}}]}
  docs: {runs-on: x, steps: [run: make html latest check-format]}
  old: {runs-on: x, container: 'centos:7', steps: [run: make check CFLAGS=-fsanitize=address]}
  bsd: {runs-on: x, steps: [{uses: vmactions/freebsd-vm@v1, with: {run: make check}}]}
  done: {project: cmake}
`)})
	require.Empty(t, faults)
	root := foldertest.Of(t, map[string][]byte{"ci/check.sh": []byte("#!/bin/sh\nHERE=`pwd`\n$SCAN meson setup b\n$WRAP b/unit\n")})
	var got []string
	for _, c := range lint.Candidates(set.Specs, lint.NewRepository(root, ".")) {
		got = append(got, fmt.Sprint(c.Job, " ", c.System, " ", c.Gains[1:]))
	}
	assert.Equal(t, []string{
		"scripted meson [sanitizers (matrix.sanitizer) a check that can fail]",
		"asan make [sanitizers (matrix.sanitizer)]",
		"windows cmake [sanitizers (matrix.sanitizer)]",
		"crate cargo []",
	}, got)
}
