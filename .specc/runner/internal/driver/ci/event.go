package ci

import (
	"encoding/json"
	"os"
	"slices"
	"strings"

	"example.com/specc/runner/plan"
)

// event is what the runner needs of the payload that started the run.
type event struct {
	Inputs      map[string]any `json:"inputs"`
	PullRequest *struct {
		Head, Base struct {
			Repo struct {
				FullName string `json:"full_name"`
			}
		}
	} `json:"pull_request"`
}

func (j job) event() event {
	var e event
	// Without a payload there are no inputs and no pull request.
	payload, _ := os.ReadFile(j.env["GITHUB_EVENT_PATH"])
	_ = json.Unmarshal(payload, &e)
	return e
}

// fromFork is true also for a fork that has been deleted, whose name is gone.
func (e event) fromFork() bool {
	return e.PullRequest != nil && !strings.EqualFold(e.PullRequest.Head.Repo.FullName, e.PullRequest.Base.Repo.FullName)
}

// leftOut maps each cell that this run leaves out to the reason. The jobs that
// select the cells and report on them see the same event, and so agree.
func (j job) leftOut() map[string]string {
	reasons, fork := map[string]string{}, j.event().fromFork()
	for _, planned := range j.plan.Jobs {
		for _, c := range planned.Cells {
			if slices.Contains(c.NotOn, j.env["GITHUB_EVENT_NAME"]) {
				reasons[c.ID] = "" // the spec asked for pairwise, so this needs no remark
			} else if fork && c.Target.NoForks {
				reasons[c.ID] = "the target " + c.Target.Name + " does not run pull requests from forks"
			}
		}
	}
	return reasons
}

// selection is GitHub's matrix for the cells of a job that this run keeps.
func selection(planned *plan.Job, leftOut map[string]string) string {
	rows := []map[string]any{}
	for _, c := range planned.Cells {
		if _, out := leftOut[c.ID]; !out {
			rows = append(rows, c.MatrixContext())
		}
	}
	encoded, _ := json.Marshal(rows) // it came from JSON
	return string(encoded)
}
