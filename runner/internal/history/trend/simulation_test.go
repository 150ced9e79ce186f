package trend

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/runner/internal/history"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/result/stats"
)

// world is how a simulated project is measured. Each push lands on one of four machines, of which the slowest takes 30% longer.
type world struct {
	pushes     int
	step, bias float64
	// noise is that of one run of the program, on the quietest and on the loudest machine.
	noise [2]float64
	// layout is what a build adds to all runs of one side, and outliers the share of runs that take half as long again.
	layout, outliers float64
}

var usualWorld = world{pushes: 200, step: 0.04, bias: 0.003, noise: [2]float64{0.02, 0.02}}

// play gives a history with one step, and the index of its push.
func (w world) play(random *rand.Rand) (runs []history.Run, at int) {
	at = 1 + random.IntN(w.pushes-1)
	cost := func(push int) float64 {
		if push >= at {
			return 1 + w.step
		}
		return 1
	}
	for push := range w.pushes {
		machine := float64(random.IntN(4)) / 3
		sample := func(cost float64) float64 {
			if random.Float64() < w.outliers {
				cost *= 1.5
			}
			return cost * (1 + 0.3*machine) * (1 + (w.noise[0]+machine*(w.noise[1]-w.noise[0]))*random.NormFloat64())
		}
		headCost := cost(push) * (1 + w.bias) * (1 + w.layout*random.NormFloat64())
		var times, ratios []float64
		for range result.LeastRatios {
			head := sample(headCost)
			times, ratios = append(times, head), append(ratios, head/sample(cost(push-1)))
		}
		row := result.Bench{Name: "parse", Unit: "ns", Median: stats.Median(times), Against: strconv.Itoa(push - 1), Ratios: ratios}
		runs = append(runs, history.Run{Commit: strconv.Itoa(push), Before: row.Against, Cells: []result.Cell{{Rows: result.Rows{Bench: []result.Bench{row}}}}})
	}
	return runs, at
}

func chained(runs []history.Run) (pushes []int) {
	for _, step := range Of(runs)[0].Steps {
		pushes = append(pushes, step.Push)
	}
	return pushes
}

// threshold alerts when a push's time is so many times the last one's.
func threshold(ratio float64) func([]history.Run) []int {
	return func(runs []history.Run) (pushes []int) {
		for i := 1; i < len(runs); i++ {
			if runs[i].Cells[0].Bench[0].Median/runs[i-1].Cells[0].Bench[0].Median > ratio {
				pushes = append(pushes, i)
			}
		}
		return pushes
	}
}

// score counts, for each 100 histories, the steps that are placed at their push, and the false ones.
func (w world) score(histories int, find func([]history.Run) []int) (placed, wrong float64) {
	random := rand.New(rand.NewPCG(1, 2))
	for range histories {
		runs, at := w.play(random)
		for _, push := range find(runs) {
			if push == at {
				placed++
			} else {
				wrong++
			}
		}
	}
	return 100 * placed / float64(histories), 100 * wrong / float64(histories)
}

func TestAStepIsPlacedAtItsPush(t *testing.T) {
	placed, wrong := usualWorld.score(1000, chained)
	assert.GreaterOrEqual(t, placed, 95.0)
	assert.LessOrEqual(t, wrong, 1.0)
}

func harderWorlds() map[string]world {
	worlds := map[string]world{}
	for name, change := range map[string]func(*world){
		"faster":   func(w *world) { w.step = 1/1.04 - 1 },
		"short":    func(w *world) { w.pushes = 10 },
		"loud":     func(w *world) { w.noise = [2]float64{0.01, 0.05} },
		"layout":   func(w *world) { w.layout = 0.01 },
		"outliers": func(w *world) { w.outliers = 0.03 },
		"biased":   func(w *world) { w.bias = 0.03 },
	} {
		w := usualWorld
		change(&w)
		worlds[name] = w
	}
	return worlds
}

func TestWorseMachinesHideSmallStepsAndInventFew(t *testing.T) {
	for name, w := range harderWorlds() {
		w.step = math.Copysign(0.2, w.step)
		placed, wrong := w.score(100, chained)
		assert.GreaterOrEqual(t, placed, 95.0, name)
		assert.LessOrEqual(t, wrong, 5.0, name)
	}
}

// BenchmarkSteps gives the figures of the manual, each from 10,000 histories.
func BenchmarkSteps(b *testing.B) {
	report := func(name string, w world, find func([]history.Run) []int) {
		b.Run(name, func(b *testing.B) {
			var placed, wrong float64
			for b.Loop() {
				placed, wrong = w.score(10_000, find)
			}
			b.ReportMetric(placed, "placed/100")
			b.ReportMetric(wrong, "false/100")
			b.ReportMetric(0, "ns/op")
		})
	}
	report("chained", usualWorld, chained)
	for _, ratio := range []float64{1.02, 1.1, 1.32, 2} {
		report(fmt.Sprint("threshold-", ratio), usualWorld, threshold(ratio))
	}
	for name, w := range harderWorlds() {
		report(name, w, chained)
	}
}
