package bench

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/perf/benchmath"

	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/result/stats"
	"example.com/specc/runner/internal/step/sweep"
	"example.com/specc/runner/plan"
)

// Proving that a program is unchanged takes far longer than catching a
// slowdown. Cutting that short saves time, and still covers the first pairs,
// whose wide intervals are where a false alarm beyond the gate can arise.
var (
	slowedBudget    = flag.String("slowed-budget", "", "BenchmarkGate's budget for the slower program; the step's default if empty")
	unchangedBudget = flag.String("unchanged-budget", "", "the same for the unchanged program")
	benchstatRuns   = flag.Int("benchstat-runs", quickSamples, "how many runs BenchmarkGate takes before, and after")
)

// BenchmarkGate counts how often a gate of 2% fails a 10 ms program that is
// unchanged, and one that is 5% slower. Beside it is the usual method: runs
// before, runs after, and benchstat's test. An iteration tries each once.
func BenchmarkGate(b *testing.B) {
	rounds, perRound := calibrate(b, 10*time.Millisecond)
	base, same, slow := spinnerSide(b, rounds), spinnerSide(b, rounds), spinnerSide(b, rounds+int(0.05*10e6/perRound))
	for _, condition := range []string{"idle", "bursty"} {
		b.Run(condition, func(b *testing.B) {
			if condition == "bursty" {
				startNeighbour(b)
			}
			counts := map[string]float64{}
			count := func(name string, happened bool) {
				counts[name] += map[bool]float64{true: 1}[happened]
			}
			var pairs []float64
			for b.Loop() {
				unchanged, slowed := compareOnce(b, same, base, *unchangedBudget), compareOnce(b, slow, base, *slowedBudget)
				count("false-alarms", unchanged.Verdict == result.Slower)
				count("caught", slowed.Verdict == result.Slower)
				pairs = append(pairs, float64(slowed.Samples))

				before := timeRuns(b, base, *benchstatRuns)
				count("benchstat-false-alarms", benchstatAlarm(before, timeRuns(b, same, *benchstatRuns)))
				count("benchstat-caught", benchstatAlarm(before, timeRuns(b, slow, *benchstatRuns)))
			}
			for name, times := range counts {
				b.ReportMetric(100*times/float64(b.N), name+"-%")
			}
			b.ReportMetric(stats.Median(pairs), "pairs-to-catch")
		})
	}
}

// BenchmarkAgainstHyperfine divides the step's median for a 5 ms program by
// that of `hyperfine -N`. The two take turns, so that drift hits both.
func BenchmarkAgainstHyperfine(b *testing.B) {
	rounds, _ := calibrate(b, 5*time.Millisecond)
	side := spinnerSide(b, rounds)
	for _, c := range []struct{ name, script string }{{"command", "./spin"}, {"script", ":\n./spin"}} {
		b.Run(c.name, func(b *testing.B) {
			side.Script.Text = c.script
			var ratios []float64
			for b.Loop() {
				side.Workspace.Result.Bench = nil
				ours := succeed(b, plan.Bench{Samples: "50", Warmup: "3"}, side, nil)[0].Median
				build(b, side, "hyperfine", "-N", "--runs=50", "--warmup=3", "--export-json=times.json", "./spin")
				var theirs struct{ Results []struct{ Median float64 } }
				require.NoError(b, json.Unmarshal([]byte(read(b, side.Workspace.Root, "times.json")), &theirs))
				ratios = append(ratios, ours/1e9/theirs.Results[0].Median)
			}
			b.ReportMetric(stats.Median(ratios), "specc/hyperfine")
		})
	}
}

func spinnerSide(b *testing.B, rounds int) sweep.Side {
	side := newSide(b, "./spin", files{"spin.c": spinner})
	side.Workspace.Log = io.Discard
	build(b, side, "cc", "-O1", fmt.Sprint("-DROUNDS=", rounds), "spin.c", "-o", "spin")
	return side
}

// calibrate finds the work that makes the whole process last so long, and the nanoseconds of one round.
func calibrate(b *testing.B, length time.Duration) (rounds int, perRound float64) {
	const probe = 5_000_000
	undisturbed := func(rounds int) float64 { return stats.Quantile(timeRuns(b, spinnerSide(b, rounds), 100), 0.1) }
	start := undisturbed(0)
	perRound = (undisturbed(probe) - start) / probe
	return int((float64(length) - start) / perRound), perRound
}

func timeRuns(b *testing.B, side sweep.Side, runs int) []float64 {
	times := make([]float64, runs)
	for i := range times {
		used, err := execute(b.Context(), side.Workspace.Command("./spin"), side.Workspace.Scratch, 0)
		require.NoError(b, err)
		times[i] = float64(used.wall)
	}
	return times
}

func compareOnce(b *testing.B, head, base sweep.Side, budget string) result.Bench {
	head.Workspace.Result.Bench = nil
	err := Run(b.Context(), plan.Bench{GateEach: "2%", Budget: plan.Text(budget)}, "", head, &base)
	require.Len(b, head.Workspace.Result.Bench, 1, "%v", err)
	row := head.Workspace.Result.Bench[0]
	require.Equal(b, row.Verdict == result.Slower, err != nil, "%v", err)
	return row
}

// benchstatAlarm applies benchstat's test and the same gate.
func benchstatAlarm(before, after []float64) bool {
	sample := func(times []float64) *benchmath.Sample {
		return benchmath.NewSample(times, &benchmath.DefaultThresholds)
	}
	test := benchmath.AssumeNothing.Compare(sample(before), sample(after))
	return test.P <= test.Alpha && stats.Median(after) > 1.02*stats.Median(before)
}

// neighbour keeps every core busy in bursts of up to 0.4 s, for a quarter of the time.
const neighbour = `#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
int main(int argc, char **argv) {
	for (;;) {
		int burst = 1000 + rand() % 400000;
		for (int i = atoi(argv[1]); i > 0; i--)
			if (fork() == 0)
				for (ualarm(burst, 0);;) {}
		while (wait(0) > 0) {}
		usleep(rand() % 1200000);
	}
}`

func startNeighbour(b *testing.B) {
	side := newSide(b, "", files{"neighbour.c": neighbour})
	build(b, side, "cc", "neighbour.c", "-o", "neighbour")
	cmd, err := side.Workspace.Command("./neighbour", strconv.Itoa(runtime.NumCPU())).Cmd(b.Context())
	require.NoError(b, err)
	require.NoError(b, cmd.Start())
	b.Cleanup(func() { _ = cmd.Wait() }) // the end of the context kills it
}
