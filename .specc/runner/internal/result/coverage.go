package result

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"example.com/specc/runner/base/annotation"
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

// UnmarshalJSON also reads the results of release 0.1, where only its words mark a gap.
func (p *Problem) UnmarshalJSON(data []byte) error {
	type fields Problem
	err := json.Unmarshal(data, (*fields)(p))
	if p.Kind == "" && p.Level == annotation.Warning && strings.HasPrefix(p.Message, uncovered) {
		p.Kind = Uncovered
	}
	return err
}

// Gaps lists the changed lines that never ran.
func (c *Cell) Gaps() []Problem {
	return slices.DeleteFunc(slices.Clone(c.Problems), func(problem Problem) bool { return problem.Kind != Uncovered })
}
