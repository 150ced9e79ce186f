package coverage

import (
	"maps"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/specc/runner/plan"
)

// BenchmarkAgainstGcovr reads the counters of the samples of Debian's googletest
// package with both tools in turn, and reports how many times faster specc is.
// Both get two processes. specc must find gcovr's missed lines, and adds those of
// the functions that nothing calls, which it looks for in its first reading.
func BenchmarkAgainstGcovr(b *testing.B) {
	r := newRig(b, plan.Cell{Toolchain: gcc}, nil)
	require.NoError(b, os.CopyFS(r.Root, os.DirFS("/usr/src/googletest")))
	start := time.Now()
	r.run(`cmake -B "$SPECC_BUILD" -G Ninja -DBUILD_GMOCK=OFF -Dgtest_build_samples=ON >/dev/null
		cmake --build "$SPECC_BUILD" --parallel ` + strconv.Itoa(r.Parallel) + ` >/dev/null
		for sample in "$SPECC_BUILD"/googletest/sample*_unittest; do "$sample" >/dev/null; done`)
	build, w := time.Since(start), r.step()
	require.NoError(b, End(b.Context(), w, ""))
	first, added := time.Since(start)-build, 0
	var ours, theirs time.Duration
	for b.Loop() {
		start := time.Now()
		require.NoError(b, End(b.Context(), w, ""))
		ours += time.Since(start)

		start = time.Now()
		want := gcovrLines(r)
		theirs += time.Since(start)
		got := linesByFile(r.profile("total"))
		require.Subset(b, slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want)))
		added = 0
		for path, lines := range got {
			more := lines.Total - lines.Covered - (want[path].Total - want[path].Covered)
			require.GreaterOrEqual(b, more, 0, path)
			added += more
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(first.Seconds(), "first-s")
	b.ReportMetric(100*first.Seconds()/build.Seconds(), "first-%-of-build")
	b.ReportMetric(float64(len(filesIn(r.Keep.Path("surveys"), withExtension(secondCompile)))), "second-compiles")
	b.ReportMetric(float64(added), "lines-added")
	b.ReportMetric(ours.Seconds()/float64(b.N), "specc-s")
	b.ReportMetric(theirs.Seconds()/float64(b.N), "gcovr-s")
	b.ReportMetric(theirs.Seconds()/ours.Seconds(), "times-faster")
}
