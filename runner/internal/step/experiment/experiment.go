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

// mostStretch is how far any budget is overrun, for LeastPairs or for a gate that looks broken.
const mostStretch = 30 * time.Minute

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
	// LeastPairs is taken of every point, also when its verdict is clear sooner.
	LeastPairs int

	// Gate gives the change that a series must not exceed, as a fraction, or nil. It may itself be nil.
	Gate func(point int, series *Series) *float64
	// Threshold is the change that matters in a series without a gate.
	Threshold float64
	// Geomean is the same for the geometric mean of each metric's series, if that is judged.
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
	point                   int
	pkg, name, metric, unit string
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

// settle goes on with the points that need more pairs, while they have time.
func (e *Experiment) settle() error {
	for open := e.unsettled(); len(open) > 0 && e.round < mostRounds; open = e.unsettled() {
		// A look sorts all samples, so looks get rarer as those grow.
		for range 1 + e.round/32 {
			e.round++
			e.machine.Progress(fmt.Sprintf("pair %d, %d of %d points undecided, at most %s left",
				e.round, len(open), len(e.Points), max(0, open[0].deadline-e.machine.Elapsed()).Round(time.Second)))
			for _, next := range open {
				if e.machine.Elapsed() >= next.deadline {
					continue
				}
				if err := e.measurePoint(next.point, false); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// pending is a point that needs more pairs, and the time until which it gets them.
type pending struct {
	point    int
	deadline time.Duration
}

// unsettled may choose by the samples as it likes: the intervals hold whenever the sampling stops.
func (e *Experiment) unsettled() (open []pending) {
	geomeans := e.CompareGeomeans()
	alpha, needed := e.alpha(), e.PairsNeeded()
	for _, point := range slices.Concat(e.Groups...) {
		var deadline time.Duration
		for _, series := range e.Points[point] {
			if comparison, compared := e.compareSeries(series, alpha); compared {
				deadline = max(deadline, e.deadline(comparison, series.Gate != nil, needed))
				if geomean, judged := geomeans[series.Metric]; judged {
					deadline = max(deadline, e.deadline(geomean, true, needed))
				}
			}
		}
		if e.machine.Elapsed() < deadline {
			open = append(open, pending{point, deadline})
		}
	}
	return open
}

// deadline is the time until which a comparison gets more pairs.
func (e *Experiment) deadline(c Comparison, gated bool, needed int) time.Duration {
	// Counting rounds, and not pairs, ends the wait for a benchmark that only some runs report.
	early := !c.Bounded && e.round < needed
	switch {
	case e.round < e.LeastPairs, early && gated && c.allBeyond:
		return e.Budget + mostStretch
	case c.clear:
		return 0
	case early:
		return e.Budget + e.Overtime
	}
	return e.Budget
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
		key := seriesKey{point, reading.Package, reading.Name, reading.Metric, value.Unit}
		series := e.index[key]
		if series == nil {
			series = &Series{Package: reading.Package, Name: reading.Name, Metric: reading.Metric, Unit: value.Unit}
			if e.Gate != nil {
				series.Gate = e.Gate(point, series)
			}
			e.index[key], e.Points[point] = series, append(e.Points[point], series)
		}
		// The head has the last word, as it may be the first to state the direction.
		if side == Head || len(series.Samples[Head]) == 0 {
			series.Better = value.Better
		}
		series.Samples[side] = append(series.Samples[side], Sample{e.trial, e.round, reading.Values})
	}
}
