package ci

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"example.com/specc/internal/base/owned"
	"example.com/specc/internal/base/plantext"
	"example.com/specc/runner/plan"
)

// keptPlan is where a job's plan lies in $RUNNER_TEMP, for the steps after the one that brought it.
const keptPlan = "specc-plan.json"

// readPlan takes the plan that is a step's script, and returns it as plain JSON.
func (j *job) readPlan(scriptFile string) ([]byte, error) {
	text, err := os.ReadFile(scriptFile)
	if err != nil {
		return nil, err
	}
	if text, err = plantext.Decode(text); err != nil {
		return nil, err
	}
	j.plan = new(plan.Plan)
	return text, json.Unmarshal(text, j.plan)
}

func (j *job) keepPlan(scriptFile string) error {
	planJSON, err := j.readPlan(scriptFile)
	if err != nil {
		return err
	}
	return owned.At(j.env["RUNNER_TEMP"]).WriteFile(keptPlan, planJSON)
}

// recallPlan does nothing in a runner that has a plan of its own.
func (j *job) recallPlan() error {
	if j.plan != nil {
		return nil
	}
	planJSON, err := os.ReadFile(owned.At(j.env["RUNNER_TEMP"]).Path(keptPlan))
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("the job's plan is not in $RUNNER_TEMP: its step has failed, or a later one has removed it")
	} else if err != nil {
		return err
	}
	return json.Unmarshal(planJSON, &j.plan)
}
