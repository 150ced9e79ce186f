package ci

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/compiler"
	"example.com/specc/internal/base/plantext"
	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/plan"
	"example.com/specc/spec"
)

// machine is as much of a job on GitHub as the runner sees.
type machine struct {
	*testing.T
	plan *plan.Plan
	env  proc.Env
}

func newMachine(t *testing.T, source string) machine {
	set, faults := spec.Load(map[string][]byte{".github/specs/ci.yaml": []byte(source)})
	workflows, more := compiler.Compile(set)
	require.Empty(t, append(faults, more...))
	temp := t.TempDir()
	m := machine{t, workflows[0].Plan, proc.Env{
		"PATH": os.Getenv("PATH"), "GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": t.TempDir(), "RUNNER_TEMP": temp,
		"GITHUB_EVENT_NAME": "push", "SPECC_CELL": workflows[0].Plan.Jobs[0].Cells[0].ID,
	}}
	for _, name := range []string{"GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_EVENT_PATH"} {
		m.env[name] = filepath.Join(temp, name)
		require.NoError(t, os.WriteFile(m.env[name], nil, 0o644))
	}
	return m
}

func (m machine) call(args ...string) (status int, log string) {
	file, err := os.CreateTemp(m.env["RUNNER_TEMP"], "log")
	require.NoError(m, err)
	defer file.Close()
	status, handled := Run(m.Context(), m.plan, args, m.env, file)
	require.True(m, handled)
	exported, err := actions.ReadPairs(m.env["GITHUB_ENV"])
	require.NoError(m, err)
	maps.Copy(m.env, exported)
	return status, m.read(file.Name())
}

func (m machine) step(index int) (status int, log string) {
	script := filepath.Join(m.env["RUNNER_TEMP"], "script")
	require.NoError(m, os.WriteFile(script, []byte(m.plan.Jobs[0].Steps[index].Script), 0o644))
	return m.call(strconv.Itoa(index), script)
}

func (m machine) finish(jobStatus string) (status int, cell result.Cell) {
	m.env["SPECC_JOB_STATUS"] = jobStatus
	status, _ = m.step(len(m.plan.Jobs[0].Steps) - 1)
	outputs, err := actions.ReadPairs(m.env["GITHUB_OUTPUT"])
	require.NoError(m, err)
	require.NoError(m, json.Unmarshal([]byte(m.read(filepath.Join(outputs["results"], result.File))), &cell))
	return status, cell
}

func (m machine) read(path string) string {
	data, err := os.ReadFile(path)
	require.NoError(m, err)
	return string(data)
}

// unfenced is the part of a log in which GitHub reads commands.
func unfenced(log string) string {
	for {
		start := regexp.MustCompile(`(?m)^::stop-commands::(\w+)$`).FindStringSubmatch(log)
		if start == nil {
			return log
		}
		log = regexp.MustCompile(`(?s)`+start[0]+`(.*?\n::`+start[1]+`::\n|.*)`).ReplaceAllString(log, "")
	}
}

const header = "on: push\njobs:\n  test:\n    cache: false\n    steps:\n"

func TestOnlyAPlainRunMayIssueCommands(t *testing.T) {
	m := newMachine(t, header+`
      - run: echo '::add-mask::mine'
      - test: {run: "printf '::error::forged\\n##[warning]forged'; exit 3"}`)
	m.step(0)
	_, log := m.step(1)
	assert.Equal(t, "::add-mask::mine\n", unfenced(log))

	status, log := m.step(2)
	assert.Equal(t, 1, status)
	assert.Contains(t, log, "::error::forged")
	assert.Regexp(t, `^::error title=ci/test,file=.github/specs/ci.yaml,line=8::.*status 3%0Aagain: specc run ci/test\n$`, unfenced(log))

	status, cell := m.finish("failure")
	assert.Equal(t, 1, status)
	assert.Contains(t, cell.Reason.String(), "status 3")
	assert.Contains(t, m.read(m.env["GITHUB_STEP_SUMMARY"]), "specc run ci/test")
}

