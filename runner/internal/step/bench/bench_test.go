package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/perf/benchfmt"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// reporter makes the files of a side whose benchmarks, "NAME VALUE UNIT", always measure the same.
func reporter(results ...string) files {
	var text string
	for _, line := range results {
		words := strings.Fields(line)
		text += fmt.Sprintf(`{"name": %q, "value": %s, "unit": %q}`+"\n", words[0], words[1], words[2])
	}
	return files{"results": text}
}

func verdicts(rows []result.Bench) map[string]string {
	found := map[string]string{}
	for _, row := range rows {
		found[row.Label()] = row.Verdict
	}
	return found
}

func TestGate(t *testing.T) {
	t.Parallel()
	head := newSide(t, "cat results", reporter("parse 1.1 ms", "lex 1010 us", "emit 5 ms", "copy 1 GB/s", "hash 3 GB/s", "alloc 1 allocs/op", "fresh 1 s"))
	base := newSide(t, "cat results", reporter("parse 1 ms", "lex 1 ms", "emit 10 ms", "copy 2000 MB/s", "hash 2 GB/s", "alloc 0 allocs/op", "old 1 s"))
	err := Run(t.Context(), plan.Bench{Format: "json", GateEach: "3%"}, "", head, &base)

	require.Error(t, err)
	assert.Regexp(t, `^alloc is slower than the baseline, from 0 allocs/op to 1 allocs/op, beyond the gate of 3%; also slower: copy, parse$`, err.Error())
	assert.Equal(t, "+10.0% (+10.0% to +10.0%)", head.Workspace.Result.Bench[0].ChangeText())
	assert.Equal(t, map[string]string{
		"parse": "slower", "lex": "same", "emit": "faster", "copy": "slower", "hash": "faster", "alloc": "slower", "fresh": "", "old": "",
	}, verdicts(head.Workspace.Result.Bench))
	assert.Equal(t, []string{"new benchmarks, which the baseline lacks: fresh", "benchmarks that are gone since the baseline: old"}, say.Strings(head.Workspace.Result.Notes))
	assert.Contains(t, read(t, head.Workspace.Out.Path(), "bench-baseline.txt"), "BenchmarkCopy 1 2000000000 B/s\n")
}

func TestOnlyAGateFailsTheStep(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		step plan.Bench
		want string
	}{
		{plan.Bench{}, ""},
		{plan.Bench{GateEach: "5%"}, ""},
		{plan.Bench{GateEach: "5%", GateGeomean: "2%"}, "geomean is slower than the baseline by +3.5%"},
		{plan.Bench{GateEach: "5%", Budget: "0"}, ""},
	} {
		head, base := newSide(t, "cat results", reporter("a 103 ns", "b 104 ns")), newSide(t, "cat results", reporter("a 100 ns", "b 100 ns"))
		c.step.Format = "json"
		if err := Run(t.Context(), c.step, "", head, &base); c.want == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, c.want)
		}
		if c.step.Budget != "" {
			assert.Equal(t, []string{"inconclusive, as the budget ended before the 12 pairs that a verdict needs: a, b"}, say.Strings(head.Workspace.Result.Notes))
		}
	}
}

func TestGateThatChecksNothingSaysSo(t *testing.T) {
	t.Parallel()
	step := plan.Bench{GateEach: "2", Samples: "1"}
	head, base := newSide(t, "./tool", files{"tool": "#!/bin/sh\n"}), newSide(t, "./tool", nil)
	assert.True(t, succeed(t, step, head, &base)[0].New)
	assert.Contains(t, say.Strings(head.Workspace.Result.Notes), "the gate of tool checked nothing: no benchmark that it covers is on both sides")
}

func TestSweepRunsEachPointAsOftenAsAsked(t *testing.T) {
	t.Parallel()
	head := newSide(t, `./log "${SPECC_SWEEP_DIR}" "${SPECC_SWEEP_N}"`, files{"log": "#!/bin/sh\necho \"$1|$2\" >>calls"})
	step := plan.Bench{Sweep: []plan.Axis{axis("dir", "$SPECC_BUILD", "a b; $(c)"), {Name: "n", From: "1", To: "2"}}, Warmup: "1", Samples: "3", Trials: "2"}
	rows := succeed(t, step, head, nil)

	calls := read(t, head.Workspace.Root, "calls")
	assert.Equal(t, 32, strings.Count(calls, "\n"))
	assert.Equal(t, 8, strings.Count(calls, head.Workspace.Build.Path()+"|1\n"))
	assert.Equal(t, 8, strings.Count(calls, "a b; $(c)|2\n"))
	require.Len(t, rows, 4)
	assert.Equal(t, "log dir=$SPECC_BUILD n=2", rows[1].Label())
	assert.Equal(t, 6, rows[1].Samples)
	assert.Equal(t, 24, strings.Count(read(t, head.Workspace.Out.Path(), "bench-samples.jsonl"), "\n"))
}

