package bench

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/format/harness"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result/stats"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step/sweep"
)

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
