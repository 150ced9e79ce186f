package coverage

import (
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/specc/runner/plan"
)

// BenchmarkAgainstGcovr reads the counters of the samples of Debian's googletest
// package with both tools in turn, and reports how many times faster specc is.
// Both get two processes, and must find as many missed lines in every file.
func BenchmarkAgainstGcovr(b *testing.B) {
	r := newRig(b, plan.Cell{Toolchain: gcc}, nil)
	require.NoError(b, os.CopyFS(r.Root, os.DirFS("/usr/src/googletest")))
	r.run(`cmake -B "$SPECC_BUILD" -G Ninja -DBUILD_GMOCK=OFF -Dgtest_build_samples=ON >/dev/null
		cmake --build "$SPECC_BUILD" --parallel ` + strconv.Itoa(r.Parallel) + ` >/dev/null
		for sample in "$SPECC_BUILD"/googletest/sample*_unittest; do "$sample" >/dev/null; done`)
	w := r.step()
	var ours, theirs time.Duration
	for b.Loop() {
		start := time.Now()
		require.NoError(b, End(b.Context(), w, ""))
		ours += time.Since(start)

		start = time.Now()
		want := gcovrLines(r)
		theirs += time.Since(start)
		got := linesByFile(r.profile("total"))
		require.Len(b, got, len(want))
		for path, lines := range got {
			require.Equal(b, want[path].Total-want[path].Covered, lines.Total-lines.Covered, path)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.Seconds()/float64(b.N), "specc-s")
	b.ReportMetric(theirs.Seconds()/float64(b.N), "gcovr-s")
	b.ReportMetric(theirs.Seconds()/ours.Seconds(), "times-faster")
}
