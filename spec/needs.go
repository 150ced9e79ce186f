package spec

import (
	"slices"
	"strings"

	"example.com/specc/internal/syntax/tree"
)

// checkNeeds reports, and takes out, each need that is unknown or closes a cycle.
func (l *loader) checkNeeds(jobs []Job) {
	g := needsGraph{loader: l, jobs: map[string]*Job{}, state: map[*Job]visit{}}
	for i := range jobs {
		job := &jobs[i]
		// GitHub ignores case in job ids.
		id := strings.ToLower(job.ID.Text)
		if first := g.jobs[id]; first != nil {
			l.faults.Errorf(job.ID.Pos, "duplicate-key", "the job ids %q and %q differ only in case, which GitHub ignores", first.ID.Text, job.ID.Text)
			job.Broken = true
			continue
		}
		g.jobs[id], g.ids = job, append(g.ids, job.ID.Text)
	}
	for i := range jobs {
		g.visit(&jobs[i])
	}
}

type visit int

const (
	unseen visit = iota
	open
	done
)

type needsGraph struct {
	*loader
	jobs  map[string]*Job
	ids   []string
	state map[*Job]visit
	path  []string
}

func (g *needsGraph) visit(job *Job) {
	if g.state[job] != unseen {
		return
	}
	g.state[job], g.path = open, append(g.path, job.ID.Text)
	needs := job.Node.Get("needs").Each()
	if sound := slices.DeleteFunc(slices.Clone(needs), g.refuses); len(sound) < len(needs) {
		job.Node, job.Broken = job.Node.Without("needs"), true
		if len(sound) > 0 {
			job.Node.Set("needs", tree.NewList(sound...))
		}
	}
	g.state[job], g.path = done, g.path[:len(g.path)-1]
}

func (g *needsGraph) refuses(need *tree.Node) bool {
	switch needed := g.jobs[strings.ToLower(need.Text)]; {
	case needed == nil:
		fault := g.faults.Errorf(need.Pos, "unknown-job", "there is no job %q to wait for", need.Text)
		fault.Hint = "the jobs are " + strings.Join(g.ids[:min(len(g.ids), 10)], ", ")
		fault.Suggest(need.Text, g.ids)
	case g.state[needed] == open:
		cycle := g.path[slices.Index(g.path, needed.ID.Text):]
		g.faults.Errorf(need.Pos, "needs-cycle", "jobs wait for each other: %s -> %s", strings.Join(cycle, " -> "), need.Text)
	default:
		g.visit(needed)
		return false
	}
	return true
}
