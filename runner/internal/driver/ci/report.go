package ci

import (
	"context"
	"encoding/json"
	"fmt"

	"example.com/specc/runner/internal/report"
)

// report is the specc-report job.
func (j job) report(ctx context.Context) error {
	// A workflow that is called twice has two reports in one run.
	defer j.setAside(j.results())
	j.setAside(j.record())
	var needs map[string]struct {
		Result  string
		Outputs map[string]string
	}
	if err := json.Unmarshal([]byte(j.env["SPECC_NEEDS"]), &needs); err != nil {
		return fmt.Errorf("reading the jobs' results: %w", err)
	}
	input := report.Input{
		Plan: j.plan, Env: j.env, Log: j.log, Dir: j.temp().Path(j.results()),
		Jobs: map[string]string{}, NotRun: j.leftOut(), Inputs: j.env["SPECC_INPUTS"], Record: j.temp().Sub(j.record()),
	}
	for id, need := range needs {
		input.Jobs[id] = need.Result
	}
	if first := needs["specc-runner"].Outputs; first["irrelevant"] != "" || first["relevant"] == "false" {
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
