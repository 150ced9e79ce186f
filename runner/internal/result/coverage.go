package result

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/specc/internal/base/annotation"
)

// TotalSuite is the key of Cell.Coverage that holds the union of all suites.
const TotalSuite = "total"

// Coverage is the coverage of one suite, or of all.
type Coverage struct {
	Lines     Ratio `json:"lines"`
	Branches  Ratio `json:"branches,omitzero"`
	Functions Ratio `json:"functions,omitzero"`
	// Patch counts the lines that changed since the base. Only the total has it.
	Patch Ratio `json:"patch,omitzero"`
	// Base is the same suite in the commit that max-drop compares with.
	Base Base `json:"base,omitzero"`
}

// Base is a suite's coverage before a change.
type Base struct {
	Lines Ratio `json:"lines"`
}

// Comparison is how a cell's coverage differs from its base's.
type Comparison struct {
	Commit string `json:"commit,omitempty"`
	// Stored says that the base's figures came from the history.
	Stored bool `json:"stored"`
	// Lost counts the unchanged lines that lost their test.
	Lost int `json:"lost"`
	// Files has those whose figures differ, from the worst change to the best.
	Files []FileChange `json:"files"`
}

// FileChange is a file's lines in the base and now. A side that does not measure it has none.
type FileChange struct {
	File string `json:"file"`
	// From is its name in the base, if that was another.
	From    string `json:"from,omitempty"`
	Deleted bool   `json:"deleted,omitempty"`
	Base    Ratio  `json:"base"`
	Lines   Ratio  `json:"lines"`
	Lost    int    `json:"lost"`
}

// Ratio counts what was reached.
type Ratio struct {
	Covered int `json:"covered"`
	Total   int `json:"total"`
}

// Count adds one item.
func (r *Ratio) Count(covered bool) {
	r.Total++
	if covered {
		r.Covered++
	}
}

// Percent is rounded down, so that it never shows a gate as met that is not.
func (r Ratio) Percent() string {
	if r.Total == 0 {
		return "–"
	}
	permille := r.Covered * 1000 / r.Total
	return fmt.Sprintf("%d.%d%%", permille/10, permille%10)
}

// Missed counts what was not reached.
func (r Ratio) Missed() int { return r.Total - r.Covered }

// Since is the points of percentage gained against a base. Both must have a total.
func (r Ratio) Since(base Ratio) float64 {
	return 100 * float64(r.Covered*base.Total-base.Covered*r.Total) / float64(r.Total*base.Total)
}

// Change shows Since, rounded down like Percent. It is empty if a side has no total.
func (r Ratio) Change(base Ratio) string {
	const rounding = 1e-9
	switch {
	case r.Total == 0 || base.Total == 0:
		return ""
	case r.Since(base) == 0:
		return "±0"
	}
	return fmt.Sprintf("%+.2f", math.Floor(100*r.Since(base)+rounding)/100)
}

// uncovered starts the message of a Problem about changed lines that never ran.
const uncovered = "no test runs "

// Gap is the problem of changed lines that never ran. last is 0 for a single line.
func Gap(file string, first, last int) Problem {
	lines := "this changed line"
	if last > 0 {
		lines = fmt.Sprintf("the changed lines %d to %d", first, last)
	}
	return Problem{Level: annotation.Warning, File: file, Line: first, EndLine: last, Message: uncovered + lines, Kind: Uncovered}
}

// Loss is the problem of lines that lost their test. last is 0 for a single line.
func Loss(file string, first, last int) Problem {
	lines := "this line lost its"
	if last > 0 {
		lines = fmt.Sprintf("the lines %d to %d lost their", first, last)
	}
	return Problem{Level: annotation.Warning, File: file, Line: first, EndLine: last, Message: lines + " test", Kind: Lost}
}

// UnmarshalJSON also reads the results of release 0.1, where only its words mark a gap.
func (p *Problem) UnmarshalJSON(data []byte) error {
	type fields Problem
	err := json.Unmarshal(data, (*fields)(p))
	if p.Kind == "" && p.Level == annotation.Warning && strings.HasPrefix(p.Message, uncovered) {
		p.Kind = Uncovered
	}
	return err
}

// Gaps lists the changed lines that never ran, and the lines that lost their test.
func (c *Cell) Gaps() []Problem {
	return slices.DeleteFunc(slices.Clone(c.Problems), func(problem Problem) bool { return problem.Kind != Uncovered && problem.Kind != Lost })
}
