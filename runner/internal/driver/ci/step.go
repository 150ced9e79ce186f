package ci

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/cell"
	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/report"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// runner finds the job's cell, and the step of it that the workflow names.
func (j job) runner(number string) (*cell.Runner, cell.Invocation, error) {
	index, _ := strconv.Atoi(number)
	planned, c := j.cell()
	if c == nil || index < 0 || index >= len(planned.Steps) {
		return nil, cell.Invocation{}, fmt.Errorf("the runner knows no step %s of a cell %q; run `specc generate` and commit its files", number, j.env["SPECC_CELL"])
	}
	github := workspace.Paths{Root: j.env["GITHUB_WORKSPACE"]}
	root, err := realFolder(github.Abs(workspace.Resolve(c, planned.Values, j.env).Text(c.Checkout)))
	return &cell.Runner{
		Job: planned, Cell: c, Again: j.again(c),
		Root:    root,
		Private: j.temp().Sub(cellFolder),
		CI:      true, MayChangeMachine: true, InContainer: c.Target.Container != nil, Parallel: runtime.NumCPU(),
		Log: j.log, Progress: func(string) {},
	}, cell.Invocation{Index: index, Env: j.env}, err
}

// realFolder makes a folder and names it as tools will: a machine's work folder may be a link to another disk.
func realFolder(path string) (string, error) {
	if err := owned.At(path).Make(); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// again is the command that reproduces a cell on a laptop.
func (j job) again(c *plan.Cell) string {
	words := []string{"specc", "run", c.ID}
	event := j.event()
	if name := j.env["GITHUB_EVENT_NAME"]; j.plan.DependsOnEvent(name) {
		words = append(words, "--event", name)
	}
	for _, input := range j.plan.Inputs {
		if value, given := event.Inputs[input.Name]; given && input.Event == "workflow_dispatch" && fmt.Sprint(value) != string(input.Default) {
			words = append(words, "--input", fmt.Sprintf("%s=%v", input.Name, value))
		}
	}
	return argv.Quote(words...)
}

func (j job) step(ctx context.Context, number, scriptFile string) error {
	r, call, err := j.runner(number)
	if err != nil {
		return err
	}
	step := r.Job.Steps[call.Index]
	if step.Kind == plan.StepFinish {
		return j.finish(ctx, r)
	}
	if step.Script != "" {
		script, readErr := os.ReadFile(scriptFile)
		call.Script = withoutPreface(string(script), step.Preface)
		if call.Dir, err = os.Getwd(); err != nil || readErr != nil {
			return errors.Join(err, readErr)
		}
	}
	if err := r.Step(ctx, call); errors.As(err, new(cell.StepError)) {
		return errShown
	} else if err != nil {
		return err
	}
	return nil
}

// announce is a step that tells the actions after it what a step of the plan needs.
func (j job) announce(ctx context.Context, number string, what func(*cell.Runner, context.Context, cell.Invocation) error) error {
	if err := j.recallPlan(); err != nil {
		return err
	}
	r, call, err := j.runner(number)
	if err != nil {
		return err
	}
	return what(r, ctx, call)
}

func (j job) finish(ctx context.Context, r *cell.Runner) error {
	failure := map[string]say.Own{"failure": "a step that specc does not run has failed", "cancelled": "the job was cancelled, or ran out of time"}
	outcome, err := r.Finish(ctx, j.env, say.Plain(failure[j.env["SPECC_JOB_STATUS"]]))
	if err != nil {
		return err
	}
	endFence := actions.Fence(j.log)
	outcome.Result.Print(j.log, result.Style{})
	endFence()
	err = errors.Join(
		j.output("results", r.Out().Path(), "slug", r.Cell.Slug()),
		actions.Append(j.env["GITHUB_STEP_SUMMARY"], report.CellSummary(&outcome.Result)),
	)
	if err == nil && outcome.Result.Status == result.Failed {
		return errShown
	}
	return err
}
