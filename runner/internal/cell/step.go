package cell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"example.com/specc/internal/base/wait"
	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/instrument/cache"
	"example.com/specc/runner/internal/instrument/sanitizer"
	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step/buildsys"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// Step carries out any step but the last, which is Finish.
func (r *Runner) Step(ctx context.Context, call Invocation) error {
	s, err := r.open(call.Env)
	if err != nil {
		return err
	}
	step := r.Job.Steps[call.Index]
	s.bare.FirstStep = !slices.ContainsFunc(r.Job.Steps[:call.Index], func(earlier plan.Step) bool {
		return earlier.Kind != plan.StepStart && earlier.Kind != plan.StepPrepare
	})
	s.Steps = append(s.Steps, s.recordOf(call))
	if err := s.save(); err != nil {
		return err
	}

	before := s.seen()
	endFence := s.fence(step.Kind)
	w, err := s.workspaceFor(ctx, step)
	if err == nil {
		err = s.perform(ctx, w, step, call)
	}
	var findings []result.Finding
	if step.Kind != plan.StepStart && step.Kind != plan.StepPrepare && !step.Setup {
		var collectErr error
		findings, collectErr = sanitizer.Collect(w)
		if err == nil && len(findings) > 0 {
			err = findingsReason(findings).Err()
		}
		if collectErr != nil {
			s.Fault, err = say.Stored(say.Of(collectErr)), errors.Join(err, collectErr)
		}
	}
	endFence()

	s.end(err)
	s.annotate(step, before, findings, err)
	if saveErr := s.save(); saveErr != nil || err == nil {
		return saveErr
	}
	return StepError{err}
}

// StepError is a failure that the cell has recorded and shown. Any other error is the runner's own.
type StepError struct{ error }

func (s *session) recordOf(call Invocation) record {
	step := s.Job.Steps[call.Index]
	if step.Kind != plan.StepBuild {
		return record{Index: call.Index}
	}
	// The step that repeats the build may have other values for any step's variables.
	own := proc.Env{}
	for _, other := range s.Job.Steps {
		for _, variable := range other.Env {
			if value, set := call.Env[variable.Name]; set {
				own[variable.Name] = value
			}
		}
	}
	return record{Index: call.Index, Script: call.Script, Dir: call.Dir, Env: own}
}

func (s *session) end(err error) {
	last := &s.Steps[len(s.Steps)-1]
	last.Ended = true
	if err != nil {
		last.Error = say.Stored(say.Of(err).Introduced(say.Sprintf("in the step %q: ", say.Own(s.Job.Steps[last.Index].Name))))
		s.Lacking = s.Lacking || lacking(err)
	}
	if errors.Is(err, buildsys.ErrNoTests) {
		s.Fault = last.Error
	}
}

func lacking(err error) bool {
	_, missing := errors.AsType[*host.MissingError](err)
	return missing || errors.Is(err, exec.ErrNotFound)
}

// fence keeps GitHub from reading commands in what builds and tests print. A
// plain `run` may issue them, so there only the runner's own output is held back and fenced.
func (s *session) fence(kind plan.StepKind) (end func()) {
	switch {
	case !s.CI:
		return func() {}
	case kind != plan.StepRun:
		return actions.Fence(s.Log)
	}
	var held bytes.Buffer
	s.bare.Log = &held
	return func() {
		if held.Len() > 0 {
			defer actions.Fence(s.Log)()
			fmt.Fprint(s.Log, &held)
		}
	}
}

func purposeOf(kind plan.StepKind) workspace.Purpose {
	return map[plan.StepKind]workspace.Purpose{plan.StepBuild: workspace.Building, plan.StepTest: workspace.Testing}[kind]
}

// workspaceFor leaves the steps that ready the machine without instruments.
func (s *session) workspaceFor(ctx context.Context, step plan.Step) (workspace.Workspace, error) {
	switch {
	case step.Kind == plan.StepStart, step.Kind == plan.StepPrepare, step.Setup:
		return s.bare, nil
	case step.Kind != plan.StepRun:
		if err := s.checkMachine(ctx); err != nil {
			return s.bare, err
		}
	}
	return instrument(ctx, s.bare, purposeOf(step.Kind))
}

