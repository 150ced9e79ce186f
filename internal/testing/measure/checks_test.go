package measure

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkChecks times a cold cell of one file, and the same commands typed
// by hand, in turns. added-s is all that specc adds. Of that, the proof on
// copies of the programs may take 1 s.
func BenchmarkChecks(b *testing.B) {
	const rounds = 5
	specc := buildSpecc(b)
	for _, compiler := range []string{"gcc", "clang"} {
		for _, sanitizer := range []string{"address,undefined", "thread"} {
			b.Run(compiler+"/"+sanitizer, func(b *testing.B) {
				root := repository(b, map[string]string{
					".github/specs/ci.yaml": fmt.Sprintf("on: push\njobs:\n  test:\n    project: make\n    matrix: {toolchain: %s, sanitizer: %q}\n", compiler, sanitizer),
					"Makefile":              "t: t.o\ntest: t\n\t./t\n",
					"t.c":                   "int main(void) { return 0; }\n",
				})
				var typed, checked time.Duration
				runs := 0
				for b.Loop() {
					for range rounds {
						typed += timed(b, root, "make", "-B", "test", "CC="+compiler+" -g -fsanitize="+sanitizer)
						for _, product := range []string{"t", "t.o", ".specc"} {
							require.NoError(b, os.RemoveAll(filepath.Join(root, product)))
						}
						checked += timed(b, root, specc, "run")
						runs++
					}
				}
				b.ReportMetric((checked-typed).Seconds()/float64(runs), "added-s")
				b.ReportMetric(checked.Seconds()/typed.Seconds(), "ratio")
			})
		}
	}
}
