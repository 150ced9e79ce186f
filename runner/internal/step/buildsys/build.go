package buildsys

import (
	"context"
	"errors"
	"slices"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// buildStep is a build step with its values filled in.
type buildStep struct{ targets, args []string }

func (p *project) buildStep(step plan.Build) buildStep {
	return buildStep{p.w.Words(step.Targets), p.w.Words(step.Args)}
}

// progress is what the cell's earlier steps have done.
type progress struct {
	Refreshed, Configured, Built bool
}

const progressRecord = "build-progress"

// begin opens the project for a step that builds or tests.
func begin(w workspace.Workspace) (p *project, done progress, err error) {
	_, err = w.Load(progressRecord, &done)
	return open(w), done, err
}

// Build configures the project, once in a cell, and builds it.
func Build(ctx context.Context, w workspace.Workspace, step plan.Build) (err error) {
	p, done, err := begin(w)
	if err != nil {
		return err
	}
	if err := p.check(); err != nil {
		return err
	}
	if err := p.refresh(ctx, &done); err != nil {
		return err
	}
	restore, err := p.startable()
	defer func() { err = errors.Join(err, restore()) }()
	if err != nil {
		return err
	}
	if !done.Configured {
		w.Progress("configuring")
		if err := p.system.configure(ctx); err != nil {
			return err
		}
		done.Configured = true
		if err := w.Save(progressRecord, done); err != nil {
			return err
		}
	}
	w.Progress("building")
	// What is installed or packed must be as the linker left it. These targets begin with the default one anyway.
	if own := p.buildStep(step); w.ForWindows() && slices.ContainsFunc(own.targets, installs) {
		if err := errors.Join(p.system.build(ctx, buildStep{args: own.args}), restore()); err != nil {
			return err
		}
	}
	if err := p.system.build(ctx, p.buildStep(step)); err != nil {
		return err
	}
	done.Built = true
	return w.Save(progressRecord, done)
}

// BuildScript runs a script in place of the system's own commands.
func BuildScript(ctx context.Context, w workspace.Workspace, script proc.Command) (err error) {
	p, done, err := begin(w)
	if err != nil {
		return err
	}
	if err := p.refresh(ctx, &done); err != nil {
		return err
	}
	w.Progress("building")
	if g, isGo := p.system.(golang); isGo {
		if err := g.configure(ctx); err != nil {
			return err
		}
		markCgo(w, script.Env)
	}
	p.dir, p.w.Env = script.Dir, workspace.Freeze(script.Env)
	restore, err := p.startable()
	defer func() { err = errors.Join(err, restore()) }()
	if script.Env = p.w.Env.Copy(); err != nil {
		return err
	}
	if err := p.watch(ctx, script); err != nil {
		return err
	}
	if w.Uses(facts.Rust) {
		if err := cargoOf(p).publish("*"); err != nil {
			return err
		}
	}
	done.Built = true
	return w.Save(progressRecord, done)
}
