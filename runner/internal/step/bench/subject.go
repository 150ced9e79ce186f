package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/format/harness"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step/experiment"
	"example.com/specc/runner/internal/step/sweep"
)

// shared is what the two sides have in common.
type shared struct {
	meters []*meter
	output transcript
	doubts doubts
}

// subject runs the script on one side.
type subject struct {
	*settings
	sweep.Side
	*shared
	baseline bool
	proved   int // points
	// folder holds the last run's output.
	folder  owned.Folder
	targets []target // by point
}

// target is the script at one point.
type target struct {
	command proc.Command
	direct  bool // no shell is involved
	ran     bool
	// failure is why the baseline cannot run this point, which may be new.
	failure error
	// reported is what the last run said, with all its metrics, and files those that it named for their sizes.
	reported []harness.Reading
	files    []string
	// peakMemory is a warm-up's, for the next sample, which may not see its own.
	peakMemory float64
}

func newSubject(s *settings, both *shared, side sweep.Side, which experiment.Side) *subject {
	return &subject{
		settings: s, Side: side, shared: both, baseline: which == experiment.Base,
		folder: side.Workspace.Scratch.Sub("bench"), targets: make([]target, len(s.points)),
	}
}

func (s *subject) measure(ctx context.Context, point int, warmup bool) ([]harness.Reading, error) {
	t := &s.targets[point]
	if t.failure != nil {
		return nil, nil
	}
	if !t.ran {
		if err := s.aim(ctx, t, s.points[point]); err != nil {
			return nil, err
		}
	}
	var readings []harness.Reading
	var err error
	proving := s.Proof != nil && !t.ran && s.proved < mostProved
	if proving {
		s.proved++
		readings, err = s.readProving(ctx, point, warmup)
	} else {
		readings, err = s.read(ctx, t, t.command, warmup)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if proving {
		if err := s.checkProof(); err != nil {
			return nil, err
		}
	}
	if !t.ran || err != nil {
		if err := s.output.add(result.Profile{Name: s.name, Point: s.points[point].String(), Baseline: s.baseline}.Label(), s.folder); err != nil {
			return nil, err
		}
	}
	if err == nil {
		t.ran, t.reported = true, readings
		return s.metrics.pick(readings), nil
	}
	output := lastOutput(s.folder, 8<<10)
	err = sweep.Blame(err, say.Sprintf("the benchmark %s", s.name), s.points[point], s.baseline, output)
	if !s.baseline || !sweep.NoSuchProgram(err) {
		fmt.Fprint(s.Workspace.Log, output)
	}
	if s.baseline && !t.ran && (len(s.points) > 1 || sweep.NoSuchProgram(err)) {
		t.failure = err
		return nil, nil
	}
	return nil, err
}

func (s *subject) aim(ctx context.Context, t *target, point sweep.Point) (err error) {
	if len(s.meters) == 0 || slices.ContainsFunc(s.meters, func(m *meter) bool { return m.needsShell }) {
		t.command, err = s.Shell(point)
	} else {
		t.command, t.direct, err = s.Command(ctx, point)
	}
	return errors.Join(err, s.folder.Make())
}

// excuse takes the points that only the baseline could not run for new, unless the baseline ran no other.
func (s *subject) excuse(rows []row) error {
	compared := slices.ContainsFunc(rows, func(r row) bool { return r.Verdict != "" })
	var failures []error
	for _, t := range s.targets {
		if t.failure != nil && !compared && !sweep.NoSuchProgram(t.failure) {
			return t.failure
		} else if t.failure != nil {
			failures = append(failures, t.failure)
		}
	}
	if len(failures) > 0 {
		doubt := say.Sprintf("%s that the baseline cannot run counted as new: %s", say.Own(result.Count(len(failures), "point")), say.Of(failures[0]))
		// Without a gate, a program that the baseline lacks is only new.
		if compared {
			s.doubts.w.Result.Warn("%s", doubt)
		}
		s.doubts.add(doubt)
	}
	return nil
}

func (s *subject) reported() (all []harness.Reading) {
	for _, t := range s.targets {
		all = append(all, t.reported...)
	}
	return all
}

// unmeasured names the benchmarks that lack a metric, and gives a row to each that has none.
func (s *subject) unmeasured(measured []row) (rows []row) {
	type benchmark struct{ point, pkg, name, metric string }
	has := map[benchmark]bool{}
	for _, r := range measured {
		has[benchmark{r.Point, r.series.Package, r.series.Name, ""}], has[benchmark{r.Point, r.series.Package, r.series.Name, r.series.Metric}] = true, true
	}
	isNew := func(b benchmark) bool {
		defer func() { has[b] = true }()
		return !has[b]
	}
	for _, metric := range s.metrics.names {
		var lacking []row
		for i, t := range s.targets {
			for _, reading := range t.reported {
				r := row{Bench: result.Bench{Name: reading.Name, Params: s.points[i].Params(), Point: s.points[i].String(), Unmeasured: true}}
				if isNew(benchmark{r.Point, reading.Package, reading.Name, metric}) {
					lacking = append(lacking, r)
				}
				if isNew(benchmark{r.Point, reading.Package, reading.Name, ""}) {
					rows = append(rows, r)
				}
			}
		}
		if len(lacking) > 0 {
			s.Workspace.Note("benchmarks that do not report %s: %s", metric, firstFew(lacking))
		}
	}
	return rows
}
