package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

// outcome runs a step whose sides print what they are given, and returns its rows' words, its warnings and its failure as one text.
func outcome(t *testing.T, step plan.Bench, before, after string) (string, *result.Cell) {
	head, base := newSide(t, ". ./results", files{"results": after}), newSide(t, ". ./results", files{"results": before})
	err := Run(t.Context(), step, "b", head, &base)
	var lines []string
	for _, row := range head.Workspace.Result.Bench {
		lines = append(lines, row.Label()+": "+row.Word())
	}
	for _, warning := range head.Workspace.Result.Warnings {
		lines = append(lines, "warning: "+warning.String())
	}
	if err != nil {
		lines = append(lines, "error: "+err.Error())
	}
	return strings.Join(lines, "\n"), head.Workspace.Result
}

func TestNothingPassesUnchecked(t *testing.T) {
	t.Parallel()
	says := func(lines ...string) (script string) {
		for _, line := range lines {
			script += "echo Benchmark" + strings.Replace(line, " ", " 1 ", 1) + "\n"
		}
		return script
	}
	all := func(direction plan.Text) []plan.Variable { return []plan.Variable{{Value: direction}} }
	impl, onlyOld := []plan.Axis{axis("impl", "old", "wide")}, `[ $SPECC_SWEEP_IMPL = old ] || { echo unknown >&2; exit 2; };`
	for name, c := range map[string]struct {
		step                plan.Bench
		before, after, want string
	}{
		"a fall of unknown direction": {plan.Bench{Metric: "hits"}, says("A 1 ns/op 10 hits"), says("A 1 ns/op 1 hits"), "^BenchmarkA: inconclusive\nwarning: .*add `better: higher`.*$"},
		"a rise of unknown direction": {plan.Bench{}, says("A 1 hits"), says("A 10 hits"), "^BenchmarkA: slower\nerror: "},
		"a direction of the spec's":   {plan.Bench{Better: all("higher")}, says("A 10 hits"), says("A 1 hits"), "error: BenchmarkA is slower than the baseline by .900.0%"},
		"a direction of the head's":   {plan.Bench{}, says("A 10 hits"), "echo Unit hits better=higher;" + says("A 1 hits"), "^BenchmarkA: slower\n"},
		"one direction beside a time": {plan.Bench{Metric: "time", MoreMetrics: []plan.Text{"hits"}, Better: all("higher")}, says("A 1 ns/op 1 hits"), says("A 2 ns/op 2 hits"),
			`^BenchmarkA \[time]: slower\nBenchmarkA \[hits]: faster\n`},
		"a second unit":             {plan.Bench{}, says("A 1 ns/op", "A 8 B"), says("A 1 ns/op", "A 9 B"), `^BenchmarkA \[ns]: same\nBenchmarkA \[B]: larger\nerror: BenchmarkA \[B] is larger than`},
		"a benchmark that lacks it": {plan.Bench{Metric: "B/op"}, says("A 1 ns/op 1 B/op", "B 1 ns/op"), says("A 1 ns/op 1 B/op", "B 1 ns/op"), "^BenchmarkA: same\nBenchmarkB: lacks the metric$"},
		"a metric that none has":    {plan.Bench{Metric: "time", MoreMetrics: []plan.Text{"alocs/op"}}, says("A 1 ns/op"), says("A 1 ns/op"), `no benchmark reports the metric "alocs/op"`},
		"limits by name": {plan.Bench{GateByName: []plan.Variable{{Name: "*", Value: "50"}, {Name: "*Hot*", Value: "1"}, {Name: "Typo*", Value: "1"}}},
			says("Hot/n=1 100 ns/op", "Cold 100 ns/op"), says("Hot/n=1 103 ns/op", "Cold 130 ns/op"),
			`^BenchmarkHot/n=1: slower\nBenchmarkCold: same\nwarning: the pattern "Typo\*" .*\nerror: .* beyond the gate of 1%$`},
		"a limit for one unit": {plan.Bench{GateByName: []plan.Variable{{Name: "* [B]", Value: "50"}}},
			says("A 1 ns/op", "A 8 B"), says("A 1 ns/op", "A 9 B"), `\[B]: same$`},
		"two times on a line": {plan.Bench{}, says("A 1 ns/op 9 ms/op"), says("A 2 ns/op 9 ms/op"), "^BenchmarkA: slower\n"},
		"a mean for each metric": {plan.Bench{Metric: "time", MoreMetrics: []plan.Text{"B/op"}, GateGeomean: "3%"}, says("A 100 ns/op 1 B/op"), says("A 104 ns/op 1 B/op"),
			`\ngeomean \[time]: slower\ngeomean \[B/op]: same\nerror: geomean \[time] is slower than the baseline by .4.0%`},
		"a fall to zero in a mean": {plan.Bench{GateGeomean: "3%"}, says("A 100 B", "B 8 B"), says("A 104 B", "B 0 B"), "error: geomean is slower"},
		"a new program beside an old one": {plan.Bench{}, says("A 1 ns/op") + "./fresh", says("A 9 ns/op", "B 1 ns/op"),
			"^BenchmarkA: slower\nBenchmarkB: new\nwarning: the baseline lacks a program"},
		"a rename":             {plan.Bench{}, says("A 1 ns/op"), says("B 9 ns/op"), "warning: the gate of b checked nothing: no benchmark .* on both sides$"},
		"gone":                 {plan.Bench{}, says("A 1 ns/op", "B 1 ns/op"), says("A 1 ns/op"), "BenchmarkB: gone\nwarning: .*gone since the baseline: BenchmarkB$"},
		"gone, strict":         {plan.Bench{GateStrict: "true"}, says("A 1 ns/op", "B 1 ns/op"), says("A 1 ns/op"), "error: the gate is strict: .*gone"},
		"new, strict":          {plan.Bench{GateStrict: "true"}, says("A 1 ns/op"), says("A 1 ns/op", "B 1 ns/op"), "BenchmarkB: new$"},
		"inconclusive, strict": {plan.Bench{GateStrict: "true", Budget: "0"}, says("A 1 ns/op"), says("A 1 ns/op"), "warning: inconclusive.*\nerror: the gate is strict: inconclusive"},
		"a new point":          {plan.Bench{Sweep: impl}, onlyOld + says("A 1 ns/op"), says("A 1 ns/op"), "old: same\n.*wide: new\nwarning: 1 point .* impl=wide exited with status 2: unknown$"},
		"a new point, strict":  {plan.Bench{Sweep: impl, GateStrict: "true"}, onlyOld + says("A 1 ns/op"), says("A 1 ns/op"), "error: the gate is strict: 1 point"},
		"no point at all":      {plan.Bench{Sweep: impl}, "exit 2", says("A 1 ns/op"), "^error: on the baseline, the benchmark b at impl=old exited"},
	} {
		c.step.Format, c.step.GateEach, c.step.Samples = "go", "5%", "1"
		got, _ := outcome(t, c.step, c.before, c.after)
		assert.Regexp(t, c.want, got, name)
	}
}

