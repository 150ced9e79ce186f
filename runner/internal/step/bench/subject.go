package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/format/harness"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/result/stats"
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

func (s *subject) read(ctx context.Context, t *target, command proc.Command, warmup bool) (readings []harness.Reading, err error) {
	hint := say.Own("`run` must print the names of files")
	switch {
	case s.sizes:
		readings, err = s.readSizes(ctx, t, command)
	case s.format != nil:
		hint = say.Own(s.format.Hint)
		readings, err = s.readHarness(ctx, command)
	default:
		return s.readProcess(ctx, t, command, warmup)
	}
	switch {
	case err != nil || s.baseline: // what the baseline lacks is new
	case len(readings) == 0:
		err = say.Errorf("it reported no result; %s", hint)
	case len(s.points) == 1:
		err = unreported(s.metrics.names, readings) // at once, and not after all the samples
	}
	return readings, err
}

func (s *subject) readHarness(ctx context.Context, command proc.Command) ([]harness.Reading, error) {
	files := s.folder.Sub("harness")
	if err := files.Empty(); err != nil {
		return nil, err
	}
	command.Env = command.Env.With(s.format.Env(files.Path())...)
	_, failure := execute(ctx, command, s.folder, keepStdout)
	readings, err := s.format.Read(s.folder.Path(stdoutFile), files.Path())
	// A new program at the end of the script must not take the old ones out of the gate.
	if s.baseline && sweep.NoSuchProgram(failure) && len(readings) > 0 {
		s.doubts.add(say.Sprintf("the baseline lacks a program that %s runs, so all that follows it in the script counted as new", s.name))
		failure = nil
	}
	return readings, cmp.Or(failure, err)
}

// readSizes names each file by its path in the side's own folders.
func (s *subject) readSizes(ctx context.Context, t *target, command proc.Command) (readings []harness.Reading, err error) {
	_, failure := execute(ctx, command, s.folder, keepStdout)
	t.files, err = harness.ListedFiles(s.folder.Path(stdoutFile), command.Dir)
	for i, file := range t.files {
		size, missing := harness.FileSize(file)
		if missing != nil && !s.baseline {
			return nil, cmp.Or(failure, missing)
		}
		reading := harness.Reading{Name: file, Values: []harness.Value{size}}
		for _, own := range [][2]string{{s.Workspace.Root, "source"}, {s.Workspace.Out.Path(), "out"}, {s.Workspace.Build.Path(), "build"}} {
			if disk.Within(own[0], file) {
				reading.Package, reading.Name = own[1], filepath.ToSlash(file[len(own[0])+1:])
			}
		}
		if missing == nil && slices.Index(t.files, file) == i {
			readings = append(readings, reading)
		}
	}
	// ls fails on a file that is new, and still lists the others.
	if s.baseline && (len(readings) > 0 || strings.Contains(lastOutput(s.folder, 1<<10), "No such file")) {
		failure = nil
	}
	return readings, cmp.Or(failure, err)
}

func (s *subject) readProcess(ctx context.Context, t *target, command proc.Command, warmup bool) ([]harness.Reading, error) {
	if warmup {
		usage, err := execute(ctx, command, s.folder, keepStdout|exactMemory)
		t.peakMemory = max(t.peakMemory, usage.peakMemory)
		return nil, err
	}
	var how mode
	if !t.ran {
		how = keepStdout
	}
	var all []harness.Value
	for _, m := range s.meters {
		if !t.direct && m.shellCost == nil {
			if err := s.measureShell(ctx, m); err != nil {
				return nil, err
			}
		}
		values, err := m.read(ctx, command, s.folder, how)
		if err != nil {
			return nil, err
		}
		for _, value := range values {
			if value.Metric == harness.Memory {
				value.Amount, t.peakMemory = cmp.Or(value.Amount, t.peakMemory), 0
			} else if !t.direct {
				value.Amount = max(0, value.Amount-m.shellCost[value.Metric])
			}
			if value.Metric != harness.Memory || value.Amount > 0 {
				all = append(all, value)
			}
		}
	}
	return []harness.Reading{{Name: s.name, Values: all}}, nil
}

// measureShell runs an empty script.
func (s *subject) measureShell(ctx context.Context, m *meter) error {
	idle := s.Side
	idle.Script.Text = ""
	command, err := idle.Shell(nil)
	if err != nil {
		return err
	}
	amounts := map[string][]float64{}
	for runs, start := 0, time.Now(); runs < 30 && time.Since(start) < time.Second; runs++ {
		values, err := m.read(ctx, command, s.folder, 0)
		if err != nil {
			return say.Errorf("timing the shell on an empty script: %w", err)
		}
		for _, value := range values {
			amounts[value.Metric] = append(amounts[value.Metric], value.Amount)
		}
	}
	m.shellCost = map[string]float64{}
	for metric, samples := range amounts {
		m.shellCost[metric] = stats.Median(samples)
	}
	return nil
}
