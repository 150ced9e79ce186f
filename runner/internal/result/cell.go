// Package result is what became of a cell: the JSON of `specc run`, and what
// a cell hands to the report.
package result

import (
	"slices"

	"example.com/specc/internal/base/annotation"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

// File is the name of a cell's result in $SPECC_OUT.
const File = "result.json"

// Status is a cell's verdict.
type Status string

// The verdicts.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// Cell is the result of one cell. Withheld says which of its text may leave a job that has secrets.
type Cell struct {
	ID     string   `json:"id"`
	Status Status   `json:"status"`
	Reason say.Text `json:"reason"`
	// Notes say what was proved, and what could not be checked.
	Notes []say.Text `json:"notes"`
	// Warnings repeats the notes which say that a gate checked less than it seems to. They stand beside the verdict.
	Warnings []say.Text `json:"warnings,omitempty"`
	Seconds  float64    `json:"seconds"`
	// Again is the command that reproduces the cell.
	Again string `json:"again"`
	// Machine names the processor, its cores and the system.
	Machine string `json:"machine,omitempty"`
	// Commit is what the checkout held in CI, and Unrelated says that it lacks the code of the run's pull request.
	Commit    string `json:"commit,omitempty"`
	Unrelated bool   `json:"unrelated,omitempty"`
	// Partial says that the run was asked for only some of the cell's tests.
	Partial  bool      `json:"partial,omitempty"`
	Tests    Tests     `json:"tests"`
	Findings []Finding `json:"findings"`
	// Known is the findings that the repository has accepted. They fail nothing.
	Known []Finding `json:"known"`
	// Matched is the entries of the known findings that the cell saw, and Unmatched those that would accept its findings.
	Matched   []plan.Known        `json:"matched,omitempty"`
	Unmatched []plan.Known        `json:"unmatched,omitempty"`
	Problems  []Problem           `json:"problems"`
	Coverage  map[string]Coverage `json:"coverage"`
	// Comparison is what coverage's base shows beside its figures.
	Comparison *Comparison `json:"coverageChange,omitempty"`
	Rows
}

// Problem is a message about a line, such as a compiler's error. In CI it is an annotation.
type Problem struct {
	Level   annotation.Level `json:"level"`
	File    string           `json:"file"`
	Line    int              `json:"line"`
	EndLine int              `json:"endLine,omitempty"`
	Message string           `json:"message"`
	Kind    ProblemKind      `json:"kind,omitempty"`
}

// ProblemKind marks the problems that are shown in a way of their own.
type ProblemKind string

// The kinds.
const (
	// Uncovered is of changed lines that never ran.
	Uncovered ProblemKind = "uncovered"
	// Lost is of unchanged lines that ran in the base, and no longer do.
	Lost ProblemKind = "lost"
)

// Note adds a line to the result, once. The format must be a literal.
func (c *Cell) Note(format string, args ...any) {
	note := say.Sprintf(format, args...)
	if !slices.ContainsFunc(c.Notes, func(other say.Text) bool { return other.String() == note.String() }) {
		c.Notes = append(c.Notes, note)
	}
}

// Warn adds a note that is also a warning. The format must be a literal.
func (c *Cell) Warn(format string, args ...any) {
	c.Note(format, args...)
	if warning := say.Sprintf(format, args...); !c.IsWarning(warning) {
		c.Warnings = append(c.Warnings, warning)
	}
}

// IsWarning reports whether a note is one.
func (c *Cell) IsWarning(note say.Text) bool {
	return slices.Contains(say.Strings(c.Warnings), note.String())
}

// New returns a result whose lists are empty, and not absent, in JSON.
func New(id, again string) Cell {
	return Cell{
		ID: id, Again: again, Notes: []say.Text{}, Findings: []Finding{}, Known: []Finding{}, Problems: []Problem{},
		Coverage: map[string]Coverage{}, Rows: Rows{Bench: []Bench{}},
	}
}
