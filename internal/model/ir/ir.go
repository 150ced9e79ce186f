// Package ir is the part of a compiled job that only the workflow needs. The
// part that the runner needs is the plan.
package ir

import (
	"strings"

	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/plan"
)

// Names that specc takes for itself in a workflow.
const (
	RunnerJob  = "specc-runner"
	ReportJob  = "specc-report"
	HistoryJob = "specc-history"
	// CellKey is the matrix key that holds a cell's id, less its spec and job.
	CellKey = "specc-cell"
)

// MaxWorkflowBytes is GitHub's limit on a workflow's file.
const MaxWorkflowBytes = 500 << 10

// MaxExpression is GitHub's limit on an expression. Text with an expression in it becomes one.
const MaxExpression = 21_000

// Job is a managed job.
type Job struct {
	Plan *plan.Job
	// Keys is the job's own GitHub keys.
	Keys *tree.Node
	// Rows is GitHub's matrix, a row for each cell; empty for a job without one.
	Rows      []*tree.Node
	RunsOn    *tree.Node
	Container *tree.Node
	// OS lists the systems that the cells may run on, as GOOS.
	OS []string
	// Platforms lists those that each cell may run on, as GOOS/GOARCH.
	Platforms [][]string
	// Checkout is the checkout that specc adds, if any.
	Checkout *Action
	// SetupGo installs a versioned Go, if any cell has one.
	SetupGo *Action
	// FindGo is for the cells that take any Go which is as new as go.mod's. It has no inputs.
	FindGo *Action
	// Steps parallels Plan.Steps.
	Steps []Step
}

// Action is a `uses` step that some or all cells need.
type Action struct {
	If   string // empty for all cells
	With *tree.Node
	Env  *tree.Node
}

// ChecksOut holds for a step that uses actions/checkout, at any version.
func ChecksOut(step *tree.Node) bool {
	action, _, _ := strings.Cut(step.Get("uses").Str(), "@")
	return strings.EqualFold(action, "actions/checkout")
}

// Step is a step of the plan, as the workflow shows it.
type Step struct {
	// Keys is the step's GitHub keys, complete but for `shell` and `run`.
	// For a `uses` step it is the whole step.
	Keys *tree.Node
	// Script is the `run`, and nil for a step that has none.
	Script *tree.Node
	// Does says in a few words what a step without a script does.
	Does string
	// Settings is what the spec wrote that the step acts on.
	Settings *tree.Node
	// Commands is the lines that show what the step starts in place of a script.
	Commands string
	// Preface is the comment lines that stand before Script, which the runner cuts off.
	Preface string
	// Baseline says that some cell needs a second checkout for this step.
	Baseline bool
	// SearchesHistory says that a shallow clone may not be enough to find that baseline.
	SearchesHistory bool
}
