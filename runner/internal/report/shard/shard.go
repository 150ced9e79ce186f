// Package shard makes one cell of its shards, for the report and for a local run.
package shard

import (
	"cmp"
	"path"
	"slices"

	"example.com/specc/internal/base/annotation"
	"example.com/specc/runner/internal/instrument/coverage"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/plan"
)

// WholeID is a cell's id without its shard.
func WholeID(planned plan.Cell) string {
	if planned.Shard.Count > 0 {
		return path.Dir(planned.ID)
	}
	return planned.ID
}

// Sum adds up what shards counted and found. The verdict is left to the caller,
// and so is the coverage of more than one, which no sum can give.
func Sum(shards []result.Cell) (whole result.Cell) {
	whole.Tests.BuildOnly = true
	for _, shard := range shards {
		whole.Seconds, whole.Machine = max(whole.Seconds, shard.Seconds), cmp.Or(whole.Machine, shard.Machine)
		whole.Commit, whole.Unrelated = cmp.Or(whole.Commit, shard.Commit), whole.Unrelated || shard.Unrelated
		whole.Notes = result.AppendNew(whole.Notes, shard.Notes...)
		whole.Warnings = result.AppendNew(whole.Warnings, shard.Warnings...)
		whole.Problems = result.AppendNew(whole.Problems, shard.Problems...)
		whole.Findings = append(whole.Findings, shard.Findings...)
		whole.Known = append(whole.Known, shard.Known...)
		whole.Append(shard.Rows)
		whole.Tests.Add(shard.Tests)
	}
	return whole
}

// Gate is what the coverage of all shards together came to.
type Gate struct {
	// Judged is false when a shard is missing, whose lines would count as never run.
	Judged bool
	// Problems are those that no shard could see alone.
	Problems []result.Problem
	Err      error
}

// JudgeCoverage merges the coverage in the shards' $SPECC_OUT folders into a
// result, and applies the gates. planned is any one of the shards.
func JudgeCoverage(into *result.Cell, planned plan.Cell, outs []string) Gate {
	if len(outs) < planned.Shard.Count {
		return Gate{}
	}
	known, warned := len(into.Problems), len(into.Warnings)
	err := coverage.JudgeShards(into, outs)
	gate := Gate{Judged: true, Problems: slices.Clone(into.Problems[known:]), Err: err}
	for _, warning := range into.Warnings[warned:] {
		gate.Problems = append(gate.Problems, result.Problem{Level: annotation.Warning, Message: warning.String()})
	}
	return gate
}
