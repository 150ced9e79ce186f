// Package bench is the bench step: it measures a script at every point of a
// sweep, compares it with a baseline, and applies the gate.
package bench

import (
	"context"
	"errors"
	"math/rand/v2"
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
	e, subjects, err := measure(ctx, s, head, base)
	if err != nil {
		return err
	}
	d := &subjects[experiment.Head].doubts
	rows := summarise(w, s, e)
	if base != nil {
		if err := subjects[experiment.Base].excuse(rows); err != nil {
			return err
		}
	}
	rows = append(rows, subjects[experiment.Head].unmeasured(rows)...)
	avoidEarlierNames(rows, w.Result.Bench)
	results := make([]result.Bench, len(rows))
	for i, row := range rows {
		if results[i] = row.Bench; row.Verdict != "" {
			results[i].Against, results[i].Tag = base.Commit, base.Tag
		}
	}
	w.Result.Bench = append(w.Result.Bench, results...)
	printTable(w.Log, results)
	d.review(s.name, rows, e)
	err = errors.Join(d.verdict(rows), writeFiles(w, rows), writePage(ctx, head))
	explain(ctx, w.Text(step.Format), rows, subjects)
	return err
}

func measure(ctx context.Context, s *settings, head sweep.Side, base *sweep.Side) (*experiment.Experiment, []*subject, error) {
	meters, err := chooseMeters(ctx, head.Workspace, s)
	if err != nil {
		return nil, nil, err
	}
	both := &shared{meters, transcript{out: head.Workspace.Out}, doubts{w: head.Workspace, gate: s.gate}}
	subjects := []*subject{newSubject(s, both, head, experiment.Head)}
	if base != nil {
		subjects = append(subjects, newSubject(s, both, *base, experiment.Base))
	}
	start := time.Now()
	e, err := experiment.Run(s.design, experiment.Machine{
		Measure: func(point int, side experiment.Side, warmup bool) ([]harness.Reading, error) {
			return subjects[side].measure(ctx, point, warmup)
		},
		Elapsed:  func() time.Duration { return time.Since(start) },
		Random:   rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())),
		Progress: func(status string) { head.Workspace.Progress(s.name + ": " + status) },
	})
	if err == nil {
		err = unreported(s.metrics.names, subjects[experiment.Head].reported())
	}
	return e, subjects, err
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
