package bench

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/internal/base/owned"
	"example.com/specc/internal/base/units"
	"example.com/specc/runner/internal/format/harness"
	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step/perf"
	"example.com/specc/runner/internal/workspace"
)

// meter measures a whole process.
type meter struct {
	read       func(ctx context.Context, command proc.Command, folder owned.Folder, how mode) ([]harness.Value, error)
	needsShell bool
	// shellCost is what the shell adds to each metric, once that is known. The
	// sides share it: the error of two estimates would look like a change.
	shellCost map[string]float64
}

// The kernel's instructions vary with interrupts and caches; the program's own do not.
const userInstructions = "instructions:u"

// chooseMeters gives two when both times and instructions are wanted, since counting slows the program.
func chooseMeters(ctx context.Context, w workspace.Workspace, s *settings) (meters []*meter, err error) {
	wanted := func(metric string) bool { return slices.Contains(s.metrics.names, metric) }
	switch {
	case s.format != nil || s.sizes:
		return nil, nil
	case wanted(harness.Memory) && runtime.GOOS == "windows":
		return nil, say.Error("the metric memory is not available on Windows")
	case !s.design.Counts:
		meters = append(meters, stopwatch(wanted(harness.Memory)))
	}
	if !wanted(harness.Instructions) {
		return meters, nil
	}
	if perf.HasHardwareCounters() && perf.Prepare(ctx, w) == nil && perf.Counts(ctx, w, userInstructions) {
		w.Note("instructions were counted by perf")
		// perf counts a shell of its own too, which is subtracted only together with the script's.
		return append(meters, &meter{read: countWithPerf, needsShell: true}), nil
	}
	if err := host.Ensure(ctx, w, "valgrind"); err != nil {
		return nil, say.Errorf("counting instructions needs perf with hardware counters, or else callgrind: %w", err)
	}
	w.Note("instructions were counted by callgrind, as perf cannot count them on this machine")
	return append(meters, &meter{read: countWithCallgrind}), nil
}

func stopwatch(memory bool) *meter {
	return &meter{read: func(ctx context.Context, command proc.Command, folder owned.Folder, how mode) ([]harness.Value, error) {
		if memory {
			how |= exactMemory
		}
		used, err := execute(ctx, command, folder, how)
		return []harness.Value{
			{Metric: harness.Time, Amount: float64(used.wall), Unit: "ns", Better: units.Lower},
			{Metric: harness.CPU, Amount: float64(used.cpu), Unit: "ns", Better: units.Lower},
			{Metric: harness.Memory, Amount: used.peakMemory, Unit: "B", Better: units.Lower},
		}, err
	}}
}

func instructions(count float64) []harness.Value {
	return []harness.Value{harness.NewValue(count, harness.Instructions)}
}

func countWithPerf(ctx context.Context, command proc.Command, folder owned.Folder, how mode) ([]harness.Value, error) {
	counters, err := perf.Stat{Events: []string{userInstructions}, Folder: folder, Run: func(command proc.Command) error {
		_, err := execute(ctx, command, folder, how)
		return err
	}}.WithShell(command)
	counter := perf.Find(counters, userInstructions)
	if err == nil && !counter.Counted {
		err = say.Error("perf counted no instructions")
	}
	return instructions(counter.Value), err
}

func countWithCallgrind(ctx context.Context, command proc.Command, folder owned.Folder, how mode) ([]harness.Value, error) {
	dumps := folder.Sub("callgrind")
	if err := dumps.Empty(); err != nil {
		return nil, err
	}
	output := "--callgrind-out-file=" + filepath.Join(strings.ReplaceAll(dumps.Path(), "%", "%%"), "%p")
	command.Args = slices.Concat([]string{"valgrind", "--tool=callgrind", "--quiet", "--vgdb=no", "--trace-children=yes", output}, command.Args)
	if _, err := execute(ctx, command, folder, how); err != nil {
		return nil, err
	}
	files, err := os.ReadDir(dumps.Path())
	total := 0.0
	for _, file := range files {
		dump, _ := os.ReadFile(dumps.Path(file.Name())) // a process that was killed leaves no count either
		_, rest, _ := strings.Cut(string(dump), "\ntotals: ")
		if words := strings.Fields(rest); len(words) > 0 {
			count, _ := strconv.ParseFloat(words[0], 64)
			total += count
		}
	}
	if err == nil && total == 0 {
		err = say.Error("callgrind counted no instructions")
	}
	return instructions(total), err
}
