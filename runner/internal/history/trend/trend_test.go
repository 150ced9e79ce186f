package trend

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/history"
	"example.com/specc/runner/internal/result"
)

// exact is a row whose pairs all agree.
func exact(name string, against int, tag string, ratio float64) result.Bench {
	return result.Bench{Name: name, Unit: "ns", Against: strconv.Itoa(against), Tag: tag, Ratios: slices.Repeat([]float64{ratio}, result.LeastRatios)}
}

func pushOf(n int, rows ...result.Bench) history.Run {
	return history.Run{Commit: strconv.Itoa(n), Before: strconv.Itoa(n - 1), Cells: []result.Cell{{ID: "ci/speed", Rows: result.Rows{Bench: rows}}}}
}

// linked has push n+1 change by ratios[n].
func linked(ratios ...float64) (runs []history.Run) {
	for n, ratio := range ratios {
		runs = append(runs, pushOf(n+1, exact("a", n, "", ratio)))
	}
	return runs
}

func only(t *testing.T, runs []history.Run) (series *Series, levels []float64, steps []string) {
	all := Of(runs)
	require.Len(t, all, 1)
	for _, push := range all[0].Pushes {
		levels = append(levels, math.Round(1000*push.Level)/10)
	}
	for _, step := range all[0].Steps {
		steps = append(steps, step.After+".."+step.Commit)
	}
	return all[0], levels, steps
}

func TestStepsAreChained(t *testing.T) {
	series, levels, steps := only(t, linked(1, 1.1, 1, 1.1, 0.5))
	assert.Equal(t, []float64{0, 10, 10, 21, -39.5}, levels)
	assert.Equal(t, []string{"1..2", "3..4", "4..5"}, steps)
	assert.Equal(t, "▆▇▇█▁", series.Spark(5, 5))
}

func TestAFewPushesMayAllBeSteps(t *testing.T) {
	_, _, steps := only(t, linked(1.02, 1.02, 1.02))
	assert.Len(t, steps, 3)
}

func TestABiasWidensTheRangeAndMovesNothing(t *testing.T) {
	series, _, steps := only(t, linked(slices.Repeat([]float64{1.003}, 100)...))
	last := series.Pushes[99]
	assert.Empty(t, steps)
	assert.InDeltaSlice(t, []float64{0, 0, 0.349}, []float64{last.Low, last.Level, last.High}, 0.001)
}

func TestAStepThatItsRunProvedSurvivesOutliers(t *testing.T) {
	runs := linked(1, 1.5, 1)
	row := &runs[1].Cells[0].Bench[0]
	copy(row.Ratios, []float64{0.3, 0.3, 0.3, 8, 8, 8})
	_, _, steps := only(t, runs)
	assert.Empty(t, steps)
	row.Low, row.High = new(0.4), new(0.6)
	_, _, steps = only(t, runs)
	assert.Equal(t, []string{"1..2"}, steps)
}

func TestAMissingRunIsABreak(t *testing.T) {
	series, levels, steps := only(t, slices.Delete(linked(1.1, 1, 2, 1, 1.1), 2, 3))
	assert.Equal(t, []float64{10, 10, 0, 10}, levels)
	assert.Equal(t, []string{"0..1", "4..5"}, steps)
	assert.Equal(t, 1, series.Breaks())
	assert.Equal(t, "▁▁╎▁█", series.Spark(4, 10))
}

func TestALaterAttemptReplacesTheEarlier(t *testing.T) {
	runs := linked(1, 2)
	_, levels, _ := only(t, append(runs, pushOf(2, exact("a", 1, "", 1))))
	assert.Equal(t, []float64{0, 0}, levels)
}

func TestATagAnchorsACreepAndBridgesABreak(t *testing.T) {
	runs := linked(1)
	for n := 2; n < 10; n++ {
		runs = append(runs, pushOf(n, exact("a", n-1, "", 1.005), exact("a#2", 1, "v1", math.Pow(1.005, float64(n-1)))))
	}
	series, levels, steps := only(t, slices.Delete(runs, 4, 5))
	last := series.Pushes[len(levels)-1]
	assert.Empty(t, steps)
	assert.Equal(t, []float64{0, 0.5, 1, 1.5, 2.5, 3, 3.6, 4.1}, levels)
	assert.Zero(t, series.Breaks())
	assert.Equal(t, "v1", last.Anchor)
	assert.InDelta(t, last.Low, last.High, 1e-6)
}

func TestRunsAgainstTagsAloneStillPlaceAStep(t *testing.T) {
	_, levels, steps := only(t, []history.Run{
		pushOf(5, exact("a", 1, "v1", 1.5)), pushOf(6, exact("a", 1, "v1", 1.5)), pushOf(7, exact("a", 1, "v1", 1.8)),
		pushOf(8, exact("a", 7, "v2", 1)), pushOf(9, exact("a", 7, "v2", 1.1)),
	})
	assert.Equal(t, []float64{0, 0, 20, 20, 32}, levels)
	assert.Equal(t, []string{"6..7", "8..9"}, steps)
}

func TestATagThatIsTheFirstBaseIsTheStart(t *testing.T) {
	_, levels, _ := only(t, []history.Run{pushOf(1, exact("a", 0, "v1", 1.005)), pushOf(2, exact("a", 0, "v1", 1.01))})
	assert.Equal(t, []float64{0.5, 1}, levels)
}

func TestAStepFromZeroIsNoPercentage(t *testing.T) {
	runs := linked(1, 1000, 1.1, 0.001)
	for i, sides := range [][2]float64{{0, 0}, {0, 10}, {10, 11}, {11, 0}} {
		row := &runs[i].Cells[0].Bench[0]
		row.Baseline, row.Median = &sides[0], sides[1]
	}
	series, levels, _ := only(t, runs)
	assert.Equal(t, []float64{0, 0, 10, 0}, levels)
	require.Len(t, series.Steps, 3)
	assert.Equal(t, []string{"from zero", "+10.0%", "to zero"}, []string{series.Steps[0].Text(), series.Steps[1].Text(), series.Steps[2].Text()})
}

func TestWithoutABaselineThereAreOnlyMedians(t *testing.T) {
	series, _, steps := only(t, []history.Run{pushOf(1, result.Bench{Name: "a", Unit: "ns", Median: 1}), pushOf(2, result.Bench{Name: "a", Unit: "ns", Median: 9})})
	assert.False(t, series.Compared)
	assert.Empty(t, steps)
}
