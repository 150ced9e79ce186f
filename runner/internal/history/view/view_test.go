package view

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/history"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/result/stats"
)

// sample is the history that the manual shows.
func sample() (runs []history.Run) {
	random := rand.New(rand.NewPCG(1, 1))
	before, cost := fmt.Sprintf("%016x", random.Uint64()), 4e6
	for n := range 24 {
		run := history.Run{Commit: fmt.Sprintf("%016x", random.Uint64()), Before: before, Spec: "ci", Date: time.Date(2026, 3, 2+n, 0, 0, 0, 0, time.UTC)}
		step := 1.0
		switch n {
		case 9:
			step, run.Subject = 1.12, "Validate UTF-8 while parsing"
		case 18:
			step, run.Subject = 0.95, "Skip blanks in blocks"
		}
		cost *= step
		parse := result.Bench{Name: "parse", Unit: "ns", Against: before}
		for range result.LeastRatios {
			parse.Ratios = append(parse.Ratios, step*(1+0.01*random.NormFloat64()))
		}
		parse.Median = cost * stats.Median(parse.Ratios) / step
		test := result.Cell{ID: "ci/test/gcc/asan", Status: result.Passed, Coverage: map[string]result.Coverage{"total": {Lines: result.Ratio{Covered: 910 - 40*(n/14), Total: 1000}}}}
		if n%7 == 3 {
			test.Tests.FlakyNames = []string{"pool_shutdown"}
		}
		if n == 4 || n == 5 {
			test.Status, test.Findings = result.Failed, []result.Finding{{Tool: "asan", Kind: "double-free", File: "pool.c", Line: n, Function: "drain"}}
		}
		run.Cells = []result.Cell{{ID: "ci/speed", Machine: "AMD EPYC 7763, 4 CPUs, linux/amd64", Rows: result.Rows{Bench: []result.Bench{parse}}}, test}
		runs, before = append(runs, run), run.Commit
	}
	return runs
}

func TestTheManualShowsWhatTheTerminalDoes(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/history.md")
	require.NoError(t, err)
	text := New(sample(), nil, 0).Text()
	assert.Contains(t, string(manual), text, "\n"+text)
}

func TestTheJSONNamesEachStepsCommits(t *testing.T) {
	runs := sample()
	data, err := json.Marshal(New(runs, []history.Damage{{Record: "abc", Why: errors.New("cut off")}}, 10))
	require.NoError(t, err)
	var got struct {
		Runs    []struct{ Commit, Spec string }
		Changes []struct {
			Cell, Name, After, Commit string
			Change                    float64
		}
		Damaged []struct{ Record string }
	}
	require.NoError(t, json.Unmarshal(data, &got))
	assert.Len(t, got.Runs, 10)
	require.Len(t, got.Changes, 1)
	step := got.Changes[0]
	assert.Equal(t, []string{"ci/speed", "parse", runs[17].Commit, runs[18].Commit}, []string{step.Cell, step.Name, step.After, step.Commit})
	assert.InDelta(t, -0.05, step.Change, 0.01)
	assert.Equal(t, "abc", got.Damaged[0].Record)

	data, err = json.Marshal(New(nil, nil, 0))
	require.NoError(t, err)
	assert.JSONEq(t, `{"runs": [], "changes": [], "trends": [], "findings": [], "flaky": [], "damaged": []}`, string(data))
}

func runOf(commit string, cells ...result.Cell) history.Run {
	return history.Run{Commit: commit, Spec: "ci", Cells: cells}
}

func TestAFindingIsGoneOnlyWhenItsCellHasLookedAgain(t *testing.T) {
	bug := []result.Finding{{Tool: "asan", Kind: "double-free"}}
	found, other := result.Cell{ID: "asan", Status: result.Failed, Findings: bug}, result.Cell{ID: "tsan", Status: result.Passed}
	for want, next := range map[string]result.Cell{
		"open":  {ID: "asan", Status: result.Failed},
		"known": {ID: "asan", Status: result.Passed, Known: bug},
		"gone":  {ID: "asan", Status: result.Passed},
	} {
		assert.Equal(t, want, findingsOf([]history.Run{runOf("1", found, other), runOf("2", next, other)})[0].State)
	}
	assert.Equal(t, "open", findingsOf([]history.Run{runOf("1", found, other), runOf("2", other)})[0].State, "its cell was cancelled")
}

func TestATestThatPassesWhenItsJobIsRunAgainIsFlaky(t *testing.T) {
	red := result.Cell{ID: "test", Status: result.Failed, Tests: result.Tests{Failures: []result.TestFailure{{Name: "racy"}}}}
	green := result.Cell{ID: "test", Status: result.Passed}
	assert.Empty(t, flakyOf([]history.Run{runOf("1", red), runOf("2", green)}))
	assert.Equal(t, []*flakyTest{{"racy", []string{"test"}, 1, "1"}}, flakyOf([]history.Run{runOf("1", red), runOf("1", green)}))
}

func TestRawFiguresAreShownByMachine(t *testing.T) {
	var runs []history.Run
	for n := range 4 {
		row := result.Bench{Name: "parse", Unit: "ns", Median: float64(100 + 30*(n%2))}
		runs = append(runs, runOf(fmt.Sprint(n), result.Cell{ID: "speed", Machine: []string{"fast", "slow"}[n%2], Rows: result.Rows{Bench: []result.Bench{row}}}))
	}
	v := New(runs, nil, 0)
	assert.Empty(t, v.Changes)
	assert.Regexp(t, `▁▁ +100 ns +100 ns +2 +fast\n.*▁▁ +130 ns +130 ns +2 +slow\n`, v.Text())
	assert.Contains(t, string(v.HTML()), `<p class="legend series1">slow</p>`)
}

func TestEachMetricIsNamed(t *testing.T) {
	runs := sample()
	runs[len(runs)-1].Cells[0].Bench[0].Metric = "memory"
	assert.Regexp(t, `parse \[memory\] +Skip blanks`, New(runs, nil, 0).Text())
}

func TestAnyFiguresCanBeShown(t *testing.T) {
	for _, ratio := range []float64{1e-40, 1e40} {
		runs := sample()[:10]
		for i := range runs {
			speed := &runs[i].Cells[0]
			speed.Bench[0].Ratios = slices.Repeat([]float64{ratio}, result.LeastRatios)
			speed.Bench = append(speed.Bench, result.Bench{Name: "raw", Unit: "ns", Median: math.MaxFloat64 * float64(i%3-1)})
		}
		v := New(runs, nil, 0)
		assert.Contains(t, v.Text(), "parse")
		assert.Contains(t, string(v.HTML()), "parse")
		_, err := json.Marshal(v)
		assert.NoError(t, err)
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "<script>\x1b[2J\t"
	runs := sample()
	for i := range runs {
		speed, test := &runs[i].Cells[0], &runs[i].Cells[1]
		runs[i].Subject, speed.Machine, speed.Bench[0].Name, speed.Bench[0].Unit, test.ID, test.Tests.FlakyNames = name, name, name, name, name, []string{name}
	}
	v := New(runs, []history.Damage{{Why: errors.New(name)}}, 0)
	assert.NotContains(t, v.Text(), "\x1b")
	assert.NotContains(t, string(v.HTML()), "<script")
	assert.NotContains(t, string(v.HTML()), "NaN")
}
