package cell

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/workspace"
)

// rehearse gives visit a workspace whose private folders are thrown away, so that the checkout stays as it is.
func (r *Runner) rehearse(env proc.Env, visit func(w workspace.Workspace) error) error {
	folder, err := owned.Temporary("specc-")
	if err != nil {
		return err
	}
	defer func() { _ = folder.Discard() }()
	paths := r.paths()
	paths.Scratch, paths.Keep = folder, folder
	w := r.workspace(paths, env, &result.Cell{})
	w.Log, w.Progress = io.Discard, func(string) {}
	return visit(w)
}

// Mismatch says why this machine is not the one that the cell needs.
func (r *Runner) Mismatch(ctx context.Context, env proc.Env) (reason string, err error) {
	err = r.rehearse(env, func(w workspace.Workspace) error {
		reason = host.Mismatch(ctx, w)
		return nil
	})
	return reason, err
}

// Describe lists the variables that the cell adds to env, and the commands of its built-in steps by index.
func (r *Runner) Describe(ctx context.Context, env proc.Env) (variables []string, commands map[int][]string, err error) {
	commands = map[int][]string{}
	err = r.rehearse(env, func(w workspace.Workspace) error {
		w = withSpecVariables(w)
		for _, folder := range slices.Backward(w.Words(r.Cell.Path)) {
			w = w.With(w.OnPath(w.Abs(folder)))
		}
		w.Purpose = workspace.Testing
		w, err := merge(ctx, w, contributors(unwrapped)...)
		if err != nil {
			return err
		}
		tidy := strings.NewReplacer(w.Scratch.Path(), r.paths().Scratch.Path(), env["PATH"], "$PATH").Replace
		for _, name := range slices.Sorted(maps.Keys(w.Env.Copy())) {
			if w.Env.Get(name) != env[name] {
				variables = append(variables, name+"="+tidy(w.Env.Get(name)))
			}
		}
		if flags := slices.Concat(w.Extras().CompilerFlags, w.Extras().RustFlags); len(flags) > 0 {
			variables = append(variables, "added to every compile: "+tidy(argv.Quote(flags...)))
		}
		for index, planned := range r.Job.Steps {
			if kind := kindOf(planned); kind != nil && planned.Script == "" {
				for _, command := range kind.Describe(w, r.Cell.Actions[index]) {
					commands[index] = append(commands[index], tidy(command))
				}
			}
		}
		return nil
	})
	return variables, commands, err
}

// unwrapped takes the wrapper's place, so that a description names the real compilers.
func unwrapped(context.Context, workspace.Workspace) (workspace.Additions, error) {
	return workspace.Additions{}, nil
}
