package compiler

import (
	"cmp"
	"slices"

	"example.com/specc/runner/plan"
)

// pairwiseEvents reads `combine`. A callable spec runs on its caller's events, which may be any.
func (j *jobCompiler) pairwiseEvents() (events []string, always bool) {
	combine, triggers := j.written.Combine, j.events()
	callable := slices.Contains(triggers, "workflow_call")
	for _, choice := range combine.Items {
		event := choice.Key
		if choice.Literal == "pairwise" {
			events = append(events, event.Text)
		}
		if !callable && !slices.Contains(triggers, event.Text) {
			j.problems.Warnf(event.Pos, "unused-event", "this spec does not run on %s", event.Text).Suggest(event.Text, triggers)
		}
	}
	everyTrigger := len(events) > 0 && !slices.ContainsFunc(triggers, func(event string) bool { return !slices.Contains(events, event) })
	return events, combine.Node.Str() == "pairwise" || everyTrigger
}

func (j *jobCompiler) shard(rows []*row) []*row {
	shards := j.written.Shards
	count := max(shards.Literal, 1)
	if count > maxCells || len(rows)*count > maxCells {
		j.failf(cmp.Or(shards.Node, j.written.Matrix.Key), "too-many-cells",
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
