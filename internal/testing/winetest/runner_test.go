package winetest

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/compiler"
	"example.com/specc/internal/base/plantext"
	"example.com/specc/spec"
)

const header = `on: push
defaults: {run: {shell: cmd}}
jobs:
  test:
    runs-on: windows-2025
    cache: false
`

// tools is a folder with the stand-in, under the names tool, clang and clang++.
var tools = sync.OnceValues(func() (string, error) {
	folder := filepath.Join(top, "Program Files")
	source, err := os.ReadFile("testdata/tool.c")
	if err == nil {
		err = os.Mkdir(folder, 0o755)
	}
	if err == nil {
		err = compile(string(source), filepath.Join(folder, "tool.exe"), "-municode")
	}
	for _, name := range []string{"clang.exe", "clang++.exe"} {
		if err == nil {
			err = os.Link(filepath.Join(folder, "tool.exe"), filepath.Join(folder, name))
		}
	}
	return folder, err
})

func newJob(t *testing.T, keys string, files map[string]string) *Job {
	t.Parallel()
	folder, err := tools()
	require.NoError(t, err)
	j := NewJob(t, header+keys, files)
	j.Path = []string{Path(folder)}
	return j
}

func (j *Job) requireFile(name string, present bool) {
	require.Eventually(j.t, func() bool {
		_, err := os.Stat(filepath.Join(j.Workspace, name))
		return present == (err == nil)
	}, 2*time.Minute, 20*time.Millisecond, name)
}