func (s *session) perform(ctx context.Context, w workspace.Workspace, step plan.Step, call Invocation) error {
	switch step.Kind {
	case plan.StepStart:
		return nil
	case plan.StepPrepare:
		return s.prepare(ctx)
	case plan.StepTest:
		return s.test(ctx, w, call)
	}
	return retry(ctx, w, s.Cell.Actions[call.Index].Retry, func() error {
		switch step.Kind {
		case plan.StepRun:
			return s.runScript(ctx, w, call)
		case plan.StepBuild:
			return s.build(ctx, w, call)
		}
		return s.measure(ctx, w, call)
	})
}

func (s *session) prepare(ctx context.Context) error {
	if err := s.exportPath(); err != nil {
		return err
	}
	if err := host.Prepare(ctx, s.bare); err != nil {
		return err
	}
	w, err := merge(ctx, s.bare, host.Environ, cache.Configure)
	if err != nil {
		return err
	}
	return errors.Join(s.exportToolchain(w), cache.Announce(ctx, w))
}

func (s *session) script(w workspace.Workspace, call Invocation) proc.Script {
	return proc.Script{Text: call.Script, Dir: call.Dir, Shell: w.Text(s.Cell.Actions[call.Index].Shell), Container: s.InContainer}
}

func (s *session) command(w workspace.Workspace, call Invocation) (proc.Command, error) {
	command, err := s.script(w, call).Command(scriptEnv(w), w.Scratch)
	command.Stdout, command.Stderr = w.Log, w.Log
	return command, err
}

// runScript lets the script inherit the log itself: a pipe would hang on `server &`.
func (s *session) runScript(ctx context.Context, w workspace.Workspace, call Invocation) error {
	command, err := s.command(w, call)
	if err != nil {
		return err
	}
	command.Args = slices.Concat(w.Extras().Prefix, command.Args)
	command.Stdout, command.Stderr = s.Log, s.Log
	err = command.Run(ctx)
	if exit, ok := errors.AsType[*proc.ExitError](err); ok {
		exit.Program = say.Sprintf("the step %q", say.Own(s.Job.Steps[call.Index].Name))
	}
	return err
}

// scripted is false also for a `run` that the matrix leaves empty in this cell.
func scripted(call Invocation) bool { return strings.TrimSpace(call.Script) != "" }

func (s *session) build(ctx context.Context, w workspace.Workspace, call Invocation) error {
	if !scripted(call) {
		return buildsys.Build(ctx, w, *s.Cell.Actions[call.Index].Build)
	}
	command, err := s.command(w, call)
	if err != nil {
		return err
	}
	return buildsys.BuildScript(ctx, w, command)
}

func (s *session) test(ctx context.Context, w workspace.Workspace, call Invocation) error {
	action := s.Cell.Actions[call.Index]
	s.Result.Tests.BuildOnly = false
	again, err := retryOf(w, action.Retry)
	if err != nil {
		return err
	}
	suite := w.Text(action.Test.Suite)
	if s.withholds() {
		suite = string(action.Test.Suite) // its name leaves the job, so no value is filled in
	}
	return withCoverage(ctx, w, suite, func() error {
		if !scripted(call) {
			return buildsys.Test(ctx, w, *action.Test, again)
		}
		command, err := s.command(w, call)
		if err != nil {
			return err
		}
		return buildsys.TestScript(ctx, w, *action.Test, again, command)
	})
}

func retryOf(w workspace.Workspace, written plan.Retry) (buildsys.Retry, error) {
	attempts, attemptsErr := w.Count("retry", written.Attempts, 1)
	pause, waitErr := w.Duration("retry.wait", written.Wait, 0)
	return buildsys.Retry{Attempts: max(attempts, 1), Wait: pause}, errors.Join(attemptsErr, waitErr)
}

func retry(ctx context.Context, w workspace.Workspace, written plan.Retry, try func() error) error {
	again, err := retryOf(w, written)
	if err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		problems := len(w.Result.Problems)
		if err = try(); err == nil || attempt == again.Attempts || ctx.Err() != nil {
			return err
		}
		w.Result.Problems = w.Result.Problems[:problems]
		w.Note("attempt %d of %d failed: %v", attempt, again.Attempts, err)
		if err := wait.For(ctx, again.Wait); err != nil {
			return err
		}
	}
}
