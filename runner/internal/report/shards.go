package report

import (
	"cmp"
	"slices"

	"example.com/specc/runner/internal/report/shard"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

// merge makes one cell of its shards. A cell without shards is its only shard.
func (j jobJudge) merge(shards []plan.Cell) *cell {
	whole := &cell{id: shard.WholeID(shards[0]), matrix: shards[0].Matrix}
	outcomes, verdicts := make([]result.Cell, len(shards)), make([]state, len(shards))
	var outs []string
	for i, planned := range shards {
		outcomes[i], verdicts[i] = j.part(planned)
		if found, exists := j.artifacts[planned.ID]; exists {
			outs = append(outs, found.dir)
		}
	}
	whole.Cell, whole.state = shard.Sum(outcomes), slices.Max(verdicts)
	for i, outcome := range outcomes {
		if verdicts[i] == whole.state {
			whole.explain(outcome)
		}
	}
	if whole.planned = shards[0]; len(outs) == len(shards) {
		whole.outs = outs
	}
	if shards[0].Shard.Count == 0 {
		whole.Coverage, whole.Comparison = outcomes[0].Coverage, outcomes[0].Comparison
	} else {
		j.judgeCoverage(whole, shards[0], outs)
	}
	if len(whole.again) == 0 {
		whole.again = []string{again(whole.id)}
	}
	return whole
}

// explain takes the reason and the command of a shard that fared worst.
func (c *cell) explain(worst result.Cell) {
	c.Reason = cmp.Or(c.Reason, worst.Reason)
	if c.state >= tolerated || worst.ID == c.id {
		c.again = append(c.again, worst.Again)
	}
}

func (j jobJudge) judgeCoverage(whole *cell, planned plan.Cell, outs []string) {
	gate := shard.JudgeCoverage(&whole.Cell, planned, outs)
	whole.merged = gate.Problems
	if gate.Err != nil && whole.state < tolerated {
		whole.state, whole.Reason, whole.again = j.unlessTolerated(planned, failed), say.Of(gate.Err), nil
	}
}
