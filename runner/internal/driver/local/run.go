package local

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/cell"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
)

// Exit statuses.
const (
	exitFailed      = 1
	exitUnable      = 2
	exitInterrupted = 130
)

var errLocked = errors.New("another run is working on this cell")

// lock keeps two runs out of one cell's folder.
func lock(folder owned.Folder) (unlock func(), err error) {
	if unlock, err = folder.Lock(); errors.Is(err, owned.ErrLocked) {
		return nil, errLocked
	}
	return unlock, err
}

// Run runs the selected cells, prints their results and returns the exit status.
func Run(ctx context.Context, r Request) (status int, err error) {
	tasks, err := r.tasks()
	if errors.Is(err, errNothingFailed) {
		fmt.Fprintln(r.Stderr, "Nothing failed last time, so there is nothing to run.")
		if r.JSON {
			return 0, r.printResults(nil)
		}
		return 0, nil
	} else if err != nil {
		return exitUnable, err
	}
	r.watchdog = proc.StartWatchdog()
	killLeftovers := proc.AdoptOrphans()
	progress := newProgress(r, len(tasks))
	r.schedule(ctx, tasks, progress)
	progress.stop()
	killLeftovers()
	r.watchdog.Dismiss()

	if r.Test != "" && ctx.Err() == nil && !r.InContainer {
		if err := r.noTest(tasks); err != nil {
			return exitUnable, err
		}
	}
	r.judgeShards(tasks)
	if err := r.printResults(tasks); err != nil {
		return exitUnable, err
	}
	some := func(test func(*task) bool) bool { return slices.ContainsFunc(tasks, test) }
	switch {
	case ctx.Err() != nil:
		return exitInterrupted, nil
	case some(func(t *task) bool { return t.status() == result.Failed && !t.outcome.Lacking && !t.tolerated }):
		return exitFailed, nil
	case some(func(t *task) bool { return t.status() == result.Failed && t.outcome.Lacking }):
		return exitUnable, nil
	case !some(func(t *task) bool { return t.status() != result.Skipped }):
		return exitUnable, errors.New("no cell could run here")
	}
	return 0, nil
}

func (t *task) status() result.Status { return t.outcome.Result.Status }

func (r Request) tasks() ([]*task, error) {
	picks, err := r.picks()
	if err = errors.Join(err, r.checkTest()); err != nil {
		return nil, err
	}
	if len(picks) == 0 {
		return nil, errors.New("there is no managed job to run; give a job a `project` or a `matrix`")
	}
	if r.Failed {
		if picks, err = r.onlyFailed(picks); err != nil {
			return nil, err
		}
	}
	if _, err := givenInputs(r.Inputs, picks); err != nil {
		return nil, err
	}
	tasks := make([]*task, len(picks))
	for i, p := range picks {
		tasks[i] = &task{pick: p, done: make(chan struct{})}
		given, err := givenInputs(r.inputsFor(p), picks)
		if err != nil {
			return nil, err
		}
		if tasks[i].inputs, err = inputsOf(p, given); err != nil {
			return nil, err
		}
	}
	for _, t := range tasks {
		t.leftOut = r.whyLeftOut(t, tasks)
	}
	return tasks, nil
}

// schedule starts each cell once the jobs that it needs have ended. One that
// measures has the machine to itself.
func (r Request) schedule(ctx context.Context, tasks []*task, progress *progress) {
	width := min(r.Jobs, len(tasks))
	facts := gitFacts(ctx, r.Root, r.Env)
	slots := make(chan struct{}, width)
	var running sync.WaitGroup
	for _, t := range inOrderOfNeeds(tasks) {
		r := r
		r.Host, t.facts = r.Host || t.failed.Host, facts
		t.needs, t.upstream = needsOf(t, tasks)
		p := r.player(t, t.facts, t.needs)
		p.standing = t.upstream
		p.runner.Parallel = (runtime.NumCPU() + width - 1) / width
		if cell.RunsAlone(t.job) {
			running.Wait()
			p.runner.Parallel = runtime.NumCPU()
			r.attempt(ctx, t, p, progress)
			continue
		}
		slots <- struct{}{}
		running.Go(func() {
			r.attempt(ctx, t, p, progress)
			<-slots
		})
	}
	running.Wait()
}

func (r Request) attempt(ctx context.Context, t *task, p *player, progress *progress) {
	defer close(t.done)
	if ctx.Err() != nil {
		t.settle(result.Skipped, context.Cause(ctx).Error(), p.runner.Again)
		return
	}
	p.runner.Progress = func(status string) { progress.update(t.cell.ID, status) }
	if skip, err := r.runTask(ctx, t, p); err != nil {
		if t.settle(result.Failed, err.Error(), p.runner.Again); ctx.Err() == nil && !errors.Is(err, errLocked) {
			r.rememberWhole(t)
		}
	} else if skip != "" {
		t.settle(result.Skipped, skip, p.runner.Again)
	}
	t.tolerated = p.text(t.job.ContinueOnError) == "true"
	t.noteIfTolerated()
	progress.finish(t.cell.ID, t.status())
}

func (t *task) noteIfTolerated() {
	if t.tolerated && t.status() == result.Failed {
		t.outcome.Result.Note("the job has continue-on-error, so this does not fail the run")
	}
}
