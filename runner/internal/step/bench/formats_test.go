package bench

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/plan"
)

func names(rows []result.Bench) (found []string) {
	for _, row := range rows {
		found = append(found, row.Name)
	}
	return found
}

func TestGoogleBenchmark(t *testing.T) {
	t.Parallel()
	head := newSide(t, "", files{"b.cc": `#include <benchmark/benchmark.h>
		#include <cmath>
		#include <cstdio>
		void Fixed(benchmark::State &state) {
			for (auto _ : state) state.SetIterationTime(0.002 * state.range(0));
			state.SetBytesProcessed(state.iterations() * 1000);
			state.SetComplexityN(state.range(0));
			state.counters["odd"] = NAN;
			puts("noise { from the benchmark");
		}
		BENCHMARK(Fixed)->Arg(1)->Arg(2)->UseManualTime()->Unit(benchmark::kMillisecond)->Complexity();
		void Broken(benchmark::State &state) { state.SkipWithError("no device"); }
		BENCHMARK(Broken);
		BENCHMARK_MAIN();`})
	build(t, head, "c++", "b.cc", "-lbenchmark", "-o", "b")
	step := plan.Bench{Format: "google", Samples: "2"}
	for _, flags := range []string{
		"", "--benchmark_format=console", "--benchmark_out=own.json",
		"--benchmark_repetitions=3", "--benchmark_repetitions=3 --benchmark_report_aggregates_only",
	} {
		head.Script.Text, head.Workspace.Result.Bench = "./b --benchmark_filter=Fixed "+flags, nil
		rows := succeed(t, step, head, nil)
		require.Equal(t, []string{"Fixed/1/manual_time", "Fixed/2/manual_time"}, names(rows), flags)
		assert.InEpsilon(t, 4e6, rows[1].Median, 1e-6, flags)
		assert.Equal(t, 2, rows[1].Samples)
	}

	step.Metric = "bytes_per_second"
	throughput := succeed(t, step, head, nil)[2]
	assert.Equal(t, "500 kB/s", result.Amount(throughput.Median, throughput.Unit))

	head.Script.Text = "./b"
	assert.ErrorContains(t, Run(t.Context(), step, "", head, nil), "Broken reported an error: no device")
	head.Script.Text = "./b --benchmark_filter=none"
	assert.ErrorContains(t, Run(t.Context(), step, "", head, nil), "reported no result")
}

func TestGoBenchmarks(t *testing.T) {
	t.Parallel()
	const source = `package p
		import ("fmt"; "testing")
		var sink []byte
		func BenchmarkMake(b *testing.B) {
			for b.Loop() { sink = make([]byte, 4096) }
		}
		func BenchmarkTalk(b *testing.B) {
			b.Run("n=2", func(b *testing.B) { fmt.Println("3 little pigs"); b.ReportMetric(250, "ns/op") })
		}`
	head := newSide(t, "go test -vet=off -run '^$' -bench . -benchtime 50x -benchmem -count 2 -cpu 2 ./...",
		files{"go.mod": "module m\ngo 1.24\n", "a/a_test.go": source, "b/b_test.go": source})
	rows := succeed(t, plan.Bench{Format: "go", Samples: "1"}, head, nil)
	require.Equal(t, []string{"m/a.BenchmarkMake", "m/a.BenchmarkTalk/n=2", "m/b.BenchmarkMake", "m/b.BenchmarkTalk/n=2"}, names(rows))
	assert.Equal(t, 250.0, rows[1].Median)
	assert.Regexp(t, `pkg: m/b\nBenchmarkMake 1 [\d.]+ ns/op [\d.]+ B/op 1 allocs/op\n`, read(t, head.Workspace.Out.Path(), "bench.txt"))
}
