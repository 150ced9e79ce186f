package cell

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/step/buildsys"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// rehearse gives visit a workspace whose private folders are thrown away, so that the checkout stays as it is.
func (r *Runner) rehearse(env proc.Env, visit func(w *workspace.Workspace) error) error {
	folder, err := owned.Temporary("specc-")
	if err != nil {
		return err
	}
	defer func() { _ = folder.Discard() }()
	w := r.workspace(env, &result.Cell{})
	w.Scratch, w.Keep, w.Log, w.Progress = folder, folder, io.Discard, func(string) {}
	return visit(w)
}

// Mismatch says why this machine is not the one that the cell needs.
func (r *Runner) Mismatch(ctx context.Context, env proc.Env) (reason string, err error) {
	err = r.rehearse(env, func(w *workspace.Workspace) error {
		reason = host.Mismatch(ctx, w)
		return nil
	})
	return reason, err
}

// Describe lists the variables that the cell adds to env, and the commands of its built-in steps by index.
func (r *Runner) Describe(ctx context.Context, env proc.Env) (variables []string, commands map[int][]string, err error) {
	commands = map[int][]string{}
	err = r.rehearse(env, func(w *workspace.Workspace) error {
		for _, variable := range r.Cell.Env {
			w.Env[variable.Name] = w.Expand(variable.Value)
		}
		for _, folder := range slices.Backward(w.Words(r.Cell.Path)) {
			w.Env.Prepend("PATH", w.Abs(folder))
		}
		if err := configure(ctx, w, plan.StepTest); err != nil {
			return err
		}
		if err := buildsys.Environ(w); err != nil {
			return err
		}
		tidy := strings.NewReplacer(w.Scratch.Path(), r.scratch().Path(), env["PATH"], "$PATH").Replace
		for _, name := range slices.Sorted(maps.Keys(w.Env)) {
			if w.Env[name] != env[name] {
				variables = append(variables, name+"="+tidy(w.Env[name]))
			}
		}
		if flags := slices.Concat(w.Extras.CompilerFlags, w.Extras.RustFlags); len(flags) > 0 {
			variables = append(variables, "added to every compile: "+tidy(proc.Quote(flags...)))
		}
		for index, step := range r.Job.Steps {
			if action := r.Cell.Actions[index]; step.Script == "" && (action.Build != nil || action.Test != nil) {
				for _, command := range buildsys.Describe(w, action) {
					commands[index] = append(commands[index], tidy(command))
				}
			}
		}
		return nil
	})
	return variables, commands, err
}
