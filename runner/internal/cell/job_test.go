//go:build unix

package cell

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/specc/compiler"
	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
	"example.com/specc/spec"
)

const stepArgument = "-carry-out-step"

// The test binary is also the compiler wrapper, and the process of each step.
func TestMain(m *testing.M) {
	if status, handled := wrapper.Run(os.Args); handled {
		os.Exit(status)
	}
	if len(os.Args) == 3 && os.Args[1] == stepArgument {
		os.Exit(carryOut(os.Args[2]))
	}
	os.Exit(m.Run())
}

// order is all that a step's process is told.
type order struct {
	Job           *plan.Job
	Root, Private string
	Call          Invocation
}

func (o order) runner() *Runner {
	return &Runner{
		Job: o.Job, Cell: &o.Job.Cells[0], Root: o.Root, Private: owned.At(o.Private), Again: "specc run ci/test",
		CI: true, Parallel: 1, Log: os.Stdout, Progress: func(string) {},
	}
}

func carryOut(text string) (status int) {
	var o order
	err := json.Unmarshal([]byte(text), &o)
	if err == nil {
		err = o.runner().Step(context.Background(), o.Call)
	}
	if errors.As(err, new(StepError)) {
		return 1
	} else if err != nil {
		fmt.Println(err)
		return 2
	}
	return 0
}

// job plays GitHub's part for a job of one cell.
type job struct {
	order
	t   *testing.T
	env proc.Env
	// values holds the run-time expressions. Any other is empty.
	values map[string]string
	// statuses and logs are those of the spec's own steps.
	statuses []int
	logs     []string
}

// newJob compiles a job, which is given as the entries of a flow mapping.
func newJob(t *testing.T, keys string, files map[string]string) *job {
	t.Helper()
	t.Parallel()
	if !strings.Contains(keys, "cache:") {
		keys += ", cache: false" // without any key of specc's, the job would not be a cell
	}
	set, faults := spec.Load(map[string][]byte{".github/specs/ci.yaml": []byte("{on: push, jobs: {test: {" + keys + "}}}")})
	workflows, more := compiler.Compile(set)
	require.Empty(t, append(faults, more...))
	w, temp := worktest.New(t, plan.Cell{}, files), t.TempDir()
	j := &job{t: t, order: order{Job: &workflows[0].Plan.Jobs[0], Root: w.Root, Private: filepath.Join(temp, "cell")}}
	j.env = proc.Env{"PATH": w.Env.Get("PATH"), "HOME": temp, "RUNNER_TEMP": temp}
	for _, name := range []string{"GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT"} {
		j.env[name] = filepath.Join(temp, name)
		require.NoError(t, os.WriteFile(j.env[name], nil, 0o644))
	}
	return j
}

func (j *job) envOf(planned plan.Step) proc.Env {
	env := j.env.With()
	maps.Copy(env, j.pairs("GITHUB_ENV"))
	for _, variable := range planned.Env {
		env[variable.Name] = string(variable.Value)
		if source, whole := expr.Whole(string(variable.Value)); whole {
			env[variable.Name] = j.values[source]
		}
	}
	return env
}

// runSteps runs all steps but the last, each in a process of its own, whether or not one fails.
func (j *job) runSteps() {
	j.t.Helper()
	for index, planned := range j.Job.Steps[:len(j.Job.Steps)-1] {
		if planned.Kind == plan.StepUses {
			continue
		}
		j.Call = Invocation{Index: index, Env: j.envOf(planned), Dir: j.Root, Script: string(planned.Script)}
		text, err := json.Marshal(j.order)
		require.NoError(j.t, err)
		process := exec.CommandContext(j.t.Context(), os.Args[0], stepArgument, string(text))
		log, _ := process.CombinedOutput() // the status says it
		status := process.ProcessState.ExitCode()
		require.NotEqual(j.t, 2, status, "%s", log)
		if readiesMachine(planned) {
			require.Zero(j.t, status, "%s", log)
		} else {
			j.statuses, j.logs = append(j.statuses, status), append(j.logs, string(log))
		}
	}
}

// finish runs the last step. failure is what GitHub says of the others.
func (j *job) finish(ctx context.Context, failure say.Own) (outcome Outcome, log string) {
	j.t.Helper()
	var out strings.Builder
	r := j.runner()
	r.Log = &out
	outcome, err := r.Finish(ctx, j.envOf(j.Job.Steps[len(j.Job.Steps)-1]), say.Plain(failure))
	require.NoError(j.t, err)
	return outcome, out.String()
}

// run is the whole of a job whose steps GitHub counts as passed.
func (j *job) run() Outcome {
	j.t.Helper()
	j.runSteps()
	outcome, _ := j.finish(j.t.Context(), "")
	return outcome
}

func (j *job) pairs(file string) map[string]string {
	j.t.Helper()
	pairs, err := actions.ReadPairs(j.env[file])
	require.NoError(j.t, err)
	return pairs
}

func (j *job) read(path ...string) string {
	j.t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(j.t, err)
	return string(data)
}

func notes(outcome Outcome) string { return strings.Join(say.Strings(outcome.Result.Notes), "\n") }
