package bench

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/step"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// Kind is the step, for package cell.
type Kind struct{ step.Defaults }

// Traits says that it times the project's programs.
func (Kind) Traits() step.Traits { return step.Traits{Name: plan.StepBench, Alone: true} }

// Run measures the script, here and in the baseline.
func (Kind) Run(ctx context.Context, call step.Call) error {
	head, base, err := readySides(ctx, call)
	if err != nil {
		return err
	}
	return Run(ctx, *call.Action.Bench, call.Label, head, base)
}

// Quoting names all that it writes.
func (Kind) Quoting(workspace.Workspace) ([]string, error) {
	return []string{headFile, baseFile, samplesFile, pageFile, outputFile}, nil
}

// Failure tells of a benchmark that has become slower.
func (Kind) Failure(c *result.Cell) string {
	if at := slices.IndexFunc(c.Bench, func(b result.Bench) bool { return b.Verdict == result.Slower }); at >= 0 {
		return c.Bench[at].Word()
	}
	return ""
}

// Terminal is the table of benchmarks, and where their plots are.
func (Kind) Terminal(c *result.Cell, out string) string {
	if len(c.Bench) == 0 {
		return ""
	}
	var text strings.Builder
	printTable(&text, c.Bench)
	return text.String() + "plots: " + filepath.Join(out, pageFile) + "\n"
}
