// Package experiment decides what to run next and when to stop, and judges
// the samples. It starts no process, so a simulation can stand in for the machine.
//
// A round measures each point once. With a baseline that is a pair of runs,
// one on each side, in the order of a coin toss. A series is the samples of
// one benchmark at one point.
package experiment

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"example.com/specc/runner/internal/format/harness"
)

// Side is the code that a run measures.
type Side int

// The code under test, and its baseline.
const (
	Head Side = iota
	Base
)

// mostRounds bounds the memory that a very short program can fill.
const mostRounds = 10_000

// Design is how much to measure, and what to decide.
type Design struct {
	// Groups holds every point's index once. A group's points are measured
	// close together, because their speed-ups are ratios of each other.
	Groups   [][]int
	Baseline bool

	Trials int
	// Each trial has Warmup rounds that do not count, then Samples rounds.
	// The budget may cut those down to Least.
	Warmup, Samples, Least int
	Budget                 time.Duration
	// Overtime may be spent beyond the budget, to get enough pairs for a verdict.
	Overtime time.Duration

	// Threshold is the change in a series that matters, as a fraction.
	Threshold float64
	// Geomean is the same for the geometric mean of all series, if that is judged.
	Geomean *float64
	// Counts says that the metric is a count, which may repeat exactly.
	Counts bool
}

// Machine is what an experiment runs on.
type Machine struct {
	Measure  func(point int, side Side, warmup bool) ([]harness.Reading, error)
	Elapsed  func() time.Duration
	Random   *rand.Rand
	Progress func(status string)
}

// Experiment is a design and the samples taken for it.
type Experiment struct {
	Design
	// Points holds each point's series, in the order first seen.
	Points [][]*Series

	machine      Machine
	index        map[seriesKey]*Series
	trial, round int
}

type seriesKey struct {
	point           int
	pkg, name, unit string
}

// Run carries a design out. It stops at the first run that fails.
func Run(design Design, machine Machine) (*Experiment, error) {
	points := slices.Concat(design.Groups...)
	e := &Experiment{Design: design, Points: make([][]*Series, len(points)), machine: machine, index: map[seriesKey]*Series{}}
	for trial := range design.Trials {
		e.trial = trial + 1
		if err := e.runTrial(); err != nil {
			return nil, err
		}
	}
	return e, e.settle()
}

func (e *Experiment) runTrial() error {
	prefix := ""
	if e.Trials > 1 {
		prefix = fmt.Sprintf("trial %d of %d, ", e.trial, e.Trials)
	}
	for n := range e.Warmup {
		e.machine.Progress(fmt.Sprintf("%swarm-up %d of %d", prefix, n+1, e.Warmup))
		if err := e.measureAll(true); err != nil {
			return err
		}
	}
	share := e.Budget / time.Duration(e.Trials) * time.Duration(e.trial)
	for n := 0; n < e.Samples && (n < e.Least || e.machine.Elapsed() < share); n++ {
		e.machine.Progress(fmt.Sprintf("%ssample %d of %d", prefix, n+1, e.Samples))
		e.round++
		if err := e.measureAll(false); err != nil {
			return err
		}
	}
	return nil
}

// settle goes on with the points whose verdict is not clear, while there is time.
func (e *Experiment) settle() error {
	for open := e.unsettled(); len(open) > 0 && e.round < mostRounds; open = e.unsettled() {
		deadline := e.Budget
		if e.round < e.PairsNeeded() {
			deadline += e.Overtime
		}
		// A look sorts all samples, so looks get rarer as those grow.
		for range 1 + e.round/32 {
			e.round++
			e.machine.Progress(fmt.Sprintf("pair %d, %d of %d points undecided, at most %s left",
				e.round, len(open), len(e.Points), max(0, deadline-e.machine.Elapsed()).Round(time.Second)))
			for _, point := range open {
				if e.machine.Elapsed() >= deadline {
					return nil
				}
				if err := e.measurePoint(point, false); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (e *Experiment) unsettled() []int {
	geomean, judged := e.CompareGeomean()
	alpha := e.alpha()
	var open []int
	for _, point := range slices.Concat(e.Groups...) {
		if slices.ContainsFunc(e.Points[point], func(series *Series) bool {
			comparison, compared := e.compare(series.changes(), e.Threshold, alpha)
			return compared && (!comparison.clear || judged && !geomean.clear)
		}) {
			open = append(open, point)
		}
	}
	return open
}

func (e *Experiment) measureAll(warmup bool) error {
	for _, group := range e.Groups {
		for _, at := range e.machine.Random.Perm(len(group)) {
			if err := e.measurePoint(group[at], warmup); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *Experiment) measurePoint(point int, warmup bool) error {
	sides := []Side{Head}
	if e.Baseline {
		sides = []Side{Head, Base}
		// The head goes first in a warm-up, so that a fault of both is blamed on it.
		if !warmup && e.machine.Random.IntN(2) == 0 {
			slices.Reverse(sides)
		}
	}
	var readings [2][]harness.Reading
	for _, side := range sides {
		var err error
		if readings[side], err = e.machine.Measure(point, side, warmup); err != nil {
			return err
		}
	}
	if !warmup {
		e.record(point, Head, readings[Head])
		e.record(point, Base, readings[Base])
	}
	return nil
}

func (e *Experiment) record(point int, side Side, readings []harness.Reading) {
	for _, reading := range readings {
		value := reading.Values[0]
		key := seriesKey{point, reading.Package, reading.Name, value.Unit}
		series := e.index[key]
		if series == nil {
			series = &Series{Package: reading.Package, Name: reading.Name, Unit: value.Unit, higherIsBetter: value.HigherIsBetter}
			e.index[key], e.Points[point] = series, append(e.Points[point], series)
		}
		series.Samples[side] = append(series.Samples[side], Sample{e.trial, e.round, reading.Values})
	}
}
