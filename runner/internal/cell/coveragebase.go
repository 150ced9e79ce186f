package cell

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/checkout/baseline"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/instrument/coverage"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

// repeatInBase runs some of the cell's steps again, in the checkout of its base. Only a build's failure ends that.
func (s *session) repeatInBase(ctx context.Context, head workspace.Workspace, index int, steps []record) (done coverage.Repeated, err error) {
	// The steps' own limits are GitHub's to keep, and the change may be what mends a hang.
	limit := max(5*time.Minute, 5*time.Since(s.Began)).Round(time.Second)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	source := s.baselineFolder(index).Path("source")
	commit := baseline.Describe(ctx, head, source)
	if err := s.moveBaseline(ctx, head, source); err != nil {
		return done, say.Errorf("the base (%s) cannot be prepared: %w", commit, err)
	}
	paths, made := s.baselinePaths(index), s.madeBy(steps, head)
	defer proc.KillMarked(markOf(paths))
	s.Progress("measuring the base")
	fmt.Fprintf(head.Log, "measuring the base's coverage, %s\n", commit)

	// The base has yet to make what the head's steps have made, and must not write it over the head's.
	variables := func(own proc.Env) proc.Env {
		env := s.bare.Env.Copy()
		maps.Copy(env, own)
		for name, value := range env {
			if !strings.HasSuffix(name, "PATH") { // a search path gets both sides' folders
				env[name] = baseline.MoveChosen(value, head.Paths, paths, made)
			}
		}
		return env
	}
	for _, ran := range steps {
		planned := s.Job.Steps[ran.Index]
		for _, folder := range ran.Folders {
			if made(folder) {
				_ = owned.At(baseline.Move(folder, head.Paths, paths)).Make() // the step says what it lacks
			}
		}
		base, err := s.baselineWorkspace(ctx, head, index, variables(ran.Env), traitsOf(planned).Purpose)
		if err != nil {
			return done, say.Errorf("the base (%s) cannot be prepared: %w", commit, err)
		}
		base.Progress = func(status string) { s.Progress("base: " + status) }
		script := baseline.MoveChosen(ran.Script, head.Paths, paths, func(string) bool { return true })
		err = s.perform(ctx, base, planned, Invocation{Index: ran.Index, Script: script, Dir: moved(ran.Dir, head, base)})
		switch {
		case ctx.Err() != nil:
			return done, say.Errorf("the base (%s) did not finish its steps in %s", commit, say.Own(limit.String()))
		case err == nil || ran.failed():
		case traitsOf(planned).Purpose == workspace.Building:
			return done, say.Errorf("the base (%s) does not build: %w", commit, err)
		default:
			done.Failure = cmp.Or(done.Failure, say.Of(err))
		}
	}
	done.Workspace, err = s.baselineWorkspace(ctx, head, index, variables(nil), workspace.Judging)
	return done, err
}

// madeBy tells the paths that the steps have written in the head's checkout from those that were set up for them.
func (s *session) madeBy(steps []record, head workspace.Workspace) func(path string) bool {
	first := slices.IndexFunc(s.Steps, func(ran record) bool { return len(steps) > 0 && ran.Index == steps[0].Index })
	// A local run may find its build up to date.
	compiles, _ := wrapper.Compiles(head) // the head's coverage was read from them
	return func(path string) bool {
		return first >= 0 && disk.Modified(path).After(s.Steps[first].Began) ||
			slices.ContainsFunc(compiles, func(c wrapper.Compile) bool { return disk.Holds(path, c.Output) })
	}
}
