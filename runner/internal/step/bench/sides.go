package bench

import (
	"context"
	"fmt"

	"example.com/specc/runner/internal/checkout/baseline"
	"example.com/specc/runner/internal/format/harness"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step"
	"example.com/specc/runner/internal/step/sweep"
)

// mostProved is how many points of a sweep are checked for the other side's code.
const mostProved = 50

// readySides prepares the head, and builds and prepares the baseline, if there is one.
func readySides(ctx context.Context, call step.Call) (head sweep.Side, base *sweep.Side, err error) {
	spec, proof := call.Action.Bench, baseline.NewProof(call.Workspace, call.Earlier())
	head = sweep.Side{Workspace: call.Workspace, Script: call.Script}
	points, err := sweep.Points(call.Workspace, spec.Sweep)
	if err != nil {
		return head, nil, err
	}
	proof.Begin(baseline.HeadBuild)
	if err := prepare(ctx, head, spec.Prepare, false); err != nil || spec.Baseline+spec.BaselineTag == "" {
		return head, nil, err
	}
	var named []string
	for _, point := range points[:min(len(points), mostProved)] {
		named = append(named, baseline.Named(head.Script.Text, head.Script.Dir, head.Env(point))...)
	}
	if err := proof.Remember(ctx, named); err != nil {
		return head, nil, err
	}
	proof.Begin(baseline.BaseBuild)
	if head, base, err = sweep.Sides(ctx, call); base == nil || err != nil {
		return head, nil, err
	}
	if base.Tag != "" {
		call.Workspace.Note("the baseline's tag is %s", base.Tag)
	}
	proof.Base, head.Proof, base.Proof = base.Workspace.Paths, proof, proof
	if commit, _ := baseline.Shallow(ctx, call.Workspace); call.Workspace.CI && commit != "" && commit == base.Commit {
		call.Workspace.Result.Warn("the baseline is the commit under test, so no change can show; `baseline: base` is the commit before a push")
	}
	proof.Begin(baseline.BasePrepare)
	return head, base, prepare(ctx, *base, baseline.MoveText(spec.Prepare, call.Workspace.Paths, proof.Base), true)
}

func prepare(ctx context.Context, side sweep.Side, script string, onBaseline bool) error {
	if side.Script.Text = script; script == "" {
		return nil
	}
	side.Workspace.Progress("preparing the benchmark")
	command, err := side.Shell(nil)
	if err != nil {
		return err
	}
	// A pipe would keep waiting for a server that the script leaves running.
	folder := side.Workspace.Scratch.Sub("prepare")
	_, err = execute(ctx, command, folder, keepStdout)
	output := lastOutput(folder, 64<<10)
	fmt.Fprint(side.Workspace.Log, output)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		return sweep.Blame(err, say.Plain("the script `prepare`"), nil, onBaseline, output)
	}
	return nil
}

// readProving is a point's first run, which shows whose code it uses.
func (s *subject) readProving(ctx context.Context, point int, warmup bool) ([]harness.Reading, error) {
	t, trace, author := &s.targets[point], s.folder.Sub("loaded"), baseline.HeadRun
	if s.baseline {
		author = baseline.BaseRun
	}
	if err := trace.Empty(); err != nil {
		return nil, err
	}
	command := t.command
	// The loader's log must not count towards a whole process's time.
	if warmup || len(s.meters) == 0 {
		command.Env = baseline.Traced(command.Env, trace.Path())
	}
	s.Proof.Begin(author)
	readings, err := s.read(ctx, t, command, warmup)
	s.Proof.Use(author, append(baseline.Named(s.Script.Text, command.Dir, t.command.Env), baseline.Loaded(trace.Path(), command)...), false)
	s.Proof.Use(author, t.files, true)
	return readings, err
}

// checkProof fails a gate that would compare code with itself. Without a gate that is a warning.
func (s *subject) checkProof() error {
	doubt, err := s.Proof.Check()
	switch {
	case err != nil && s.gate.set():
		return err
	case err != nil:
		s.doubts.w.Result.Warn("%s", say.Of(err))
	case !doubt.IsZero():
		s.doubts.add(doubt)
	}
	return nil
}
