package history

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"example.com/specc/runner/internal/proc"
)

// ThisPush describes a job's run, without its results. ok is false unless it is of a push to the default branch.
func ThisPush(env proc.Env) (run Run, ok bool) {
	var event struct {
		Before     string
		HeadCommit struct{ Message string } `json:"head_commit"`
		Repository struct {
			DefaultBranch string `json:"default_branch"`
		}
	}
	payload, _ := os.ReadFile(env["GITHUB_EVENT_PATH"]) // without one, there is no default branch
	_ = json.Unmarshal(payload, &event)
	// The workflow's own condition cannot tell Main from main.
	if env["GITHUB_EVENT_NAME"] != "push" || env["GITHUB_REF"] != "refs/heads/"+event.Repository.DefaultBranch {
		return Run{}, false
	}
	subject, _, _ := strings.Cut(event.HeadCommit.Message, "\n")
	run = Run{
		Commit: env["GITHUB_SHA"], Subject: fmt.Sprintf("%.100s", subject), Date: time.Now().UTC().Truncate(time.Second),
		URL: env["GITHUB_SERVER_URL"] + "/" + env["GITHUB_REPOSITORY"] + "/actions/runs/" + env["GITHUB_RUN_ID"],
	}
	if strings.Trim(event.Before, "0") != "" {
		run.Before = event.Before
	}
	run.ID, _ = strconv.ParseInt(env["GITHUB_RUN_ID"], 10, 64) // without them, runs keep the order in which they end
	run.Attempt, _ = strconv.Atoi(env["GITHUB_RUN_ATTEMPT"])
	return run, true
}
