package local

import (
	"path"
	"path/filepath"
	"strings"

	"example.com/specc/runner/internal/instrument/coverage"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
)

// judgeShards judges the coverage gates of sharded cells, which no shard can do alone.
func judgeShards(tasks []*task) {
	passed := map[string][]*task{}
	for _, t := range tasks {
		if whole := path.Dir(t.cell.ID); t.cell.Shard.Count > 0 && t.status() == result.Passed && len(t.outcome.Result.Coverage) > 0 {
			passed[whole] = append(passed[whole], t)
		}
	}
	for whole, shards := range passed {
		var outs []string
		for _, t := range shards {
			outs = append(outs, filepath.Dir(t.log))
		}
		// The last shard stands for them all.
		last := &shards[len(shards)-1].outcome.Result
		if len(shards) < shards[0].cell.Shard.Count {
			last.Note("coverage was not judged: that takes every shard")
			continue
		}
		last.Note("the coverage is that of all shards together")
		if err := coverage.JudgeShards(last, outs); err != nil {
			last.Status, last.Reason, last.Again = result.Failed, say.Of(err), strings.Replace(last.Again, last.ID, whole, 1)
		}
	}
}
