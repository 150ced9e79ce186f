package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/format/harness"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result/stats"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step/experiment"
	"example.com/specc/runner/internal/step/sweep"
)

// subject runs the script on one side.
type subject struct {
	*settings
	sweep.Side
	meter    *meter
	baseline bool
	// folder holds the last run's output.
	folder  owned.Folder
	targets map[int]*target
}

// target is the script at one point.
type target struct {
	command proc.Command
	direct  bool // no shell is involved
	ran     bool
	absent  bool // the baseline has no such program
	// peakMemory is a warm-up's, for the next sample, which may not see its own.
	peakMemory float64
}

func newSubject(s *settings, meter *meter, side sweep.Side, which experiment.Side) *subject {
	return &subject{
		settings: s, Side: side, meter: meter, baseline: which == experiment.Base,
		folder: side.Workspace.Scratch.Sub("bench"), targets: map[int]*target{},
	}
}

func (s *subject) measure(ctx context.Context, point int, warmup bool) ([]harness.Reading, error) {
	t, err := s.target(ctx, point)
	if err != nil || t.absent {
		return nil, err
	}
	var readings []harness.Reading
	if s.format != nil {
		readings, err = s.readHarness(ctx, t)
	} else {
		readings, err = s.readProcess(ctx, t, warmup)
	}
	switch {
	case err == nil:
		t.ran = true
		return readings, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case s.baseline && !t.ran && sweep.NoSuchProgram(err):
		t.absent = true
		return nil, nil
	}
	output := lastOutput(s.folder)
	fmt.Fprint(s.Workspace.Log, output)
	return nil, sweep.Blame(err, say.Sprintf("the benchmark %s", s.name), s.points[point], s.baseline, output)
}

func (s *subject) target(ctx context.Context, point int) (t *target, err error) {
	if t = s.targets[point]; t != nil {
		return t, nil
	}
	t = &target{}
	if s.format != nil || s.meter.needsShell {
		t.command, err = s.Shell(s.points[point])
	} else {
		t.command, t.direct, err = s.Command(ctx, s.points[point])
	}
	s.targets[point] = t
	return t, errors.Join(err, s.folder.Make())
}

func (s *subject) readHarness(ctx context.Context, t *target) ([]harness.Reading, error) {
	files := s.folder.Sub("harness")
	if err := files.Empty(); err != nil {
		return nil, err
	}
	command := t.command
	command.Env = command.Env.With(s.format.Env(files.Path())...)
	if _, err := execute(ctx, command, s.folder, keepStdout); err != nil {
		return nil, err
	}
	readings, err := s.format.Read(s.folder.Path(stdoutFile), files.Path())
	if err != nil {
		return nil, err
	}
	selected, err := harness.Select(readings, s.metric)
	switch {
	case s.baseline:
		return selected, nil // what it lacks is new
	case len(readings) == 0:
		return nil, say.Errorf("it reported no result; %s", say.Own(s.format.Hint))
	}
	return selected, err
}

func (s *subject) readProcess(ctx context.Context, t *target, warmup bool) ([]harness.Reading, error) {
	if warmup {
		usage, err := execute(ctx, t.command, s.folder, keepStdout|exactMemory)
		t.peakMemory = max(t.peakMemory, usage.peakMemory)
		return nil, err
	}
	if !t.direct && s.meter.shellCost == nil {
		if err := s.measureShell(ctx); err != nil {
			return nil, err
		}
	}
	values, err := s.meter.read(ctx, t.command, s.folder)
	if err != nil {
		return nil, err
	}
	for i, value := range values {
		switch {
		case value.Metric == harness.Memory:
			values[i].Amount, t.peakMemory = cmp.Or(value.Amount, t.peakMemory), 0
		case !t.direct:
			values[i].Amount = max(0, value.Amount-s.meter.shellCost[value.Metric])
		}
	}
	if last := len(values) - 1; last > 0 && values[last].Metric == harness.Memory && values[last].Amount == 0 {
		values = values[:last]
	}
	return []harness.Reading{{Name: s.name, Values: values}}, nil
}

// measureShell runs an empty script.
func (s *subject) measureShell(ctx context.Context) error {
	idle := s.Side
	idle.Script.Text = ""
	command, err := idle.Shell(nil)
	if err != nil {
		return err
	}
	amounts := map[string][]float64{}
	for runs, start := 0, time.Now(); runs < 30 && time.Since(start) < time.Second; runs++ {
		values, err := s.meter.read(ctx, command, s.folder)
		if err != nil {
			return say.Errorf("timing the shell on an empty script: %w", err)
		}
		for _, value := range values {
			amounts[value.Metric] = append(amounts[value.Metric], value.Amount)
		}
	}
	s.meter.shellCost = map[string]float64{}
	for metric, samples := range amounts {
		s.meter.shellCost[metric] = stats.Median(samples)
	}
	return nil
}
