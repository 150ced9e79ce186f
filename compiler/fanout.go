package compiler

import (
	"cmp"
	"slices"
	"strconv"

	"example.com/specc/runner/plan"
)

// pairwiseEvents reads `combine`. A callable spec runs on its caller's events, which may be any.
func (j *jobCompiler) pairwiseEvents() (events []string, always bool) {
	combine, triggers := j.node.Get("combine"), j.events()
	callable := slices.Contains(triggers, "workflow_call")
	for _, pair := range combine.Entries() {
		if pair.Value.Str() == "pairwise" {
			events = append(events, pair.Key.Text)
		}
		if !callable && !slices.Contains(triggers, pair.Key.Text) {
			j.problems.Warnf(pair.Key.Pos, "unused-event", "this spec does not run on %s", pair.Key.Text).Suggest(pair.Key.Text, triggers)
		}
	}
	everyTrigger := len(events) > 0 && !slices.ContainsFunc(triggers, func(event string) bool { return !slices.Contains(events, event) })
	return events, combine.Str() == "pairwise" || everyTrigger
}

func (j *jobCompiler) shard(rows []*row) []*row {
	shards := j.node.Get("shards")
	if hasExpression(shards) {
		j.failf(shards, "no-expression", `"shards" takes no expression`)
	}
	count, _ := strconv.Atoi(shards.Str())
	count = max(count, 1)
	if count > maxCells || len(rows)*count > maxCells {
		j.failf(cmp.Or(shards, j.node.Entry("matrix").Key), "too-many-cells",
			"this job needs %d machines, and GitHub runs at most %d cells in a job", len(rows)*min(count, 1e9), maxCells)
		return nil
	}
	if count == 1 {
		return rows
	}
	var sharded []*row
	for _, r := range rows {
		for index := range count {
			part := *r
			part.shard = plan.Shard{Index: index + 1, Count: count}
			sharded = append(sharded, &part)
		}
	}
	return sharded
}
