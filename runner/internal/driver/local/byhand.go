package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"example.com/specc/runner/internal/cell"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// visit is one cell that is built for the user to work in.
type visit struct {
	Request
	player *player
	cell   *cell.Visit
	log    *os.File
	// progress is nil outside of a wait.
	progress *progress
	// next is the first step that has been neither played nor passed over.
	next int
	// stopped is the signal that has ended a wait, if one has.
	stopped os.Signal
}

// visit holds the cell that the request names for as long as work takes, and leaves no process behind.
func (r Request) visit(ctx context.Context, work func(*visit) (int, error)) (status int, err error) {
	t, err := r.onlyTask()
	if err != nil {
		return exitUnable, err
	}
	needs, _ := needsOf(t, nil)
	v := &visit{Request: r, player: r.player(t, gitFacts(ctx, r.Root, r.Env), needs)}
	p := v.player
	if err := v.checkMachine(ctx); err != nil {
		return exitUnable, err
	}
	unlock, err := lock(p.runner.Private)
	if err != nil {
		return exitUnable, fmt.Errorf("%s: %w", t.cell.ID, err)
	}
	defer unlock()
	if v.cell, err = p.runner.Visit(); err == nil {
		err = p.resetWorkspace()
	}
	if err == nil {
		v.log, err = v.cell.Out().OpenLog(logFile)
	}
	if err != nil {
		return exitUnable, err
	}
	defer v.log.Close()
	p.runner.Log, p.instead = v.log, v.cell.Step
	p.runner.Progress = func(status string) {
		if v.progress != nil {
			v.progress.update(v.id(), status)
		}
	}

	// No signal may cut the tidying short. Each wait listens for itself.
	ignored := make(chan os.Signal, 1)
	signal.Notify(ignored, endingSignals...)
	defer signal.Stop(ignored)
	defer proc.StartWatchdog().Dismiss()
	defer proc.AdoptOrphans()()
	status, err = work(v)
	left := v.cell.Leave(ctx, p.cellEnv())
	if number, interrupted := v.stopped.(syscall.Signal); interrupted {
		return 128 + int(number), left
	}
	return status, errors.Join(err, left)
}

var endingSignals = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}

// onlyTask takes a cell's own id before the cells whose ids start with it.
func (r Request) onlyTask() (*task, error) {
	tasks, err := r.tasks()
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, t := range tasks {
		if t.cell.ID == r.Patterns[0] || len(tasks) == 1 {
			return t, nil
		}
		ids = append(ids, t.cell.ID)
	}
	return nil, fmt.Errorf("%q matches %d cells; name one of them:%s", r.Patterns[0], len(ids), listed(ids))
}

// listed puts the first few names on lines of their own.
func listed(names []string) (text string) {
	const most = 12
	for _, name := range names[:min(len(names), most)] {
		text += "\n  " + result.Printable(name)
	}
	if len(names) > most {
		text += fmt.Sprintf("\n  and %d more", len(names)-most)
	}
	return text
}

func (v *visit) id() string { return v.player.runner.Cell.ID }

func (v *visit) steps() []plan.Step { return v.player.runner.Job.Steps }

func (v *visit) say(format string, args ...any) {
	fmt.Fprintf(v.Stderr, "specc: "+format+"\n", args...)
}

func (v *visit) checkMachine(ctx context.Context) error {
	p := v.player
	if err := p.takeError(); err != nil || v.Host {
		return err
	}
	if container := p.runner.Cell.Target.Container; container != nil {
		return fmt.Errorf("%s runs in the container %s, which this command cannot enter; --host builds it on this machine", v.id(), container.Image)
	}
	reason, err := p.runner.Mismatch(ctx, p.cellEnv())
	if reason != "" {
		return fmt.Errorf("%s %s; --host builds it here anyway", v.id(), reason)
	}
	return err
}

// wait does work that shows its progress, writes to the log, and ends at a signal.
func (v *visit) wait(ctx context.Context, work func(context.Context) error) error {
	signals, done := make(chan os.Signal, 1), make(chan error)
	signal.Notify(signals, endingSignals...)
	defer signal.Stop(signals)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	progress := newProgress(v.Request, 1)
	defer progress.stop()
	v.progress = progress
	defer func() { v.progress = nil }()
	go func() { done <- work(ctx) }()
	select {
	case err := <-done:
		return err
	case v.stopped = <-signals:
		cancel()
		return errors.Join(<-done, ctx.Err())
	}
}

// stops lists the steps in whose place the user can work: each test step that
// would run. A job without one is entered after its last build, or else at its last script.
func (v *visit) stops() (stops []int) {
	steps := v.steps()
	afterBuild, lastScript := 0, len(steps)-1
	for index, step := range steps {
		switch {
		case step.Kind == plan.StepTest:
			stops = append(stops, index)
		case step.Kind == plan.StepBuild:
			afterBuild = index + 1
		case step.Kind == plan.StepRun && !step.Setup && step.If == "":
			lastScript = index
		}
	}
	v.player.setEnv(v.player.env)
	running := slices.DeleteFunc(slices.Clone(stops), func(index int) bool { return !v.player.holds(steps[index].If) })
	v.player.err = nil // a condition that reads a later step's results says nothing yet
	switch {
	case len(running) > 0:
		return running
	case len(stops) > 0:
		return stops[:1]
	}
	return []int{cmp.Or(afterBuild, lastScript)}
}

// enter plays the steps before one, but for those that test or measure, and returns what a test has there.
func (v *visit) enter(ctx context.Context, index int) (w workspace.Workspace, err error) {
	p, from := v.player, size(v.log)
	err = v.wait(ctx, func(ctx context.Context) error {
		if v.Verbose && v.next <= index {
			defer follow(v.log.Name(), v.Stderr)()
		}
		for ; v.next < index && ctx.Err() == nil; v.next++ {
			if kind := v.steps()[v.next].Kind; kind != plan.StepTest && kind != plan.StepBench && kind != plan.StepProfile {
				p.step(ctx, v.next)
			}
			if p.failed {
				return errors.New(p.failure)
			}
		}
		env, err := p.stepEnv(v.steps()[index])
		if err == nil {
			w, err = v.cell.Enter(ctx, cell.Invocation{Index: index, Env: env})
		}
		return err
	})
	if err != nil {
		return w, v.unbuilt(from, err)
	}
	return w, nil
}

func (v *visit) unbuilt(from int64, err error) error {
	return v.withLog(from, fmt.Errorf("%s could not be built: %w", v.id(), err))
}

// withLog shows the end of what the log has gained, and adds its place to an error.
func (v *visit) withLog(from int64, err error) error {
	if end := logEnd(v.log.Name(), span{0, from}); end != "" && v.stopped == nil && !v.Verbose {
		for line := range strings.Lines(end) {
			if line = strings.TrimRight(line, "\r\n"); line != "specc: "+v.player.failure {
				fmt.Fprintln(v.Stderr, result.Printable(line))
			}
		}
	}
	for _, note := range v.cell.Notes() {
		err = fmt.Errorf("%w\n  note: %s", err, result.Printable(note.String()))
	}
	if v.player.setupSkipped {
		err = fmt.Errorf("%w\n  the setup steps did not run; --setup runs them", err)
	}
	return fmt.Errorf("%w\n  log: %s", err, v.relative(v.log.Name()))
}
