package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/specc/internal/base/owned"
	"example.com/specc/internal/base/scalar"
	"example.com/specc/runner/internal/cell"
	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

// player is GitHub's runner for one cell.
type player struct {
	*scope
	runner *cell.Runner
	// machine is this machine's variables, with those that GitHub sets.
	machine proc.Env
	// env is the workflow's and the job's, and what steps have added through GITHUB_ENV.
	env  proc.Env
	path []string
	temp owned.Folder
	// instead carries out the steps in the runner's place, if it is set.
	instead func(context.Context, cell.Invocation) error

	failure string
	// afterFailure is the part of the log that steps wrote after one had failed.
	afterFailure span
	passedOver   []string
	setupSkipped bool
}

// span is a part of a file, in bytes.
type span struct{ from, to int64 }

func size(file *os.File) int64 {
	end, _ := file.Seek(0, io.SeekEnd) // a log that cannot be measured is not shown
	return end
}

// play runs the cell's steps and then judges it.
func (p *player) play(ctx context.Context, log *os.File) (cell.Outcome, error) {
	p.runner.Log = log
	job := p.runner.Job
	limited, cancel, err := p.limit(ctx, job.TimeoutMinutes, "the job")
	if err != nil {
		return cell.Outcome{}, err
	}
	defer cancel()
	last := len(job.Steps) - 1
	for index := range last {
		if limited.Err() != nil {
			p.failure = cmp.Or(p.failure, context.Cause(limited).Error())
			break
		}
		failed := p.failed
		if p.step(limited, index); p.failed && !failed {
			p.afterFailure.from = size(log)
		}
	}
	if p.failed {
		p.afterFailure.to = size(log)
	}

	env, err := p.stepEnv(job.Steps[last])
	if err != nil {
		return cell.Outcome{}, err
	}
	p.runner.Progress("judging")
	outcome, err := p.runner.Finish(ctx, env, say.Foreign(p.failure))
	if len(p.passedOver) > 0 {
		outcome.Result.Note("passed over, since only GitHub can run them: %s", strings.Join(p.passedOver, ", "))
	}
	if p.setupSkipped {
		outcome.Result.Note("the setup steps did not run; --setup runs them")
	}
	return outcome, err
}

func (p *player) step(ctx context.Context, index int) {
	step := p.runner.Job.Steps[index]
	record := map[string]any{"outcome": "skipped", "conclusion": "skipped", "outputs": map[string]any{}}
	env, err := p.stepEnv(step)
	if runs := p.holds(step.If); runs && (err != nil || p.carriedOut(step)) || p.err != nil {
		if err == nil {
			record["outputs"], err = p.run(ctx, index, env)
		}
		forgiven := err != nil && p.text(step.ContinueOnError) == "true"
		err = errors.Join(err, p.takeError())
		record["outcome"], record["conclusion"] = status(err == nil), status(err == nil || forgiven)
		if err != nil {
			fmt.Fprintln(p.runner.Log, "specc:", err)
		}
		if err != nil && !forgiven {
			p.failed, p.failure = true, cmp.Or(p.failure, err.Error())
		}
	}
	if step.ID != "" {
		p.contexts["steps"].(map[string]any)[step.ID] = record
	}
}

// carriedOut reports whether a local run does the step, and remembers one that it does not.
func (p *player) carriedOut(step plan.Step) bool {
	switch {
	case step.Kind == plan.StepUses:
		p.passedOver = append(p.passedOver, string(step.Name))
	case step.Setup && !p.runner.MayChangeMachine:
		p.setupSkipped = true
	default:
		return true
	}
	return false
}

// stepEnv evaluates a step's variables, and gives it empty files for what it hands on.
func (p *player) stepEnv(step plan.Step) (proc.Env, error) {
	p.setEnv(p.env)
	visible := p.env.With()
	visible.Merge(p.variables(step.Env))
	p.setEnv(visible)

	env := p.machine.With()
	env.Merge(visible)
	env.Prepend("PATH", p.path...)
	problems := []error{p.takeError()}
	for _, name := range []string{"GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"} {
		env[name] = p.temp.Path("." + strings.ToLower(name))
		problems = append(problems, p.temp.WriteFile(env[name], nil))
	}
	return env, errors.Join(problems...)
}

func (p *player) run(ctx context.Context, index int, env proc.Env) (outputs map[string]any, err error) {
	step := p.runner.Job.Steps[index]
	name := p.text(step.Name)
	call := cell.Invocation{Index: index, Env: env}
	if step.Script != "" {
		call.Script = p.text(step.Script)
		if call.Dir, err = p.folderOf(step); err != nil {
			return nil, fmt.Errorf("the working-directory of %q: %w", name, err)
		}
	}
	ctx, cancel, err := p.limit(ctx, step.TimeoutMinutes, "the step")
	if err != nil {
		return nil, err
	}
	defer cancel()
	if step.Kind != plan.StepStart && step.Kind != plan.StepPrepare {
		fmt.Fprintf(p.runner.Log, "%s%s\n", stepHeading, name)
		p.runner.Progress(name)
	}
	perform := p.runner.Step
	if p.instead != nil {
		perform = p.instead
	}
	err = perform(ctx, call)
	outputs, readErr := p.readFiles(env)
	return outputs, errors.Join(err, readErr)
}

func (p *player) folderOf(step plan.Step) (string, error) {
	folder := p.text(step.WorkingDirectory)
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(p.workspace, folder)
	}
	return filepath.EvalSymlinks(folder)
}

// limit applies a timeout-minutes.
func (p *player) limit(ctx context.Context, minutes plan.Text, what string) (context.Context, context.CancelFunc, error) {
	text := p.text(minutes)
	if err := p.takeError(); err != nil || text == "" {
		return ctx, func() {}, err
	}
	count, ok := scalar.Number(text)
	if !ok {
		return nil, nil, fmt.Errorf("timeout-minutes must be a number, not %q", text)
	}
	nanoseconds := count * float64(time.Minute)
	// GitHub takes 0, which is what a number input left empty gives, for no limit.
	if nanoseconds <= 0 || nanoseconds >= math.MaxInt64 {
		return ctx, func() {}, nil
	}
	cause := fmt.Errorf("%s timed out (timeout-minutes: %s)", what, text)
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(nanoseconds), cause)
	return ctx, cancel, nil
}

// readFiles takes over what a step has written for the later ones. It may have removed the files.
func (p *player) readFiles(env proc.Env) (map[string]any, error) {
	unreadable := func(err error) bool { return err != nil && !errors.Is(err, fs.ErrNotExist) }
	exported, err := actions.ReadPairs(env["GITHUB_ENV"])
	if unreadable(err) {
		return nil, fmt.Errorf("GITHUB_ENV: %w", err)
	}
	p.env.Merge(exported)
	folders, err := os.ReadFile(env["GITHUB_PATH"])
	if unreadable(err) {
		return nil, err
	}
	for _, folder := range strings.FieldsFunc(string(folders), func(r rune) bool { return r == '\n' || r == '\r' }) {
		p.path = slices.Insert(p.path, 0, folder)
	}
	written, err := actions.ReadPairs(env["GITHUB_OUTPUT"])
	if unreadable(err) {
		return nil, fmt.Errorf("GITHUB_OUTPUT: %w", err)
	}
	outputs := map[string]any{}
	for name, value := range written {
		outputs[name] = value
	}
	return outputs, nil
}
