package cell

import (
	"context"
	"slices"

	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/step"
	"example.com/specc/runner/internal/step/bench"
	"example.com/specc/runner/internal/step/build"
	"example.com/specc/runner/internal/step/profile"
	"example.com/specc/runner/internal/step/test"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// Kinds is the one list of the kinds of step, in the order in which their results are shown.
func Kinds() []Kind {
	return []Kind{
		build.Kind{},
		test.Kind{},
		bench.Kind{},
		profile.Kind{},
	}
}

// Kind is a kind of step. Embedding step.Defaults gives all methods but the first two.
type Kind interface {
	Traits() step.Traits
	Run(ctx context.Context, call step.Call) error

	// Describe lists the commands of a step that has no script, for `plan -v`. It has no side effects.
	Describe(w workspace.Workspace, action plan.Action) []string
	// Quoting names the files in $SPECC_OUT that quote what its steps ran. A job that has secrets does not upload them.
	Quoting(w workspace.Workspace) ([]string, error)

	// Terminal shows a cell's results of this kind, if it has any. out is how the user finds $SPECC_OUT.
	Terminal(c *result.Cell, out string) string
	// Markdown writes the kind's section of a report, if any cell has results for it.
	Markdown(page step.Page, cells []step.Shown)
	// Failure is a word for a report's grid, if the kind's results fail the cell.
	Failure(c *result.Cell) string
}

// kindOf is nil for a `run` or `uses` step, and for those that specc puts around the spec's.
func kindOf(planned plan.Step) Kind {
	for _, kind := range Kinds() {
		if kind.Traits().Name == planned.Kind {
			return kind
		}
	}
	return nil
}

func traitsOf(planned plan.Step) step.Traits {
	if kind := kindOf(planned); kind != nil {
		return kind.Traits()
	}
	return step.Traits{Name: planned.Kind}
}

// RunsAlone reports whether a job's cells need the machine to themselves.
func RunsAlone(job *plan.Job) bool {
	return slices.ContainsFunc(job.Steps, func(planned plan.Step) bool { return traitsOf(planned).Alone })
}
