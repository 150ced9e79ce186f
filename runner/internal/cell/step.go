package cell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"example.com/specc/runner/internal/checkout/baseline"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/instrument/cache"
	"example.com/specc/runner/internal/instrument/sanitizer"
	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// Step carries out any step but the last, which is Finish.
func (r *Runner) Step(ctx context.Context, call Invocation) error {
	s, err := r.open(call.Env)
	if err != nil {
		return err
	}
	planned := r.Job.Steps[call.Index]
	s.bare.FirstStep = isFirstOfSpec(r.Job.Steps, call.Index)
	s.bare.Deadline = deadline(s.Began, r.Job.TimeoutMinutes, deadline(time.Now(), planned.TimeoutMinutes, time.Time{}))
	s.Steps = append(s.Steps, s.recordOf(call))
	// Until the first built-in step, any script or action may check out another commit.
	if s.CI && !s.Checked {
		s.Result.Commit, s.Result.Unrelated = baseline.Tested(ctx, s.bare)
	}
	if err := s.save(); err != nil {
		return err
	}

	before := s.seen()
	endFence := s.fence(planned.Kind)
	w, err := s.workspaceFor(ctx, planned)
	if err == nil {
		endTurn := s.takeTurn(planned)
		err = s.perform(ctx, w, planned, call)
		endTurn()
	}
	var findings []result.Finding
	if !readiesMachine(planned) {
		var collectErr error
		findings, collectErr = sanitizer.Collect(w)
		addAgain(w, findings, s.Result.Findings)
		if err == nil && len(findings) > 0 {
			err = findingsReason(findings).Err()
		}
		if collectErr != nil {
			s.Fault, err = say.Stored(say.Of(collectErr)), errors.Join(err, collectErr)
		}
	}
	endFence()

	s.end(err)
	s.annotate(planned, before, findings, err)
	if saveErr := s.save(); saveErr != nil || err == nil {
		return saveErr
	}
	return StepError{err}
}

// deadline is the earlier of another, which may be zero, and that of a timeout-minutes which is a plain number.
func deadline(began time.Time, minutes plan.Text, other time.Time) time.Time {
	limit, err := time.ParseDuration(string(minutes) + "m")
	if err != nil || limit <= 0 || !other.IsZero() && other.Before(began.Add(limit)) {
		return other
	}
	return began.Add(limit)
}

// isFirstOfSpec reports whether only specc's own steps come before a step.
func isFirstOfSpec(steps []plan.Step, index int) bool {
	return !slices.ContainsFunc(steps[:index], func(earlier plan.Step) bool {
		return earlier.Kind != plan.StepStart && earlier.Kind != plan.StepPrepare
	})
}

// isScripted overlooks the steps that set the machine up, and the actions that come before anything is built.
func isScripted(steps []plan.Step) bool {
	built := false
	return slices.ContainsFunc(steps, func(planned plan.Step) bool {
		built = built || kindOf(planned) != nil
		return !planned.Setup && (planned.Kind == plan.StepRun || planned.Kind == plan.StepUses && built)
	})
}

// StepError is a failure that the cell has recorded and shown. Any other error is the runner's own.
type StepError struct{ error }

func (s *session) recordOf(call Invocation) record {
	planned := s.Job.Steps[call.Index]
	if traitsOf(planned).Purpose != workspace.Building && (!s.comparesCoverage() || readiesMachine(planned)) {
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
	var folders []string
	for _, value := range call.Env {
		if info, err := os.Stat(value); err == nil && info.IsDir() && disk.Within(s.Root, value) {
			folders = append(folders, value)
		}
	}
	slices.Sort(folders)
	return record{Index: call.Index, Began: time.Now(), Script: call.Script, Dir: call.Dir, Env: own, Folders: folders}
}

func (s *session) end(err error) {
	last := &s.Steps[len(s.Steps)-1]
	last.Ended = true
	if err != nil {
		last.Error = say.Stored(say.Of(err).Introduced(say.Sprintf("in the step %q: ", say.Own(s.Job.Steps[last.Index].Name))))
		s.Lacking = s.Lacking || lacking(err)
	}
	if _, unforgivable := errors.AsType[step.Fault](err); unforgivable {
		s.Fault = last.Error
	}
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

// readiesMachine holds for the steps that run without instruments.
func readiesMachine(planned plan.Step) bool {
	return planned.Kind == plan.StepStart || planned.Kind == plan.StepPrepare || planned.Setup
}

func (s *session) workspaceFor(ctx context.Context, planned plan.Step) (workspace.Workspace, error) {
	if readiesMachine(planned) {
		return s.bare, nil
	}
	// A plain `run` may be what installs the compiler.
	if planned.Kind != plan.StepRun {
		if err := s.checkMachine(ctx); err != nil {
			return s.bare, err
		}
	}
	return instrument(ctx, s.bare, traitsOf(planned).Purpose)
}

func (s *session) perform(ctx context.Context, w workspace.Workspace, planned plan.Step, invocation Invocation) (err error) {
	switch planned.Kind {
	case plan.StepStart:
		return nil
	case plan.StepPrepare:
		return s.prepare(ctx)
	}
	call := s.callOf(w, invocation)
	if call.Retry, err = retryOf(w, call.Action.Retry); err != nil {
		return err
	}
	switch kind := kindOf(planned); {
	case planned.Kind == plan.StepRun:
		return retry(ctx, call, func() error { return s.runScript(ctx, planned, call) })
	case kind == nil:
		return say.Errorf("this runner knows no %s step", say.Own(planned.Kind))
	case kind.Traits().Alone && s.Only.Partial():
		w.Note("a partial run leaves out the %s steps", say.Own(planned.Kind))
		return nil
	case kind.Traits().Purpose == workspace.Building:
		return retry(ctx, call, func() error { return buildWatched(ctx, w, func() error { return kind.Run(ctx, call) }) })
	case kind.Traits().RetriesItself:
		return kind.Run(ctx, call)
	default:
		return retry(ctx, call, func() error { return kind.Run(ctx, call) })
	}
}

func (s *session) callOf(w workspace.Workspace, invocation Invocation) step.Call {
	action := s.Cell.Actions[invocation.Index]
	return step.Call{
		Workspace: w, Action: action, Label: s.Job.Steps[invocation.Index].Label, Withheld: s.withholds(), Earlier: func() []baseline.Turn { return slices.Clone(s.Turns) },
		Script:   proc.Script{Text: invocation.Script, Dir: invocation.Dir, Shell: w.Text(action.Shell), Container: s.InContainer},
		Baseline: func(ctx context.Context) (*step.Call, error) { return s.inBaseline(ctx, w, invocation) },
	}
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

// runScript lets the script inherit the log itself: a pipe would hang on `server &`.
func (s *session) runScript(ctx context.Context, planned plan.Step, call step.Call) error {
	command, err := call.Command()
	if err != nil {
		return err
	}
	command.Args = slices.Concat(call.Workspace.Extras().Prefix, command.Args)
	command.Stdout, command.Stderr = s.Log, s.Log
	err = runWatched(ctx, call.Workspace, planned, command)
	if exit, ok := errors.AsType[*proc.ExitError](err); ok {
		exit.Program = say.Sprintf("the step %q", say.Own(planned.Name))
	}
	return err
}