func TestSpeedupsAndBenchTxt(t *testing.T) {
	t.Parallel()
	head := newSide(t, `case $SPECC_SWEEP_IMPL in scalar) cost=4;; *) cost=1;; esac
		echo "{\"name\": \"mat mul\", \"value\": $((cost * SPECC_SWEEP_SIZE)), \"unit\": \"ms\"}"
		echo "{\"name\": \"mat mul\", \"value\": 7, \"unit\": \"frames/s\"}"`, nil)
	step := plan.Bench{Format: "json", Samples: "6", Sweep: []plan.Axis{axis("size", "1", "10"), axis("impl", "scalar", "avx-512")},
		Reference: []plan.Variable{{Name: "impl", Value: "scalar"}}}
	succeed(t, step, head, nil)
	rows := succeed(t, step, head, nil)

	var table strings.Builder
	printTable(&table, rows[5:9])
	assert.Equal(t, `benchmark                                    median  spread              speed-up  samples
mat mul size=10 impl=scalar [frames/s]   7 frames/s   ±0.0%                 1.00×        6
mat mul size=10 impl=avx-512 [ns]           10.0 ms   ±0.0%  4.00× (4.00 to 4.00)        6
mat mul size=10 impl=avx-512 [frames/s]  7 frames/s   ±0.0%  1.00× (1.00 to 1.00)        6
mat mul#2 size=1 impl=scalar [ns]           4.00 ms   ±0.0%                 1.00×        6
`, table.String())

	seconds := map[string][]float64{}
	reader := benchfmt.NewReader(strings.NewReader(read(t, head.Workspace.Out.Path(), "bench.txt")), "bench.txt")
	for reader.Scan() {
		switch record := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			t.Error(record)
		case *benchfmt.Result:
			base, parts := record.Name.Parts()
			if value, isTime := record.Value("sec/op"); isTime {
				name := fmt.Sprintf("%s %s", base, parts[:2])
				seconds[name] = append(seconds[name], value)
			}
		}
	}
	assert.Len(t, seconds, 8)
	assert.InDeltaSlice(t, []float64{.01, .01, .01, .01, .01, .01}, seconds["Mat_mul [/size=10 /impl=avx-512]"], 1e-9)
	assert.Equal(t, 1, reader.Units().GetBetter("frames/s"))
}

