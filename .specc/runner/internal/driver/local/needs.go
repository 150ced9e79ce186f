package local

import (
	"slices"

	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/plan"
)

// inOrderOfNeeds puts each job after those that it needs, and otherwise keeps the order.
func inOrderOfNeeds(tasks []*task) []*task {
	depths := map[*plan.Job]int{}
	var depth func(p *plan.Plan, job *plan.Job) int
	depth = func(p *plan.Plan, job *plan.Job) int {
		if _, known := depths[job]; !known {
			depths[job] = 0
			for i := range p.Jobs {
				if slices.Contains(job.Needs, p.Jobs[i].ID) {
					depths[job] = max(depths[job], depth(p, &p.Jobs[i])+1)
				}
			}
		}
		return depths[job]
	}
	ordered := slices.Clone(tasks)
	slices.SortStableFunc(ordered, func(a, b *task) int { return depth(a.plan, a.job) - depth(b.plan, b.job) })
	return ordered
}

// needsOf waits for the jobs that a cell needs. One that does not run here counts as passed.
//
// The `needs` context has each job's own result. But the status functions look
// at the whole chain, past a job that ran in spite of it.
func needsOf(t *task, tasks []*task) (needs map[string]any, upstream standing) {
	needs = map[string]any{}
	for _, id := range t.job.Needs {
		outcome, outputs := "success", map[string]any{}
		for _, other := range tasks {
			if other.plan != t.plan || other.job.ID != id {
				continue
			}
			<-other.done
			if other.status() == result.Failed && !other.tolerated {
				outcome = "failure"
			} else if other.passedOver && outcome == "success" {
				outcome = "skipped"
			}
			upstream.failed = upstream.failed || other.upstream.failed || outcome == "failure"
			upstream.unmet = upstream.unmet || other.upstream.unmet || outcome == "skipped"
			for name, value := range other.outputs {
				if value != "" {
					outputs[name] = value
				}
			}
		}
		needs[id] = map[string]any{"result": outcome, "outputs": outputs}
	}
	return needs, upstream
}
