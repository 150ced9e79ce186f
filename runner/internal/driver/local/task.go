package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.com/specc/internal/base/argv"
	"example.com/specc/runner/internal/cell"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
)

const (
	logFile     = "log.txt"
	stepHeading = "── "
)

// task is one cell of a local run.
type task struct {
	pick
	inputs, facts, needs map[string]any
	// done is closed once the fields below are set.
	done    chan struct{}
	outcome cell.Outcome
	outputs proc.Env
	// upstream is what became of the jobs that it needs, and of theirs.
	upstream standing
	// tolerated says that the job has continue-on-error, and passedOver that GitHub would skip it.
	tolerated, passedOver bool
	// leftOut is why --test has no use for the cell.
	leftOut string
	// log is the file with the cell's output, if it ran.
	log          string
	afterFailure span
}

// again is the command that repeats one cell of this run.
func (r Request) again(p pick) string {
	return argv.Quote(append([]string{"specc", r.verb()}, r.argsFor(p)...)...)
}

func (r Request) verb() string {
	if r.Trial {
		return "try"
	}
	return "run"
}

func (r Request) argsFor(p pick) []string {
	args := []string{p.cell.ID}
	if p.event != p.plan.DefaultEvent() {
		args = append(args, "--event", p.event)
	}
	for _, flag := range r.inputsFor(p) {
		args = append(args, "--input", flag)
	}
	if r.Host {
		args = append(args, "--host")
	}
	return args
}

// inputsFor lists the inputs that a cell's spec declares: those of the run that it repeats, and then this one's.
func (r Request) inputsFor(p pick) (flags []string) {
	for _, flag := range slices.Concat(p.failed.Inputs, r.Inputs) {
		for _, input := range declared(p.plan, p.event) {
			if sets := func(flag string) bool { return strings.HasPrefix(flag, input.Name+"=") }; sets(flag) {
				flags = append(slices.DeleteFunc(flags, sets), flag)
			}
		}
	}
	return flags
}

// player prepares the cell without touching the disk.
func (r Request) player(t *task, facts, needs map[string]any) *player {
	folder := cell.Folder(r.Root, t.cell)
	only := workspace.Selection{Pattern: r.Test, Names: t.failed.Tests}
	workspace, temp := r.Root, folder.Sub("temp")
	if filepath.Clean(string(t.cell.Checkout)) != "." {
		workspace = temp.Path("workspace")
	}
	p := &player{scope: newScope(t.pick, facts, t.inputs, needs, workspace, temp.Path()), temp: temp, machine: git.Detached(r.Env)}
	maps.Copy(p.machine, p.defaultVariables())
	p.env = p.variables(t.plan.Env)
	p.env.Merge(p.variables(t.job.Env))
	p.runner = &cell.Runner{
		Job: t.job, Cell: t.cell, Root: r.Root, Private: folder, Again: r.again(t.pick), Only: only,
		MayChangeMachine: r.Setup, InContainer: r.InContainer, Parallel: runtime.NumCPU(), Log: io.Discard, Progress: func(string) {},
	}
	return p
}

// cellEnv is the variables with which the machine is judged before the cell starts.
func (p *player) cellEnv() proc.Env {
	env := p.machine.With()
	env.Merge(p.env)
	for _, step := range p.runner.Job.Steps {
		for name, value := range p.variables(step.Env) {
			if strings.HasPrefix(name, "SPECC_VALUE_") {
				env[name] = value
			}
		}
	}
	p.err = nil // the step that holds the expression reports it
	return env
}

