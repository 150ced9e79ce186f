// Package bench is the bench step: it measures a script at every point of a
// sweep, compares it with a baseline, and applies the gate.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"example.com/specc/runner/internal/format/harness"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step/experiment"
	"example.com/specc/runner/internal/step/sweep"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// Run carries a step out, and adds its rows to the head's result. The name
// may be empty, and base is nil without a baseline.
func Run(ctx context.Context, step plan.Bench, name string, head sweep.Side, base *sweep.Side) error {
	w := head.Workspace
	s, err := readSettings(w, step, base != nil)
	if err != nil {
		return err
	}
	if s.name = name; name == "" {
		s.name = head.Program()
	}
	noteDistortions(w)
	e, err := measure(ctx, s, head, base)
	if err != nil {
		return err
	}
	rows := summarise(w, s, e)
	results := make([]result.Bench, len(rows))
	for i, row := range rows {
		results[i] = row.Bench
		if row.Change != nil {
			results[i].Against, results[i].Tag = base.Commit, base.Tag
		}
	}
	w.Result.Bench = append(w.Result.Bench, results...)
	Table(w.Log, results)
	noteLimits(w, s, e, results)
	return errors.Join(gate(results), writeFiles(w, rows))
}

func measure(ctx context.Context, s *settings, head sweep.Side, base *sweep.Side) (*experiment.Experiment, error) {
	meter, err := chooseMeter(ctx, head.Workspace, s)
	if err != nil {
		return nil, err
	}
	subjects := []*subject{newSubject(s, &meter, head, experiment.Head)}
	if base != nil {
		subjects = append(subjects, newSubject(s, &meter, *base, experiment.Base))
	}
	start := time.Now()
	return experiment.Run(s.design, experiment.Machine{
		Measure: func(point int, side experiment.Side, warmup bool) ([]harness.Reading, error) {
			return subjects[side].measure(ctx, point, warmup)
		},
		Elapsed:  func() time.Duration { return time.Since(start) },
		Random:   rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())),
		Progress: func(status string) { head.Workspace.Progress(s.name + ": " + status) },
	})
}

func noteDistortions(w workspace.Workspace) {
	caution := func(how say.Own) {
		w.Note("warning: the benchmarks ran %s, so their timings do not stand for real use", how)
	}
	if tools := w.Cell.Sanitize.Tools; len(tools) > 0 {
		caution("with the sanitizer " + say.Own(tools[0].Name))
	}
	if w.On.Coverage {
		caution("in a coverage build")
	}
	if len(w.Emulator()) > 0 {
		caution("in an emulator")
	}
}

// noteLimits says what the step could not decide.
func noteLimits(w workspace.Workspace, s *settings, e *experiment.Experiment, rows []result.Bench) {
	list := func(what say.Own, wanted func(result.Bench) bool) (count int) {
		found := slices.DeleteFunc(slices.Clone(rows), func(b result.Bench) bool { return !wanted(b) })
		if len(found) > 0 {
			w.Note("%s: %s", what, firstFew(found))
		}
		return len(found)
	}
	uncompared := list("new benchmarks, which the baseline lacks", func(b result.Bench) bool { return b.New })
	uncompared += list("benchmarks that are gone since the baseline", func(b result.Bench) bool { return b.Gone })
	list("inconclusive, for too much noise or a change close to the gate; a larger budget may settle",
		func(b result.Bench) bool { return b.Verdict == result.Inconclusive && b.Low != nil })
	list(say.Own(fmt.Sprintf("inconclusive, as the budget ended before the %d pairs that a verdict needs", e.PairsNeeded())),
		func(b result.Bench) bool { return b.Verdict == result.Inconclusive && b.Low == nil })
	if gated := s.gate != nil || e.Geomean != nil; gated && (!e.Baseline || uncompared == len(rows)) {
		w.Note("the gate of %s checked nothing: there was no baseline to compare with", s.name)
	}
}

// gate fails with the worst slowdown, and names the others.
func gate(rows []result.Bench) error {
	slower := slices.DeleteFunc(slices.Clone(rows), func(b result.Bench) bool { return b.Gate == nil || b.Verdict != result.Slower })
	if len(slower) == 0 {
		return nil
	}
	slices.SortStableFunc(slower, func(a, b result.Bench) int { return cmp.Compare(*b.Change, *a.Change) })
	worst := slower[0]
	reason := say.Sprintf("%s is slower than the baseline by %s, beyond the gate of %.4g%%", worst.Label(), say.Own(worst.ChangeText()), 100**worst.Gate)
	if len(slower) > 1 {
		reason = say.Sprintf("%s; also slower: %s", reason, firstFew(slower[1:]))
	}
	return reason.Err()
}

func firstFew(rows []result.Bench) string {
	const few = 4
	var labels []string
	for _, row := range rows[:min(len(rows), few)] {
		labels = append(labels, row.Label())
	}
	if len(rows) > few {
		labels = append(labels, fmt.Sprintf("and %d more", len(rows)-few))
	}
	return strings.Join(labels, ", ")
}
