package experiment

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/base/units"
	"example.com/specc/runner/internal/format/harness"
	"example.com/specc/runner/internal/result"
)

// simulate runs a 10 ms program on a bad machine. Its speed wanders, it heats
// up, a neighbour comes and goes, a run is quicker after one of the same
// point, and each run has a delay from a distribution without a variance.
func simulate(t *testing.T, seed uint64, design Design, slowdown func(point int) float64) (*Experiment, time.Duration) {
	random := rand.New(rand.NewPCG(seed, 1))
	var clock time.Duration
	drift, crowded, last := 0.0, false, -1
	e, err := Run(design, Machine{
		Random: rand.New(rand.NewPCG(seed, 2)), Elapsed: func() time.Duration { return clock }, Progress: func(string) {},
		Measure: func(point int, side Side, _ bool) ([]harness.Reading, error) {
			drift = 0.999*drift + 0.004*random.NormFloat64()
			crowded = crowded != (random.Float64() < 0.02)
			delay := 0.02 * (math.Pow(1-random.Float64(), -1/1.5) - 1)
			length := 10e6 * math.Exp(drift+0.01*random.NormFloat64()) * (1 + 0.002*clock.Seconds()) * (1 + delay)
			if crowded {
				length *= 1.5
			}
			if point == last {
				length *= 0.99
			}
			if side == Head {
				length *= 1 + slowdown(point)
			}
			clock, last = clock+time.Duration(length), point
			return []harness.Reading{{Name: "b", Values: []harness.Value{{Amount: length, Unit: "ns", Better: units.Lower}}}}, nil
		},
	})
	require.NoError(t, err)
	return e, clock
}

func sweepOf(points int) Design {
	design := Design{Baseline: true, Trials: 1, Samples: 20, Least: 3, Budget: 2 * time.Minute, Threshold: 0.02}
	for point := range points {
		design.Groups = append(design.Groups, []int{point})
	}
	return design
}

func unchanged(int) float64 { return 0 }

func TestFalseAlarmsOverFiftyPoints(t *testing.T) {
	t.Parallel()
	// With a gate of 0 only significance stands between noise and an alarm, and no look ends the sampling early.
	for _, gate := range []float64{0.02, 0} {
		const steps = 200
		design := sweepOf(50)
		design.Threshold, design.Geomean, design.Budget = gate, &gate, time.Minute
		alarms := 0
		for seed := range uint64(steps) {
			e, _ := simulate(t, seed, design, unchanged)
			alarm := e.CompareGeomeans()[""].Verdict == result.Slower
			for _, comparison := range e.Compare() {
				alarm = alarm || comparison.Verdict == result.Slower
			}
			if alarm {
				alarms++
			}
		}
		t.Logf("gate %v: %d false alarms in %d steps", gate, alarms, steps)
		assert.LessOrEqual(t, alarms, steps/100)
	}
}

func TestOneSlowPointAmongFiftyIsCaught(t *testing.T) {
	t.Parallel()
	const steps = 40
	caught := 0
	for seed := range uint64(steps) {
		e, _ := simulate(t, seed, sweepOf(50), func(point int) float64 { return map[int]float64{7: 0.05, 8: -0.3}[point] })
		comparisons := e.Compare()
		if slow := comparisons[e.Points[7][0]]; slow.Verdict == result.Slower {
			caught++
			assert.True(t, slow.Low < 0.05 && 0.05 < slow.High, "%+v", slow)
		}
		assert.Equal(t, result.Faster, comparisons[e.Points[8][0]].Verdict)
		assert.Less(t, comparisons[e.Points[8][0]].Pairs, comparisons[e.Points[9][0]].Pairs, "a clear point stops early")
	}
	t.Logf("caught in %d of %d steps", caught, steps)
	assert.GreaterOrEqual(t, caught, steps*95/100)
}

func TestChangeBelowTheGateIsNotSlower(t *testing.T) {
	t.Parallel()
	for seed := range uint64(50) {
		e, _ := simulate(t, seed, sweepOf(1), func(int) float64 { return 0.01 })
		assert.Equal(t, result.Same, e.Compare()[e.Points[0][0]].Verdict)
	}
}

func TestBudget(t *testing.T) {
	t.Parallel()
	pairs := func(change func(*Design)) (int, time.Duration) {
		design := sweepOf(1)
		design.Threshold = 0
		change(&design)
		e, spent := simulate(t, 1, design, unchanged)
		return e.Compare()[e.Points[0][0]].Pairs, spent
	}
	_, spent := pairs(func(d *Design) { d.Budget = 5 * time.Second })
	assert.InDelta(t, 5, spent.Seconds(), 0.1, "an unclear verdict uses it up")
	count, _ := pairs(func(d *Design) { d.Budget, d.Least, d.Trials = 0, 20, 2 })
	assert.Equal(t, 40, count, "samples that were asked for outrank it")
	count, _ = pairs(func(d *Design) { d.Budget, d.Overtime = 0, time.Hour })
	assert.Equal(t, 11, count, "overtime lasts until a verdict is possible")
}

// gated has a budget that ends after the first pair, so that only a gate which looks broken gets any more.
func gated(points int, gate float64) Design {
	design := sweepOf(points)
	design.Budget, design.Least, design.Gate = 0, 1, func(int, *Series) *float64 { return &gate }
	return design
}

// A gate of 0 is the worst case: half of all pairs lie beyond it, and the overrun picks the unlucky steps to go on with.
func TestOverrunKeepsTheFalseAlarmRate(t *testing.T) {
	t.Parallel()
	for points, steps := range map[int]int{1: 20_000, 10: 2_000} {
		alarms, overrun := 0, 0
		for seed := range uint64(steps) {
			e, _ := simulate(t, seed, gated(points, 0), unchanged)
			for _, comparison := range e.Compare() {
				if comparison.Verdict == result.Slower {
					alarms++
				}
			}
			if e.round > 1 {
				overrun++
			}
		}
		t.Logf("%d points: %d false alarms in %d steps, of which %d overran", points, alarms, steps, overrun)
		assert.Greater(t, overrun, steps/3)
		assert.LessOrEqual(t, alarms, steps/200)
	}
}

func TestOverrunEndsInAVerdictOrAfterHalfAnHour(t *testing.T) {
	t.Parallel()
	const steps = 200
	caught := 0
	for seed := range uint64(steps) {
		e, _ := simulate(t, seed, gated(2, 0.05), func(point int) float64 { return 9 * float64(point) })
		if e.Compare()[e.Points[1][0]].Verdict == result.Slower {
			caught++
		}
	}
	t.Logf("a tenfold slowdown was caught in %d of %d steps", caught, steps)
	assert.GreaterOrEqual(t, caught, steps*99/100)

	e, spent := simulate(t, 1, gated(1, 0.05), func(int) float64 { return 24_000 })
	assert.Equal(t, result.Inconclusive, e.Compare()[e.Points[0][0]].Verdict)
	assert.InDelta(t, 35, spent.Minutes(), 10, "the last pair starts within half an hour")
	e, _ = simulate(t, 1, gated(1, 0.05), func(int) float64 { return -0.5 })
	assert.Equal(t, 1, e.round, "a speed-up does not overrun")
}