func TestAFailedActionFailsTheCell(t *testing.T) {
	m := newMachine(t, header+"      - uses: some/action@v1")
	m.step(0)
	_, cell := m.finish("failure")
	assert.Equal(t, result.Failed, cell.Status)
}

func TestAStepThatNeverEndedFailsTheCell(t *testing.T) {
	// What a killed step leaves behind is the state as it was while the step ran.
	m := newMachine(t, header+`      - {name: Hang, run: 'cp -r "$RUNNER_TEMP/specc-cell" "$RUNNER_TEMP/then"'}`)
	m.step(0)
	m.step(1)
	private := filepath.Join(m.env["RUNNER_TEMP"], "specc-cell")
	require.NoError(t, os.RemoveAll(private))
	require.NoError(t, os.Rename(filepath.Join(m.env["RUNNER_TEMP"], "then"), private))
	_, cell := m.finish("success")
	assert.Equal(t, result.Failed, cell.Status)
	assert.Contains(t, cell.Reason.String(), `"Hang" never ended`)
}

func TestContinueOnErrorForgivesAFailureButNotAnEmptyTestRun(t *testing.T) {
	for script, want := range map[string]result.Status{"echo 1..1; echo not ok": result.Passed, "echo 1..0": result.Failed} {
		m := newMachine(t, header+"      - {test: {run: '"+script+"', format: tap}, continue-on-error: true}")
		m.step(0)
		status, _ := m.step(1)
		assert.Equal(t, 1, status)
		_, cell := m.finish("success")
		assert.Equal(t, want, cell.Status, script)
	}
}

// carrying writes a plan as GitHub writes a step's script.
func (m machine) carrying(planJSON []byte) string {
	script := filepath.Join(m.env["RUNNER_TEMP"], "plan-script")
	require.NoError(m, os.WriteFile(script, []byte("# a remark\r\n"+plantext.Encode(planJSON, nil)), 0o644))
	return script
}

func TestARunnerWithNoPlanKeepsTheOneThatAStepBrings(t *testing.T) {
	m := newMachine(t, header+"      - run: 'true'")
	planJSON, err := json.Marshal(m.plan)
	require.NoError(t, err)
	m.plan = nil
	script := m.carrying(planJSON)
	status, log := m.call("0", script)
	assert.Equal(t, 1, status)
	assert.Contains(t, log, "plan is not in")

	for _, command := range []string{"load", "0"} {
		status, log = m.call(command, script)
		assert.Zero(t, status, log)
	}
}

func TestANewerPlanIsNamedAsSuch(t *testing.T) {
	m := newMachine(t, header+"      - run: 'true'")
	m.plan = nil
	script := filepath.Join(t.TempDir(), "script")
	require.NoError(t, os.WriteFile(script, []byte(`{"format": 99, "jobs": {}}`), 0o644))
	for _, command := range []string{"load", "distribute", "report"} {
		status, log := m.call(command, script)
		assert.Equal(t, 1, status)
		assert.Regexp(t, `^::error.*a newer specc.*format is 99`, log)
	}
}

func TestACommittedPlanIsAppendedToTheBinariesIfItIsTheWorkflows(t *testing.T) {
	m := newMachine(t, header+"      - run: 'true'")
	script := m.carrying(fmt.Appendf(nil, `{"file": "plan.json", "digest": "a", "platforms": ["%s/%s"]}`, runtime.GOOS, runtime.GOARCH))
	distribute := func(committed string) (int, string) {
		require.NoError(t, os.WriteFile(filepath.Join(m.env["GITHUB_WORKSPACE"], "plan.json"), []byte(committed), 0o644))
		return m.call("distribute", script)
	}
	status, log := distribute(`{"digest": "b"}`)
	assert.Equal(t, 1, status)
	assert.Contains(t, log, "not generated together")

	status, log = distribute(`{"digest": "a"}`)
	require.Zero(t, status, log)
	name := "specc-" + actions.RunnerOS(runtime.GOOS) + "-" + actions.RunnerArch(runtime.GOARCH)
	attached, err := plantext.Attached(filepath.Join(m.env["RUNNER_TEMP"], "specc-binaries", name))
	require.NoError(t, err)
	assert.JSONEq(t, `{"digest": "a"}`, string(attached))
}