func TestStepsHandOnTheirVariablesAndAreReported(t *testing.T) {
	j := newJob(t, `
    env: {Mixed: first}
    path: tööls/bin
    artifacts: {notes: ['**/*.txt']}
    steps:
      - run: |
          tool "a b" "c&d" e\f "%SPECC_BUILD%"
          echo MIXED=second>> "%GITHUB_ENV%"
          tool export GITHUB_ENV "FROM=%GITHUB_WORKSPACE%"
      - test:
          format: tap
          run: |
            tool env mixed
            tool env FROM
            tool env Path
            echo 1..2
            echo ok 1 - one
            echo ok 2 - two`, map[string]string{"döc s/a.txt": "a", "döc s/deep/b.txt": "b"})
	log := j.Run(j.Steps...)
	require.Equal(t, "success", j.Values["job.status"], log)
	assert.Contains(t, log, `<a b><c&d><e\f><`+j.Env["SPECC_BUILD"]+">\n")
	assert.Contains(t, j.Env["SPECC_BUILD"], `Jürgen's work\`)
	assert.Contains(t, log, "mixed=second\nFROM="+Path(j.Workspace)+"\n")
	assert.Contains(t, log, Path(j.Workspace)+`\tööls\bin;`)
	assert.Equal(t, "b", j.Read(HostPath(j.Values["steps.specc-finish.outputs.artifact-0"]), "deep", "b.txt"))

	status, log := j.Report()
	assert.Equal(t, 0, status, log)
	assert.Contains(t, j.Summary(), "2 tests")
}

func TestAFailedBuildIsAnnotatedAtItsLine(t *testing.T) {
	j := newJob(t, `
    matrix: {toolchain: [clang]}
    steps:
      - {run: tool exit 7, continue-on-error: true}
      - build: {run: '%CC% -c "%GITHUB_WORKSPACE%\src\sub dir\broken.c"'}`, map[string]string{"src/sub dir/broken.c": "\n\n"})
	assert.Contains(t, j.Run(j.Steps[:len(j.Steps)-2]...), `"Run tool exit 7" exited with status`)
	j.Values["job.status"] = "success"
	log := j.Run(j.Steps[len(j.Steps)-2:]...)
	assert.Equal(t, "failure", j.Values["job.status"])
	assert.Regexp(t, `(?m)^::error .*file=src/sub dir/broken.c,line=2`, log)
}

func TestTheWrapperInstrumentsAndAFindingFailsTheCell(t *testing.T) {
	j := newJob(t, `
    matrix: {toolchain: [clang], sanitizer: [asan]}
    steps:
      - run: |
          %CC% -c @args.rsp
          CLANG.EXE -c src\b.c -o b.o
          clang++ a.o b.o -o prog.exe
      - run: 'prog overflow "%GITHUB_WORKSPACE%\%SOURCE%" && tool env ASAN_OPTIONS'
        env: {asan_options: verbosity=0, SOURCE: SRC\ä.c}`, map[string]string{"src/ä.c": "\n\n", "src/b.c": "", "args.rsp": `"src\\ä.c"` + "\r\n" + `-o out\\a.o` + "\r\n"})
	log := j.Run(j.Steps...)
	assert.Regexp(t, `<-c><src\\b.c><-o><b.o>.*<-fsanitize=address>`, log)
	assert.Regexp(t, `(?m)^ASAN_OPTIONS=.*verbosity=0`, log)
	assert.Regexp(t, `(?m)^::error .*file=src/ä.c,line=2.*heap-buffer-overflow`, log)

	journals, _ := filepath.Glob(filepath.Join(j.Temp, "*", "keep", "compiles.jsonl"))
	require.Len(t, journals, 1, log)
	var built []string
	for line := range strings.Lines(j.Read(journals[0])) {
		var entry struct {
			Sources, Sanitizers []string
			Output              string
		}
		require.NoError(t, json.Unmarshal([]byte(line), &entry))
		assert.Equal(t, []string{"asan"}, entry.Sanitizers)
		built = append(built, strings.ReplaceAll(strings.Join(append(entry.Sources, entry.Output), " "), Path(j.Workspace)+`\`, ""))
	}
	assert.Equal(t, []string{`src\ä.c out\a.o`, `src\b.c b.o`, `prog.exe`}, built)

	status, log := j.Report()
	assert.Equal(t, 1, status, log)
	assert.Contains(t, j.Summary(), "src/ä.c:2")
}

// GitHub ends a step that has run out of time with Ctrl-C, which Wine makes of SIGINT.
func TestATimeOutKillsAnOrphan(t *testing.T) {
	j := newJob(t, `
    steps: [run: tool orphan hang]`, nil)
	last := len(j.Steps) - 1
	j.Run(j.Steps[:last-1]...)
	step, wait := j.Start(j.Steps[last-1])
	j.requireFile("orphaned", true)
	require.NoError(t, step.Signal(os.Interrupt))
	status, log := wait()
	assert.Equal(t, 1, status)
	assert.Contains(t, log, "cancelled, or timed out")
	j.requireFile("held", false)
}

func TestAServerOutlivesItsStepInCI(t *testing.T) {
	j := newJob(t, `
    steps: [run: tool orphan, run: if not exist held exit 1]`, nil)
	log := j.Run(j.Steps...)
	assert.Equal(t, "success", j.Values["job.status"], log)
}

// local gives the runner a plan of its own, as the programs in .specc/bin have.
func (j *Job) local(keys string) (run func(args ...string) *exec.Cmd) {
	set, faults := spec.Load(map[string][]byte{".github/specs/ci.yaml": []byte(header + keys)})
	workflows, more := compiler.Compile(set)
	require.Empty(j.t, append(faults, more...))
	plan, err := json.Marshal(workflows[0].Plan)
	require.NoError(j.t, err)
	program := filepath.Join(j.Temp, "ci.exe")
	j.write(program, j.Read(Runner(j.t))+string(plantext.Attachment(plan)))
	return func(args ...string) *exec.Cmd {
		cmd := Command(j.t, []string{"WINEPATH=" + j.Path[0], "Mixed=machine"}, program, append([]string{"run"}, args...)...)
		cmd.Dir = j.Workspace
		return cmd
	}
}

func TestALocalRunEndsItsProcessesAndCanBeRepeated(t *testing.T) {
	const keys = `
    matrix: {toolchain: [clang]}
    env: {MIXED: job}
    steps:
      - run: |
          tool env Mixed
          echo mIxed=exported>> "%GITHUB_ENV%"
          tool orphan
      - run: tool env Mixed
      - {run: tool env Mixed, env: {MIXED: step}}
      - {run: tool hang, timeout-minutes: 0.01}`
	j := newJob(t, keys, nil)
	run := j.local(keys)
	for range 2 {
		output, err := run("-v").CombinedOutput()
		assert.EqualError(t, err, "exit status 1")
		assert.Regexp(t, `(?s)Mixed=job\n.*Mixed=exported\n.*Mixed=step\n.*the step timed out`, string(output))
		j.requireFile("held", false)
	}
	shims, _ := filepath.Glob(filepath.Join(j.Workspace, ".specc", "out", "*", "keep", "bin", "clang*.exe"))
	require.Len(t, shims, 2)
	one, _ := os.Stat(shims[0])
	other, _ := os.Stat(shims[1])
	assert.True(t, os.SameFile(one, other), "the shims share one copy of the runner")
}

func TestALocalRunLocksItsCellAndTakesItsProcessesAlong(t *testing.T) {
	const keys = `
    steps: [run: if exist orphaned (exit 0) else tool orphan hang]`
	j := newJob(t, keys, nil)
	run := j.local(keys)
	first := run()
	require.NoError(t, first.Start())
	j.requireFile("orphaned", true)
	output, _ := run().CombinedOutput()
	assert.Contains(t, string(output), "another run is working on this cell")
	require.NoError(t, first.Process.Kill())
	assert.Error(t, first.Wait())
	j.requireFile("held", false)
}
