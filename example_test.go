package specc_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/specc"
)

func ExampleGenerate() {
	files, diagnostics := specc.Generate(map[string][]byte{
		".github/specs/ci.yaml": []byte(`
on: [push, pull_request]
jobs:
  test:
    project: cmake
    matrix:
      sanitizer: [asan+ubsan, tsan]
`),
	})
	for _, diagnostic := range diagnostics {
		fmt.Println(diagnostic)
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if strings.HasPrefix(path, ".github/") {
			fmt.Println(path)
		}
	}
	// Output:
	// .github/workflows/ci.yaml
	// .github/workflows/specc-check.yml
}

func ExampleGenerate_errors() {
	files, diagnostics := specc.Generate(map[string][]byte{
		".github/specs/ci.yaml": []byte("on: push\njobs:\n  test:\n    project: cmake\n    matrix: {sanitizer: asna}\n"),
	})
	fmt.Println(len(files), "files")
	fmt.Println(diagnostics[0])
	// Output:
	// 0 files
	// .github/specs/ci.yaml:5:25: error: unknown sanitizer "asna"; did you mean "asan"? [unknown-sanitizer]
}
