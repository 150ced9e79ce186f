package verdict

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/specc/schemas"
)

const managedJob = "on: push\njobs:\n a:\n  project: cmake\n"

// BenchmarkFirstVerdict is what CUE adds to one run of specc on a small spec.
func BenchmarkFirstVerdict(b *testing.B) {
	set := load(b, managedJob+"  matrix: {toolchain: [gcc, clang], sanitizer: [asan+ubsan, tsan]}\n  steps: [build, {test: {filter: a}}]")
	b.ReportAllocs()
	for b.Loop() {
		require.Empty(b, New(schemas.CUE).Check(set))
	}
}

// BenchmarkLargeInputs judges each kind of input at two sizes, of which one is ten times the other.
func BenchmarkLargeInputs(b *testing.B) {
	for _, c := range []struct {
		name  string
		size  int
		specs func(size int) []string
	}{
		{"steps", 2000, func(size int) []string {
			return []string{managedJob + "  steps:\n" + repeat(size, "  - {test: {filter: t%[1]d}, retry: 2}")}
		}},
		{"exclude", 30_000, func(size int) []string {
			return []string{managedJob + "  matrix:\n   exclude:\n" + repeat(size, "   - {a: %[2]d, b: %[3]d}")}
		}},
		{"include", 1000, func(size int) []string {
			return []string{managedJob + "  matrix:\n   include:\n" + repeat(size, "   - {id: r%[1]d, a: %[1]d}")}
		}},
		{"depth", 40, func(size int) []string {
			return []string{managedJob + "  matrix:\n   a:\n" + repeat(100, "   - "+strings.Repeat("{k%[1]d: ", size)+"1"+strings.Repeat("}", size))}
		}},
		{"specs", 50, func(size int) (specs []string) {
			for i := range size {
				specs = append(specs, fmt.Sprintf("%s  matrix: {toolchain: [gcc, clang], n: [%d]}\n  logs: l%[2]d", managedJob, i))
			}
			return specs
		}},
	} {
		for _, size := range []int{c.size / 10, c.size} {
			b.Run(fmt.Sprint(c.name, "=", size), func(b *testing.B) {
				set := load(b, c.specs(size)...)
				require.Empty(b, builtIn.Check(set)) // it compiles the schema
				b.ReportAllocs()
				for b.Loop() {
					require.Empty(b, builtIn.Check(set))
				}
			})
		}
	}
}