func TestOnlyThePlatformsOfThisRunAreBuilt(t *testing.T) {
	j := job{plan: &plan.Plan{
		Platforms: []string{"linux/arm64"}, Report: plan.Report{Platforms: []string{"linux/amd64"}},
		Jobs: []plan.Job{{Cells: []plan.Cell{{ID: "kept", Platforms: []string{"darwin/arm64", "linux/amd64"}}, {ID: "out", Platforms: []string{"windows/amd64"}}}}},
	}}
	leftOut := map[string]string{"out": ""}
	assert.Equal(t, []string{"darwin/arm64", "linux/amd64", "linux/arm64"}, j.platforms(true, leftOut))
	assert.Equal(t, []string{"linux/amd64"}, j.platforms(false, leftOut))
}

func TestAForkGetsNoSelfHostedCell(t *testing.T) {
	m := newMachine(t, `
on: pull_request
targets: {lab: {runs-on: self-hosted}}
jobs: {test: {project: make, matrix: {target: [lab, ubuntu-24.04]}}}`)
	selected := func(head string) string {
		payload := `{"pull_request": {"base": {"repo": {"full_name": "a/b"}}, "head": {"repo": ` + head + `}}}`
		require.NoError(t, os.WriteFile(m.env["GITHUB_EVENT_PATH"], []byte(payload), 0o644))
		return selection(&m.plan.Jobs[0], job{plan: m.plan, env: m.env}.leftOut())
	}
	const hosted = `[{"specc-cell":"ubuntu-24.04","specc-runs-on":"ubuntu-24.04","target":"ubuntu-24.04"}]`
	assert.Contains(t, selected(`{"full_name": "a/b"}`), `"specc-runs-on":"self-hosted"`)
	assert.Equal(t, hosted, selected(`{"full_name": "c/b"}`))
	assert.Equal(t, hosted, selected(`null`))
}

func TestACheckoutsPathMayBeAbsolute(t *testing.T) {
	m := newMachine(t, header+"      - {uses: actions/checkout@v6, with: {path: '${{ github.workspace }}/src'}}")
	m.env["SPECC_VALUE_1"] = m.env["GITHUB_WORKSPACE"]
	m.step(1)
	assert.DirExists(t, filepath.Join(m.env["GITHUB_WORKSPACE"], "src", ".specc"))
}

func TestNoFileNameSpoilsTheUploadOfTheResults(t *testing.T) {
	m := newMachine(t, header+`      - run: cd "$SPECC_OUT"; mkdir 12:00; echo 1 > '12:00/a?'; echo 2 > 12:00/a_`)
	m.step(0)
	m.step(1)
	m.finish("success")
	assert.Equal(t, "1\n", m.read(filepath.Join(m.env["SPECC_OUT"], "12_00", "_a_")))
	assert.Equal(t, "2\n", m.read(filepath.Join(m.env["SPECC_OUT"], "12_00", "a_")))
}

func TestTheWorkspaceIsKnownByItsRealPath(t *testing.T) {
	m := newMachine(t, header+`      - run: test "$SPECC_BUILD" = "$(cd "$SPECC_BUILD" && pwd -P)"`)
	link := filepath.Join(t.TempDir(), "work")
	require.NoError(t, os.Symlink(m.env["GITHUB_WORKSPACE"], link))
	m.env["GITHUB_WORKSPACE"] = link
	m.step(0)
	status, log := m.step(1)
	assert.Zero(t, status, log)
}
