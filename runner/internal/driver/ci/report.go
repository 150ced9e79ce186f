package ci

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"example.com/specc/runner/internal/report"
)

// report is the specc-report job.
func (j job) report(ctx context.Context) error {
	var needs map[string]struct {
		Result  string
		Outputs map[string]string
	}
	if err := json.Unmarshal([]byte(j.env["SPECC_NEEDS"]), &needs); err != nil {
		return fmt.Errorf("reading the jobs' results: %w", err)
	}
	input := report.Input{
		Plan: j.plan, Env: j.env, Log: j.log, Dir: filepath.Join(j.env["RUNNER_TEMP"], "specc-results"),
		Jobs: map[string]string{}, NotRun: j.leftOut(), Inputs: j.env["SPECC_INPUTS"], Record: j.recordFolder(),
	}
	for id, need := range needs {
		input.Jobs[id] = need.Result
	}
	if needs["specc-runner"].Outputs["relevant"] == "false" {
		for _, planned := range j.plan.Jobs {
			for _, c := range planned.Cells {
				if _, leftOut := input.NotRun[c.ID]; !leftOut {
					input.NotRun[c.ID] = "no changed file passes the path filters"
				}
			}
		}
	}
	passed, err := report.Run(ctx, input)
	if err == nil && !passed {
		return errShown
	}
	return err
}