func TestTailUnderAnUnchangedMedian(t *testing.T) {
	t.Parallel()
	const script = `echo >>runs; echo BenchmarkA 1 $(($(wc -l <runs) %% 8 ? 100 : %d)) ns/op`
	for spike, notes := range map[int][]string{110: nil, 900: {"the tail has grown under an unchanged median: BenchmarkA"}} {
		got, cell := outcome(t, plan.Bench{Format: "go", Samples: "24", GateEach: "5%"}, fmt.Sprintf(script, 100), fmt.Sprintf(script, spike))
		assert.Equal(t, "BenchmarkA: same", got)
		assert.Equal(t, [2]float64{float64(spike), float64(spike)}, [2]float64{cell.Bench[0].P95, cell.Bench[0].Max})
		assert.ElementsMatch(t, notes, say.Strings(cell.Notes))
	}
}

func TestSizes(t *testing.T) {
	t.Parallel()
	const script = `ls "a lib" tool fresh`
	head, base := newSide(t, script, files{"a lib": "1234", "tool": "12", "fresh": ""}), newSide(t, script, files{"a lib": "12", "tool": "12"})
	err := Run(t.Context(), plan.Bench{Format: "size", GateEach: "1%"}, "", head, &base)
	assert.ErrorContains(t, err, "a lib is larger than the baseline by +100.0%")
	assert.Equal(t, map[string]string{"a lib": "slower", "tool": "same", "fresh": ""}, verdicts(head.Workspace.Result.Bench))
	head.Script.Text, base.Script.Text = "ls fresh", "LC_ALL=C ls fresh"
	assert.NoError(t, Run(t.Context(), plan.Bench{Format: "size"}, "", head, &base), "the only file is new")
	head.Script.Text = "echo tool missing"
	assert.ErrorContains(t, Run(t.Context(), plan.Bench{Format: "size"}, "", head, nil), "missing, which is no file")
}

func TestMetricsOfOneUnitAndTheProgramsOutput(t *testing.T) {
	t.Parallel()
	head := newSide(t, "echo result; echo remark >&2", nil)
	rows := succeed(t, plan.Bench{Metric: "time", MoreMetrics: []plan.Text{"cpu", "memory"}, Samples: "2", Warmup: "0"}, head, nil)
	require.Equal(t, []string{"run", "run", "run [cpu]"}, names(rows))
	assert.Equal(t, "run [memory]", rows[1].Label())
	assert.Equal(t, "=== run\nresult\nremark\n", read(t, head.Workspace.Out.Path(), "bench-output.txt"))
	assert.Equal(t, 2, strings.Count(read(t, head.Workspace.Out.Path(), "bench.txt"), "BenchmarkRun"), "a sample is written once")
}
