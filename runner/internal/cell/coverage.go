package cell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.com/specc/runner/internal/instrument/coverage"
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
		// A called workflow has no spec in the checkout.
		file := s.Job.Steps[index].Source.File
		spec, _ := os.ReadFile(w.Abs(file))
		if before, err := os.ReadFile(filepath.Join(base, file)); base != "" && err == nil && !bytes.Equal(before, spec) {
			w.Note("the base's coverage is measured by the changed spec, so max-drop misses what that change itself takes away")
		}
		if !slices.ContainsFunc(steps, record.failed) {
			end.Steps = []any{spec, steps} // the spec has variables that the plan leaves to GitHub
		}
	}
	return errors.Join(err, coverage.Finish(ctx, w, end))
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
