package winetest

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"example.com/specc"
	"example.com/specc/internal/base/argv"
)

// Job plays GitHub's part for the first cell of a spec's job "test". It carries out the steps that call the runner.
type Job struct {
	t *testing.T
	// Workspace and Temp are this machine's paths. They hold a blank, and a letter beyond ASCII.
	Workspace, Temp string
	// Env has the job's variables, and what its steps have added. Path has the folders in front of PATH, as Windows names them.
	Env  map[string]string
	Path []string
	// Values has those of the workflow's expressions, such as "job.status" and "steps.specc-finish.outputs.results".
	Values map[string]string
	// Steps call the runner. The last of them judges the cell.
	Steps []Step

	report []Step
}

// Step is one of the generated workflow.
type Step struct {
	ID, Name, Shell, Run string
	Env, With            map[string]string
}

// NewJob generates the workflow of a spec, and writes the files of its checkout.
func NewJob(t *testing.T, spec string, files map[string]string) *Job {
	generated, faults := specc.Generate(map[string][]byte{".github/specs/ci.yaml": []byte(spec)})
	require.NotEmpty(t, generated, "%v", faults)
	var workflow struct {
		Jobs map[string]struct {
			Strategy struct {
				Matrix struct{ Include []map[string]string }
			}
			Env   map[string]string
			Steps []Step
		}
	}
	require.NoError(t, yaml.Unmarshal(generated[".github/workflows/ci.yaml"], &workflow))

	home := filepath.Join(t.TempDir(), "Jürgen's work")
	j := &Job{t: t, Workspace: filepath.Join(home, "project"), Temp: filepath.Join(home, "temp"), report: workflow.Jobs["specc-report"].Steps}
	j.Values = map[string]string{"job.status": "success", "runner.temp": Path(j.Temp), "github.run_id": "7"}
	j.Env = map[string]string{
		"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": "push", "GITHUB_RUN_ID": "7", "GITHUB_RUN_ATTEMPT": "1", "GITHUB_JOB": "test",
		"GITHUB_WORKSPACE": Path(j.Workspace), "RUNNER_TEMP": Path(j.Temp), "RUNNER_OS": "Windows", "RUNNER_ARCH": "X64",
	}
	require.NoError(t, os.MkdirAll(j.Workspace, 0o755))
	for name, text := range files {
		j.write(filepath.Join(j.Workspace, name), text)
	}
	job := workflow.Jobs["test"]
	if rows := job.Strategy.Matrix.Include; len(rows) > 0 {
		for name, value := range rows[0] {
			j.Values["matrix."+name] = value
		}
	}
	maps.Copy(j.Env, job.Env)
	for _, step := range job.Steps {
		if strings.HasPrefix(step.Shell, "specc-step ") {
			if j.Steps = append(j.Steps, step); step.ID == "specc-finish" {
				break
			}
		}
	}
	return j
}

func (j *Job) write(path, text string) {
	require.NoError(j.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(j.t, os.WriteFile(path, []byte(text), 0o644))
}

// Read is the text of a file.
func (j *Job) Read(parts ...string) string {
	text, err := os.ReadFile(filepath.Join(parts...))
	require.NoError(j.t, err)
	return string(text)
}

func (j *Job) evaluate(text string) string {
	return regexp.MustCompile(`\$\{\{.*?\}\}`).ReplaceAllStringFunc(text, func(braces string) string { return j.Values[strings.Trim(braces, "${ }")] })
}

// Start begins a step. wait returns its exit status and its log, and takes over what it has handed on.
func (j *Job) Start(step Step) (process *os.Process, wait func() (status int, log string)) {
	var variables []string
	for _, env := range []map[string]string{j.Env, step.Env, {"WINEPATH": strings.Join(j.Path, ";")}} {
		for name, value := range env {
			variables = append(variables, name+"="+j.evaluate(value))
		}
	}
	for _, name := range []string{"GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"} {
		j.write(filepath.Join(j.Temp, name), "")
		variables = append(variables, name+"="+Path(filepath.Join(j.Temp, name)))
	}
	script := filepath.Join(j.Temp, "step")
	j.write(script, strings.ReplaceAll(j.evaluate(step.Run), "\n", "\r\n"))
	cmd := Command(j.t, variables, Runner(j.t), argv.CustomShell.Split(strings.ReplaceAll(step.Shell, "{0}", Path(script)))[1:]...)
	log, err := os.CreateTemp(j.t.TempDir(), "log")
	require.NoError(j.t, err)
	defer log.Close()
	cmd.Dir, cmd.Stdout, cmd.Stderr = j.Workspace, log, log
	require.NoError(j.t, cmd.Start())
	return cmd.Process, func() (int, string) { return j.end(step, cmd), j.Read(log.Name()) }
}

func (j *Job) end(step Step, cmd *exec.Cmd) (status int) {
	if cmd.Wait() != nil && j.Values["job.status"] == "success" {
		j.Values["job.status"] = "failure"
	}
	for name, value := range j.pairs("GITHUB_ENV") {
		maps.DeleteFunc(j.Env, func(old, _ string) bool { return strings.EqualFold(old, name) })
		j.Env[name] = value
	}
	for name, value := range j.pairs("GITHUB_OUTPUT") {
		j.Values[fmt.Sprintf("steps.%s.outputs.%s", step.ID, name)] = value
	}
	for folder := range strings.Lines(j.Read(j.Temp, "GITHUB_PATH")) {
		j.Path = append([]string{strings.TrimSpace(folder)}, j.Path...)
	}
	return cmd.ProcessState.ExitCode()
}

func (j *Job) pairs(file string) map[string]string {
	found := map[string]string{}
	for text := strings.ReplaceAll(j.Read(j.Temp, file), "\r\n", "\n"); text != ""; {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if name, value, ok := strings.Cut(line, "="); ok {
			found[name] = value
		} else if name, end, ok := strings.Cut(line, "<<"); ok {
			found[name], text, _ = strings.Cut(text, "\n"+end+"\n")
		}
	}
	return found
}

// Run carries out steps, and returns their logs. After a failure it goes on only with the one that judges.
func (j *Job) Run(steps ...Step) (log string) {
	for _, step := range steps {
		if j.Values["job.status"] == "success" || step.ID == "specc-finish" {
			_, wait := j.Start(step)
			_, said := wait()
			log += said
		}
	}
	return log
}

// Results is the folder that the finished cell uploads.
func (j *Job) Results() string { return HostPath(j.Values["steps.specc-finish.outputs.results"]) }

// Summary is what the last step has written to the run's page.
func (j *Job) Summary() string { return j.Read(j.Temp, "GITHUB_STEP_SUMMARY") }

// Report carries out the job that reports on the finished cell.
func (j *Job) Report() (status int, log string) {
	j.Values["toJSON(needs)"] = fmt.Sprintf(`{"specc-runner": {"result": "success"}, "test": {"result": %q}}`, j.Values["job.status"])
	j.Env["GITHUB_JOB"] = "specc-report"
	for _, step := range j.report {
		if step.With["pattern"] != "" {
			require.NoError(j.t, os.CopyFS(HostPath(j.evaluate(step.With["path"])), os.DirFS(j.Results())))
		} else if strings.HasPrefix(step.Shell, "specc-step report ") {
			_, wait := j.Start(step)
			return wait()
		}
	}
	require.Fail(j.t, "the workflow has no report")
	return 0, ""
}
