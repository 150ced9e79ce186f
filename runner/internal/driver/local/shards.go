package local

import (
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/runner/internal/report/shard"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
)

// judgeShards judges the coverage gates of sharded cells, which no shard can do alone.
func (r Request) judgeShards(tasks []*task) {
	measured := slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool {
		return t.cell.Shard.Count == 0 || t.outcome.Result.Partial || t.status() != result.Passed || len(t.outcome.Result.Coverage) == 0
	})
	for _, shards := range result.GroupBy(measured, func(t *task) string { return shard.WholeID(*t.cell) }) {
		var outs []string
		for _, t := range shards {
			outs = append(outs, filepath.Dir(t.log))
		}
		// The last shard stands for them all.
		last := shards[len(shards)-1]
		whole := &last.outcome.Result
		gate := shard.JudgeCoverage(whole, *last.cell, outs)
		if !gate.Judged {
			whole.Note("coverage was not judged: that takes every shard")
			continue
		}
		whole.Note("the coverage is that of all shards together")
		if gate.Err != nil {
			whole.Status, whole.Reason = result.Failed, say.Of(gate.Err)
			whole.Again = strings.Replace(whole.Again, whole.ID, shard.WholeID(*last.cell), 1)
			last.noteIfTolerated()
			for _, t := range shards {
				r.rememberWhole(t)
			}
		}
	}
}
