package cell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/specc/runner/internal/instrument/coverage"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// finishCoverage passes over a cell that failed before it ran any test.
func (s *session) finishCoverage(ctx context.Context, w workspace.Workspace, index int, green bool) error {
	if !w.On.Coverage {
		return nil
	}
	plainTests := !slices.ContainsFunc(s.Job.Steps, isTest)
	if !green && len(s.Result.Coverage) == 0 && (!plainTests || coverage.LastCounted(w).IsZero()) {
		return nil
	}
	if s.Only.Partial() {
		w.Note("no coverage gate was judged: the coverage is only that of the tests that ran")
		return coverage.Finish(ctx, w, coverage.Ending{})
	}
	base, err := s.checkoutBaseline(ctx, w, index)
	end := coverage.Ending{Base: base}
	if green && s.comparesCoverage() {
		steps := s.measuredSteps(w)
		end.Repeat = func(ctx context.Context) (coverage.Repeated, error) { return s.repeatInBase(ctx, w, index, steps) }
		defer s.dropBaseline()
		spec := s.specIn(w.Root)
		if before := s.specIn(base); base != "" && before != "" && before != spec {
			w.Result.Warn("max-drop may have missed a drop: the spec has changed, and a test that it no longer runs is missing from the base too")
		}
		if !slices.ContainsFunc(steps, record.failed) {
			end.Steps = []any{spec, steps} // the spec has variables that the plan leaves to GitHub
		}
	}
	return errors.Join(err, coverage.Finish(ctx, w, end))
}

// specIn is the text of the files that state the job in a checkout. A called workflow has none there.
func (s *session) specIn(root string) (text string) {
	files := []string{s.Job.Source.File}
	for _, planned := range s.Job.Steps {
		files = result.AppendNew(files, planned.Source.File)
	}
	for _, file := range files {
		data, _ := os.ReadFile(filepath.Join(root, file))
		text += strings.ReplaceAll(string(data), "\r", "")
	}
	return text
}

func (s *session) comparesCoverage() bool {
	return s.Cell.Coverage != nil && s.Cell.Coverage.MaxDrop != ""
}

// measuredSteps lists those that have led to the cell's coverage. A step after
// the last test may upload something, and must not do that for the base.
func (s *session) measuredSteps(w workspace.Workspace) (steps []record) {
	plainTests, counted := !slices.ContainsFunc(s.Job.Steps, isTest), coverage.LastCounted(w)
	needed := 0
	for _, ran := range s.Steps {
		planned := s.Job.Steps[ran.Index]
		if readiesMachine(planned) || traitsOf(planned).Alone {
			continue
		}
		if isTest(planned) || plainTests && ran.Began.Before(counted) {
			needed = len(steps) + 1
		}
		ran.Began = time.Time{}
		steps = append(steps, ran)
	}
	return steps[:needed]
}

// fetchCoverage asks the history for the base's lines, before the last step.
func (s *session) fetchCoverage(ctx context.Context, index int, commit string) {
	if s.Job.Steps[index].Kind != plan.StepFinish || commit == "" || !coverage.UsesHistory(s.bare) {
		return
	}
	if err := coverage.Fetch(ctx, s.bare, commit); err != nil {
		defer s.fence(plan.StepFinish)()
		fmt.Fprintf(s.Log, "The history cannot be read, so the base will be measured: %v\n", err)
	}
}