// checkCondition says why GitHub would skip the job. What only GitHub knows,
// such as a pull request's labels, must not keep a cell from being repeated.
func (r Request) checkCondition(t *task, p *player) (skip string) {
	unsure := p.needsGitHub(t.job.If)
	if p.holds(t.job.If) || unsure && !p.failed && !p.unmet && (slices.Contains(r.Patterns, t.cell.ID) || t.failed.any()) {
		return ""
	}
	t.passedOver, skip = true, "the job's `if` is false on "+t.event
	switch {
	case p.failed:
		return "a job that it needs did not pass"
	case p.unmet:
		return "a job that it needs was skipped"
	case unsure:
		return skip + "; naming the cell in full runs it anyway"
	}
	return skip
}

// runTask runs the cell, or finds why it cannot run here.
func (r Request) runTask(ctx context.Context, t *task, p *player) (skip string, err error) {
	skip = r.checkCondition(t, p)
	switch err := p.takeError(); {
	case err != nil:
		return "", err
	case skip != "" || t.leftOut != "":
		return cmp.Or(skip, t.leftOut), nil
	case t.cell.Target.Container != nil && !r.Host && !r.InContainer:
		return r.runInContainer(ctx, t, p)
	case !r.Host:
		if reason, err := p.runner.Mismatch(ctx, p.cellEnv()); reason != "" || err != nil {
			return reason + "; --host runs it here anyway", err
		}
	}
	p.standing = standing{}

	unlock, err := lock(p.runner.Private)
	if err != nil {
		return "", err
	}
	defer unlock()
	if err := r.playTask(ctx, t, p); err != nil || ctx.Err() != nil {
		return "", err
	}
	if r.Test == "" && t.status() != result.Failed && len(t.unjudged(t.failed)) > 0 {
		// It may still fail under another name, as a doctest does whose line has moved.
		whole := r.player(t, t.facts, t.needs)
		whole.runner, p.runner.Only.Names = p.runner, nil
		*p = *whole
		if err := r.playTask(ctx, t, p); err != nil || ctx.Err() != nil {
			return "", err
		}
		t.outcome.Result.Note("a test that failed last time is gone or skipped now, so all ran")
	}
	if t.status() == result.Skipped {
		return "", nil
	}
	return "", r.remember(t)
}

// playTask runs the cell here. One that has none of the tests that were asked for keeps its earlier results.
func (r Request) playTask(ctx context.Context, t *task, p *player) (err error) {
	if p.runner.Only.Partial() {
		end, asideErr := setAside(r.Root, t.cell, p.runner.Out())
		if asideErr != nil {
			return asideErr
		}
		defer func() { err = errors.Join(err, end(t.status() == result.Skipped)) }()
	}
	if err := errors.Join(p.runner.Reset(), p.resetWorkspace()); err != nil {
		return err
	}
	t.log = p.runner.Out().Path(logFile)
	log, err := p.runner.Out().OpenLog(logFile)
	if err != nil {
		return err
	}
	defer log.Close()
	if r.Verbose {
		defer follow(t.log, r.Stderr)()
	}
	t.outcome, err = p.play(ctx, log)
	t.outputs, t.afterFailure = p.variables(t.job.Outputs), p.afterFailure
	return err
}

// resetWorkspace empties the temporary folder. A checkout with a `path` gets a workspace with a link there.
func (p *player) resetWorkspace() error {
	if err := p.temp.Empty(); err != nil || p.workspace == p.runner.Root {
		return err
	}
	p.setEnv(p.env)
	path := p.text(p.runner.Cell.Checkout)
	link := disk.Abs(p.workspace, path)
	if relative, _ := filepath.Rel(p.workspace, link); !filepath.IsLocal(relative) {
		return fmt.Errorf("the checkout's path %q is outside the workspace, which actions/checkout refuses", path)
	}
	return errors.Join(p.takeError(), p.temp.Symlink(p.runner.Root, link))
}

// settle gives the task a result that no step has produced.
func (t *task) settle(status result.Status, reason, again string) {
	t.outcome = cell.Outcome{Result: result.New(t.cell.ID, again), Lacking: status == result.Failed}
	t.outcome.Result.Status, t.outcome.Result.Reason = status, say.Foreign(reason)
}
