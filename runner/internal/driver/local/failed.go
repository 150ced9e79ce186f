package local

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"example.com/specc/runner/internal/cell"
	"example.com/specc/runner/internal/result"
)

const failedFile = "failed.json"

// failures is what has failed in a cell, and has not passed since. It is kept
// beside the results, which a run of other tests replaces.
type failures struct {
	// Whole says that no choice of tests would repeat the failure.
	Whole bool
	Tests []string
	// These are the options of the run that failed.
	Event  string
	Inputs []string
	Host   bool
}

func (f failures) any() bool { return f.Whole || len(f.Tests) > 0 }

// lastFailures reports also whether the cell has ever run.
func (r Request) lastFailures(p pick) (last failures, ran bool) {
	data, err := os.ReadFile(cell.Folder(r.Root, p.cell).Path(failedFile))
	if errors.Is(err, fs.ErrNotExist) {
		return failures{}, false
	}
	if json.Unmarshal(data, &last) != nil {
		return failures{Whole: true}, true
	}
	return last, true
}

// errNothingFailed ends a run that has no more to do, which is no failure.
var errNothingFailed = errors.New("nothing failed last time")

// onlyFailed keeps the cells that failed last time, each with the event that it had unless one is given.
func (r Request) onlyFailed(picks []pick) (failed []pick, err error) {
	anyRan := false
	for _, p := range picks {
		last, ran := r.lastFailures(p)
		if anyRan = anyRan || ran; !last.any() {
			continue
		}
		if p.failed = last; r.Event == "" && last.Event != "" {
			p.event = last.Event
		}
		failed = append(failed, p)
	}
	switch {
	case !anyRan:
		return nil, fmt.Errorf("--failed repeats what failed in an earlier run, and there has been none; start with `specc %s`", r.verb())
	case len(failed) == 0:
		return nil, errNothingFailed
	}
	return failed, nil
}

// remember brings a cell's failures up to date. A run of some tests can clear only those.
func (r Request) remember(t *task) error {
	now := failures{Tests: t.outcome.FailedTests, Event: t.event, Inputs: r.inputsFor(t.pick), Host: r.Host}
	now.Whole = t.status() == result.Failed && len(now.Tests) == 0
	if last, _ := r.lastFailures(t.pick); t.outcome.Result.Partial || t.outcome.CutShort {
		if !now.any() {
			now.Event, now.Inputs, now.Host = last.Event, last.Inputs, last.Host
		}
		now.Whole = now.Whole || last.Whole && t.outcome.Result.Partial
		now.Tests = slices.Concat(now.Tests, t.unjudged(last))
	}
	slices.Sort(now.Tests)
	if now.Tests = slices.Compact(now.Tests); now.Whole {
		now.Tests = nil
	}
	return r.keepFailures(t, now)
}

// unjudged lists the earlier failures that this run has neither repeated nor cleared.
func (t *task) unjudged(last failures) []string {
	return slices.DeleteFunc(slices.Clone(last.Tests), func(name string) bool {
		_, judged := slices.BinarySearch(t.outcome.Tests.Judged, name)
		return judged
	})
}

func (r Request) keepFailures(t *task, now failures) error {
	data, _ := json.Marshal(now) // plain data
	return cell.Folder(r.Root, t.cell).WriteFile(failedFile, data)
}

// rememberWhole is for a cell that has failed outside its steps.
func (r Request) rememberWhole(t *task) {
	if cell.MakeOutputs(r.Root) == nil {
		_ = r.keepFailures(t, failures{Whole: true, Event: t.event, Inputs: r.inputsFor(t.pick), Host: r.Host}) // the cell has a failure to show
	}
}