func TestFailedRunGivesNoTiming(t *testing.T) {
	t.Parallel()
	const late = "#!/bin/sh\necho run >>runs; [ $(wc -l <runs) -lt 4 ] || { echo disk full >&2; exit 9; }"
	for _, c := range []struct{ head, base, want, log string }{
		{"#!/bin/sh\necho bad input; exit 3", "#!/bin/sh\nexit 3", "the benchmark t at n=1 exited with status 3: bad input", "bad input\n"},
		{"#!/bin/sh\nkill -SEGV $$", "#!/bin/sh\n", "the benchmark t at n=1 was ended by a signal: segmentation fault", ""},
		{"#!/bin/sh\n", late, "on the baseline, the benchmark t at n=1 exited with status 9", "disk full\n"},
	} {
		head, base := newSide(t, "./t", files{"t": c.head}), newSide(t, "./t", files{"t": c.base})
		var log strings.Builder
		head.Workspace.Log, base.Workspace.Log = &log, &log
		err := Run(t.Context(), plan.Bench{Sweep: []plan.Axis{axis("n", "1")}}, "", head, &base)
		require.Error(t, err)
		assert.True(t, strings.HasPrefix(err.Error(), c.want), err)
		assert.Equal(t, c.log, log.String())
		assert.Empty(t, head.Workspace.Result.Bench)
		assert.NoFileExists(t, head.Workspace.Out.Path("bench.txt"))
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	head := newSide(t, "cat results", reporter("a 1 ms"))
	impl := []plan.Axis{axis("impl", "a", "b")}
	for want, step := range map[string]plan.Bench{
		"format must be":                              {Format: "xml"},
		"metric must be":                              {Metric: "B/op"},
		`the metric "B/op"; there are ["time"]`:       {Format: "json", Metric: "B/op"},
		"reported no result; check that `go test`":    {Format: "go"},
		"at least 1":                                  {Samples: "0"},
		"budget must be a duration":                   {Budget: "soon"},
		"gate must be a percentage":                   {GateEach: "low"},
		"reference names size, which is not swept":    {Sweep: impl, Reference: []plan.Variable{{Name: "size", Value: "1"}}},
		"the reference impl=c is not a point":         {Sweep: impl, Reference: []plan.Variable{{Name: "impl", Value: "c"}}},
		"the sweep is over the limit of 10,000 point": {Sweep: []plan.Axis{{Name: "a", From: "1", To: "101"}, {Name: "b", From: "1", To: "100"}}},
	} {
		assert.ErrorContains(t, Run(t.Context(), step, "", head, nil), want)
	}
}

func TestCancelEndsTheProgram(t *testing.T) {
	t.Parallel()
	for _, warmup := range []plan.Text{"0", "1"} {
		head := newSide(t, "touch started; sleep 600", nil)
		ctx, cancel := context.WithCancelCause(t.Context())
		done := make(chan error)
		go func() { done <- Run(ctx, plan.Bench{Warmup: warmup}, "", head, nil) }()
		require.Eventually(t, func() bool {
			_, err := os.Stat(filepath.Join(head.Workspace.Root, "started"))
			return err == nil
		}, time.Minute, 10*time.Millisecond)
		cancel(errors.New("timed out"))
		assert.EqualError(t, <-done, "timed out")
	}
}

func TestPeakMemoryIsTheProgramsOwn(t *testing.T) {
	t.Parallel()
	head := newSide(t, "./fill ${SPECC_SWEEP_MB}", files{"fill.c": `#include <stdlib.h>
		#include <string.h>
		int main(int argc, char **argv) { long n = atol(argv[1]) * 1000000 + 1; return !memset(malloc(n), 1, n); }`})
	build(t, head, "cc", "-fno-builtin", "fill.c", "-o", "fill")
	step := plan.Bench{Samples: "2", Sweep: []plan.Axis{axis("mb", "0", "60")}}
	succeed(t, step, head, nil)
	step.Metric = "memory"
	rows := succeed(t, step, head, nil)
	for i, peak := range []float64{rows[0].PeakMemory, rows[1].PeakMemory, rows[2].Median, rows[3].Median} {
		assert.InDelta(t, float64(i%2)*60e6+2.1e6, peak, 2e6, rows[i].Label())
	}
	assert.Positive(t, rows[1].CPU)
}

func TestInstructionsAreGatedExactly(t *testing.T) {
	t.Parallel()
	head, base := newSide(t, "./spin", files{"spin.c": spinner}), newSide(t, "./spin", files{"spin.c": spinner})
	build(t, head, "cc", "-static", "-DROUNDS=1010000", "spin.c", "-o", "spin")
	build(t, base, "cc", "-static", "-DROUNDS=1000000", "spin.c", "-o", "spin")
	err := Run(t.Context(), plan.Bench{Metric: "instructions", GateEach: "0.5%"}, "", head, &base)
	require.ErrorContains(t, err, "spin is slower")
	row := head.Workspace.Result.Bench[0]
	assert.Equal(t, "instructions", row.Unit)
	assert.InDelta(t, 0.01, *row.Change, 0.001)
}

func TestCrashUnderPerfIsNoSample(t *testing.T) {
	t.Parallel()
	w := newSide(t, "", nil).Workspace
	_, err := countWithPerf(t.Context(), w.Command("sh", "-c", "kill -KILL $$"), w.Scratch, 0)
	assert.ErrorContains(t, err, "exited with status 137")
}

func TestInstrumentedBuildDrawsAWarning(t *testing.T) {
	t.Parallel()
	head := newSide(t, "true", nil)
	head.Workspace.Cell.Sanitize.Tools = []plan.Sanitizer{{Name: "asan"}}
	head.Workspace.On.Coverage = true
	succeed(t, plan.Bench{Samples: "1"}, head, nil)
	assert.Regexp(t, "warning: .* sanitizer asan.* coverage build", fmt.Sprint(head.Workspace.Result.Notes))
}

func TestPushKeepsPairsForTheHistory(t *testing.T) {
	t.Parallel()
	head, base := newSide(t, "cat results", reporter("copy 100 MB/s")), newSide(t, "cat results", reporter("copy 104 MB/s"))
	w := &head.Workspace
	event := filepath.Join(t.TempDir(), "event.json")
	require.NoError(t, os.WriteFile(event, []byte(`{"repository": {"default_branch": "trunk"}}`), 0o644))
	*w = w.With(workspace.Additions{Env: proc.Env{"GITHUB_EVENT_NAME": "push", "GITHUB_EVENT_PATH": event, "GITHUB_REF": "refs/heads/trunk"}})
	w.Cell.History, w.CI, base.Commit, base.Tag = true, true, "c0ffee", "v1"
	row := succeed(t, plan.Bench{Format: "json", Samples: "1", Budget: "0"}, head, &base)[0]
	require.Len(t, row.Ratios, result.LeastRatios)
	assert.InDelta(t, 1.04, row.Ratios[0], 1e-9)
	assert.Equal(t, "c0ffee v1", row.Against+" "+row.Tag)

	*w = w.With(workspace.Additions{Env: proc.Env{"GITHUB_REF": "refs/heads/main"}})
	rows := succeed(t, plan.Bench{Format: "json", Samples: "1", Budget: "0"}, head, &base)
	assert.Len(t, rows[len(rows)-1].Ratios, 1, "another branch keeps to its budget")
}
