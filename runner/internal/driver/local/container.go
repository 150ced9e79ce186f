package local

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"example.com/specc/runner/expr"
	"example.com/specc/runner/internal/driver/container"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// runInContainer has a runner inside the cell's container run the cell, and reads its JSON.
func (r Request) runInContainer(ctx context.Context, t *task, p *player) (skip string, err error) {
	env, values := p.cellEnv(), map[string]string{}
	// In CI, GitHub itself evaluates the container's keys, so no step carries their values.
	for _, source := range containerExpressions(t.cell.Target.Container) {
		name := fmt.Sprintf("SPECC_CONTAINER_%d", len(values))
		values[source], env[name] = name, expr.String(p.eval(source))
	}
	w := workspace.Workspace{Paths: workspace.Paths{Root: r.Root}, Settings: workspace.Resolve(t.cell, values, env)}
	if err := p.takeError(); err != nil {
		return "", err
	}
	engine, reason, err := r.engineFor(ctx, w, p)
	if engine == "" {
		return reason + "; --host runs it here anyway", err
	}
	p.runner.Progress("starting the container")
	binary, err := r.LinuxRunner(ctx, t.plan, runtime.GOARCH)
	if err != nil {
		return "", err
	}

	args := slices.Concat([]string{"run"}, r.argsFor(t.pick), []string{"--in-container", "--format", "json"})
	if r.Test != "" {
		args = append(args, "--test="+r.Test)
	}
	if r.Failed {
		args = append(args, "--failed")
	}
	if r.Setup {
		args = append(args, "--setup")
	}
	var stdout bytes.Buffer
	stderr := proc.NewTail(2000)
	foreign := container.ForeignFiles(r.Root)
	command := container.Command(w, engine, binary, args)
	command.Stdout, command.Stderr = &stdout, stderr
	p.runner.Progress("in the container")
	r.watchdog.Also(container.Stop(w, engine))
	runErr := command.Run(ctx)
	removeErr := container.Remove(ctx, w, engine, foreign)

	if r.Trial { // the runner inside knows only `run`
		stdout = *bytes.NewBufferString(strings.ReplaceAll(stdout.String(), `"again": "specc run `, `"again": "specc try `))
	}
	var inner struct{ Cells []result.Cell }
	if json.Unmarshal(stdout.Bytes(), &inner) != nil || len(inner.Cells) != 1 {
		return "", errors.Join(fmt.Errorf("the container gave no result: %w: %s", runErr, strings.TrimSpace(stderr.String())), removeErr)
	}
	exit, failed := errors.AsType[*proc.ExitError](runErr)
	t.outcome.Result, t.outcome.Lacking = inner.Cells[0], failed && exit.Code == exitUnable
	t.log = p.runner.Out().Path(logFile)
	if removeErr != nil {
		t.outcome.Result.Note("%v", removeErr)
	}
	return "", nil
}

// engineFor finds what starts the cell's container, or says why it cannot run here.
func (r Request) engineFor(ctx context.Context, w workspace.Workspace, p *player) (engine, reason string, err error) {
	target := w.Cell.Target
	needs := "needs the container " + w.Text(target.Container.Image)
	switch {
	case runtime.GOOS == "windows":
		return "", needs + ", which cannot have this checkout's path; run specc in WSL", nil
	case target.Arch != "" && target.Arch != runtime.GOARCH:
		return "", needs + " on " + target.Arch, nil
	case target.GPU != nil:
		// The engine would refuse the devices before the runner inside could look for them.
		if reason, err := p.runner.Mismatch(ctx, p.cellEnv()); reason != "" || err != nil {
			return "", reason, err
		}
	}
	engine, reason = container.Engine(ctx, r.Env)
	return engine, needs + ", and " + reason, nil
}

func containerExpressions(c *plan.Container) (sources []string) {
	texts := slices.Concat([]plan.Text{c.Image}, c.Options, c.Volumes)
	for _, variable := range c.Env {
		texts = append(texts, variable.Value)
	}
	for _, text := range texts {
		for _, part := range expr.Split(string(text)) {
			if part.Expression && !slices.Contains(sources, part.Text) {
				sources = append(sources, part.Text)
			}
		}
	}
	return sources
}
