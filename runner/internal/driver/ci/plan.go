package ci

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/specc/internal/base/plantext"
	"example.com/specc/runner/plan"
)

// keptPlan is where a job's plan lies in $RUNNER_TEMP, for the steps after the one that brought it.
func (j job) keptPlan() string { return j.ofRun() + j.env["GITHUB_JOB"] + ".json" }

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

// takePlan reads a step's plan, and keeps it for the later steps. It does nothing in a runner that has a plan of its own.
func (j *job) takePlan(scriptFile string) error {
	j.sweep()
	if j.setAside(j.keptPlan()); j.plan != nil {
		return nil
	}
	planJSON, err := j.readPlan(scriptFile)
	if err != nil {
		return err
	}
	return j.temp().WriteFile(j.keptPlan(), planJSON)
}

func (j *job) recallPlan() error {
	if j.plan != nil {
		return nil
	}
	planJSON, err := os.ReadFile(j.temp().Path(j.keptPlan()))
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("the job's plan is not in $RUNNER_TEMP: its step has failed, or a later one has removed it")
	} else if err != nil {
		return err
	}
	return json.Unmarshal(planJSON, &j.plan)
}

// attachment is for the binaries of a workflow that had no room for its plan, and so names a file.
func (j job) attachment() ([]byte, error) {
	if j.plan.File == "" {
		return nil, nil
	}
	var committed struct{ Digest string }
	planJSON, err := os.ReadFile(filepath.Join(j.env["GITHUB_WORKSPACE"], j.plan.File))
	if err != nil || json.Unmarshal(planJSON, &committed) != nil || committed.Digest != j.plan.Digest {
		return nil, fmt.Errorf("%s is missing, or was not generated together with this workflow: run `specc generate` and commit both", j.plan.File)
	}
	return plantext.Attachment(planJSON), nil
}
