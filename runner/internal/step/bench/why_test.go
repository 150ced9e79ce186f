package bench

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/result/stats"
	"example.com/specc/runner/internal/step/experiment"
	"example.com/specc/runner/internal/step/profile"
	"example.com/specc/runner/internal/step/sweep"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

// planted reports times that follow from its work, so the verdict owes nothing to the machine.
const planted = `#include <benchmark/benchmark.h>
#include <cstdlib>
#define SPIN(n) for (long i = 0; i < n; i++) benchmark::DoNotOptimize(i)
template <class T, int N> __attribute__((noipa)) void grown(T n) { SPIN(n); }
__attribute__((noipa)) void steady(long n) { SPIN(n); }
__attribute__((noipa)) void elsewhere(long n) { SPIN(n); }
static void Work(benchmark::State &state) {
	long n = atol(getenv("ROUNDS"));
	for (auto _ : state) { grown<long, 2>(n); steady(30000); state.SetIterationTime((n + 30000) * 1e-9); }
}
static void Other(benchmark::State &state) { for (auto _ : state) { elsewhere(30000); state.SetIterationTime(3e-5); } }
BENCHMARK(Other)->UseManualTime();
BENCHMARK(Work)->UseManualTime();
BENCHMARK_MAIN();`

// explained returns two sides of which the head has nine times the rounds. The named programs are there, and refuse to work.
func explained(t *testing.T, script string, refusing ...string) (head, base sweep.Side) {
	head, base = newSide(t, script, nil), newSide(t, script, nil)
	for side, rounds := range map[*sweep.Side]string{&head: "90000", &base: "10000"} {
		w := &side.Workspace
		for _, program := range refusing {
			worktest.Write(t, w.Keep.Path(), files{program: "#!/bin/sh\ntest $1 = --version || { echo refused; exit 1; }"})
		}
		worktest.Setenv(w, explainSwitch, "", "ROUNDS", rounds, "PATH", w.Keep.Path()+":"+w.Env.Get("PATH"))
	}
	return head, base
}

func TestFailedGateNamesWhatGrewInAHarness(t *testing.T) {
	t.Parallel()
	builder := newSide(t, "", files{"speed.cc": planted})
	build(t, builder, "g++", "-O1", "speed.cc", "-lbenchmark", "-o", "speed")
	for method, refusing := range map[string][]string{"by perf": nil, "simulated by callgrind": {"perf"}} {
		seconds := "0.02"
		if refusing != nil {
			seconds = "0.005" // counts need less work than samples do
		}
		head, base := explained(t, builder.Workspace.Abs("speed")+" --benchmark_filter=. --benchmark_min_time="+seconds, refusing...)
		w := head.Workspace
		err := Run(t.Context(), plan.Bench{Format: "google", GateEach: "10%"}, "", head, &base)
		require.ErrorContains(t, err, "Work/manual_time is slower than the baseline by +200.0%")

		require.Len(t, w.Result.Profiles, 1, w.Result.Notes)
		why := w.Result.Profiles[0]
		assert.Equal(t, "void grown<long, 2>(long)", why.Grown[0].Function)
		assert.Contains(t, why.Summary, method+", scaled to the measured change")
		graph := read(t, w.Out.Path(why.Files[0]))
		assert.Contains(t, graph, "steady(long)")
		assert.NotContains(t, graph, "elsewhere")
		assert.Contains(t, read(t, w.Out.Path(pageFile)), `href="./`+why.Files[0])
		assert.Contains(t, profile.Kind{}.Terminal(w.Result, "out"), "flame graph of the difference: out/"+why.Files[0])
		if refusing != nil {
			assert.InDelta(t, 2, why.Grown[0].Change, 0.2)
		}

		assert.NotContains(t, fmt.Sprint(w.Result.Withheld(func(string) bool { return true })), "grown<")
		quoting, _ := profile.Kind{}.Quoting(w)
		require.NoError(t, w.Out.RemoveAll(quoting[0]))
		assert.NoFileExists(t, w.Out.Path(why.Files[0]))
	}
}

func TestExplanationThatFailsIsOnlyANote(t *testing.T) {
	t.Parallel()
	const script = `echo '{"name": "sum", "unit": "ns", "value": '$ROUNDS'}'`
	step := plan.Bench{Format: "json", GateEach: "10%"}
	head, base := explained(t, script, "perf", "valgrind")
	assert.Regexp(t, `^sum is slower than the baseline by [^\n]*10%$`, Run(t.Context(), step, "", head, &base))
	assert.Regexp(t, `no flame graph of sum: .*refused`, head.Workspace.Result.Notes)

	head, base = explained(t, script)
	head.Script.Shell, base.Script.Shell = "/bin/sh {0}", "/bin/sh {0}"
	worktest.Setenv(&head.Workspace, "PATH", os.DevNull)
	assert.ErrorContains(t, Run(t.Context(), step, "", head, &base), "sum is slower")
	assert.Regexp(t, `no flame graph of sum: perf .*; valgrind `, head.Workspace.Result.Notes)
	assert.Empty(t, head.Workspace.Result.Profiles)
}

func TestExplanationLeavesTheStepTimeToEnd(t *testing.T) {
	step, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for parent, planned := range map[context.Context]time.Time{step: {}, context.Background(): time.Now().Add(time.Minute)} {
		ctx, cancel := within(parent, planned, explainTime)
		deadline, _ := ctx.Deadline()
		assert.LessOrEqual(t, time.Until(deadline), 30*time.Second)
		cancel()
	}
}

func TestWorstBenchmark(t *testing.T) {
	of := func(name, unit, verdict string, change float64) row {
		return row{Bench: result.Bench{Name: name, Unit: unit, Verdict: verdict, Gate: new(0.1)}, comparison: experiment.Comparison{Estimate: stats.Estimate{Median: change}}}
	}
	for want, rows := range map[string][]row{
		"":            {of("a", "ns", result.Inconclusive, 3)},
		"a time":      {of("bytes", "B/op", result.Slower, 9), of("less", "ns", result.Slower, 1), of("a time", "ns", result.Slower, 2)},
		"in the mean": {of("less", "ns", result.Same, 0.01), of("in the mean", "ns", result.Same, 0.05), of("geomean", "", result.Slower, 0.03)},
	} {
		worst, _ := worstOf(rows)
		assert.Equal(t, want, worst.Name)
	}
}

func TestFilterReachesOnlyAHarness(t *testing.T) {
	for script, want := range map[string]bool{
		"go test -run '^$' -bench 'A|B' ./...\n": true, "cd sub && cargo bench": true, "\"$SPECC_BUILD/a b\" \\\n  --fast": true,
		"./speed | tee log": false, "./speed\nrm log": false, "./speed; rm log": false, "./speed # fast": false, "./speed > log": false,
	} {
		assert.Equal(t, want, takesWords(sweep.Side{Script: proc.Script{Text: script}}), script)
	}
	words, _ := filter("go", experiment.Series{Name: "BenchmarkA/n=1.5"}, "go test")
	assert.Equal(t, []string{"-test.run=^$", `-test.bench=^BenchmarkA$/^n=1\.5$`}, words)
	words, _ = filter("criterion", experiment.Series{Name: "fib/20"}, "cargo bench")
	assert.Equal(t, []string{"--", "^fib/20$"}, words)
}
