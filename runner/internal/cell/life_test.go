//go:build unix

package cell

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/workspace/worktest"
)

var makeProject = map[string]string{
	"Makefile": "t: t.c\n\t$(CC) -o t t.c\ncheck: t\n\t./t\n",
	"t.c":      "int main(void) { return 0; }\n",
}

func TestEachStepAddsToWhatTheLastOneLeft(t *testing.T) {
	j := newJob(t, `steps: [
		{test: {run: "echo 1..2; echo ok; echo ok", format: tap}},
		{name: Lint, run: exit 3, continue-on-error: true},
		{test: {run: "echo 1..1; echo ok", format: tap}}]`, nil)
	outcome := j.run()
	assert.Equal(t, []int{0, 1, 0}, j.statuses)
	assert.Equal(t, result.Passed, outcome.Result.Status)
	assert.Equal(t, 3, outcome.Result.Tests.Passed)
	assert.Equal(t, `forgiven by continue-on-error: the step "Lint" exited with status 3`, notes(outcome))

	var published result.Cell
	require.NoError(t, json.Unmarshal([]byte(j.read(j.runner().Out().Path(result.File))), &published))
	assert.Equal(t, outcome.Result.Tests, published.Tests)
}

func TestAnEarlierRunOnTheSameMachineIsForgotten(t *testing.T) {
	j := newJob(t, `steps: [{run: 'test ! -e "$SPECC_OUT/old"'}]`, nil)
	worktest.Write(t, j.runner().Out().Path(), map[string]string{"old": ""})
	assert.Equal(t, result.Passed, j.run().Result.Status)
}

func TestAStepWhoseProcessIsKilledFailsTheCell(t *testing.T) {
	j := newJob(t, `steps: [{name: Doomed, run: kill -9 $PPID}]`, nil)
	outcome := j.run()
	assert.Equal(t, []int{-1}, j.statuses)
	assert.Contains(t, outcome.Result.Reason.String(), `"Doomed" never ended`)
}

func TestACancelledCellIsNotGreen(t *testing.T) {
	j := newJob(t, `steps: [{run: "true"}]`, nil)
	j.runSteps()
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(errors.New("interrupted"))
	outcome, _ := j.finish(ctx, "")
	assert.Equal(t, result.Failed, outcome.Result.Status)
	assert.Equal(t, "interrupted", outcome.Result.Reason.String())
}

func TestAMissingCompilerIsNeitherForgivenNorBlamedOnTheCode(t *testing.T) {
	j := newJob(t, `project: make, matrix: {toolchain: [gcc-99]}, steps: [{build: {}, continue-on-error: true}]`, makeProject)
	outcome := j.run()
	assert.Contains(t, outcome.Result.Reason.String(), "gcc-99 is not installed")
	assert.True(t, outcome.Lacking)
}

func TestAFindingOutlivesAStepThatHidesIt(t *testing.T) {
	j := newJob(t, `matrix: {toolchain: [gcc], sanitizer: [ubsan]}, steps: [
		{build: {run: $CC t.c -o "$SPECC_BUILD/t"}},
		{run: '"$SPECC_BUILD/t" || true', continue-on-error: true},
		{run: "true"}]`,
		map[string]string{"t.c": "int main(int argc, char **argv) {\n  return 2147483647 + argc;\n}\n"})
	outcome := j.run()
	assert.Equal(t, []int{0, 1, 0}, j.statuses)
	assert.Contains(t, j.logs[1], "file=t.c,line=2")
	assert.Equal(t, "ubsan found signed-integer-overflow at t.c:2", outcome.Result.Reason.String())
}

func TestASanitizerThatCheckedNothingFailsTheCell(t *testing.T) {
	j := newJob(t, `matrix: {toolchain: [gcc], sanitizer: [ubsan]}, steps: [{run: "true"}]`, nil)
	assert.Contains(t, j.run().Result.Reason.String(), "no evidence of a build instrumented with ubsan")
}

func TestRetry(t *testing.T) {
	const passesThirdTime = `'echo >> tries; test $(wc -l < tries) = 3'`
	for name, c := range map[string]struct {
		step  string
		tries int
		want  result.Status
	}{
		"a script, until it passes": {`{retry: 5, run: ` + passesThirdTime + `}`, 3, result.Passed},
		"a script, too few times":   {`{retry: 2, run: ` + passesThirdTime + `}`, 2, result.Failed},
		"a build":                   {`{retry: 3, build: {run: ` + passesThirdTime + `}}`, 3, result.Passed},
		"a test, by itself alone":   {`{retry: 2, test: {run: ` + passesThirdTime + `}}`, 2, result.Failed},
	} {
		t.Run(name, func(t *testing.T) {
			j := newJob(t, "steps: ["+c.step+"]", nil)
			assert.Equal(t, c.want, j.run().Result.Status)
			assert.Len(t, j.read(j.Root, "tries"), c.tries)
		})
	}
}

func TestARetryKeepsOnlyANoteOfTheAttemptThatFailed(t *testing.T) {
	j := newJob(t, `steps: [{retry: 2, build: {run: 'test -e tried || { touch tried; echo "t.c:1:1: error: unlucky"; exit 1; }'}}]`, makeProject)
	outcome := j.run()
	assert.Equal(t, result.Passed, outcome.Result.Status)
	assert.Empty(t, outcome.Result.Problems)
	assert.Regexp(t, "attempt 1 of 2 failed: .*t.c:1: unlucky", notes(outcome))
}

func TestOnlyAPlainRunIsOutsideTheFence(t *testing.T) {
	const forge = `'echo "::warning::printed"; exit 1'`
	j := newJob(t, `logs: [server.log], steps: [{run: `+forge+`}, {build: {run: `+forge+`}}, {test: {run: `+forge+`}}]`,
		map[string]string{"server.log": "::warning::printed\n"})
	j.runSteps()
	_, last := j.finish(t.Context(), "failed")
	assert.True(t, strings.HasPrefix(j.logs[0], "::warning::printed\n"), j.logs[0])
	for _, log := range append(j.logs[1:], last) {
		start := regexp.MustCompile(`^::stop-commands::(\w+)\n`).FindStringSubmatch(strings.TrimSpace(log))
		require.NotNil(t, start, log)
		inside, after, ended := strings.Cut(log, "\n::"+start[1]+"::\n")
		assert.True(t, ended, log)
		assert.Contains(t, inside, "::warning::printed")
		assert.NotContains(t, after, "\n::warning::")
	}
}

func TestArtifactsAreStagedAlsoAfterAFailure(t *testing.T) {
	j := newJob(t, `artifacts: {logs: ["$SPECC_BUILD/**/*.log", "!**/skip.log"], absent: [nothing]}, steps: [
		{run: 'cd "$SPECC_BUILD"; mkdir -p out/deep; echo a > out/12:00.log; echo b > out/deep/b.log; touch out/skip.log; exit 1'}]`, nil)
	outcome := j.run()
	assert.Equal(t, result.Failed, outcome.Result.Status)
	assert.Equal(t, "no file matches the artifact absent", notes(outcome))
	staged := j.pairs("GITHUB_OUTPUT")["artifact-0"]
	assert.Equal(t, "a\n", j.read(staged, "12_00.log"))
	assert.Equal(t, "b\n", j.read(staged, "deep", "b.log"))
	assert.NoFileExists(t, filepath.Join(staged, "skip.log"))
}

func TestEveryKindsQuotationsStayInAJobThatHasSecrets(t *testing.T) {
	j := newJob(t, `env: {TOKEN: "${{ secrets.TOKEN }}"}, steps: [
		{test: {run: "echo 1..1; echo ok", format: tap}},
		{bench: {run: "true", samples: 1}}]`, nil)
	j.runSteps()
	out := j.runner().Out()
	require.FileExists(t, out.Path("junit.xml"))
	require.FileExists(t, out.Path("bench.html"))
	j.finish(t.Context(), "")
	left, err := filepath.Glob(out.Path("*"))
	require.NoError(t, err)
	assert.Equal(t, []string{out.Path(result.File)}, left)
}

func TestABenchmarkIsNamedByItsStepOrElseByItsProgram(t *testing.T) {
	j := newJob(t, `steps: [{bench: {run: "true", samples: 1}}, {name: Benchmark, bench: {run: "true", samples: 1}}]`, nil)
	rows := j.run().Result.Bench
	require.Len(t, rows, 2)
	assert.Equal(t, []string{"true", "Benchmark"}, []string{rows[0].Name, rows[1].Name})
}

func TestASwitchFollowsItsExpression(t *testing.T) {
	for value, on := range map[string]bool{"": false, "false": false, "true": true} {
		t.Run("X="+value, func(t *testing.T) {
			j := newJob(t, `project: make, coverage: "${{ vars.X }}", cache: "${{ vars.X }}"`, makeProject)
			j.values = map[string]string{"vars.X": value}
			outcome := j.run()
			assert.Equal(t, result.Passed, outcome.Result.Status, outcome.Result.Reason)
			assert.Equal(t, on, len(outcome.Result.Coverage) > 0)
			assert.Equal(t, on, j.pairs("GITHUB_OUTPUT")["cache-key"] != "")
		})
	}
}

func TestADescriptionHasTheContributorsInOrder(t *testing.T) {
	j := newJob(t, `project: make, coverage: true, matrix: {toolchain: [gcc], sanitizer: [asan]}`, makeProject)
	variables, commands, err := j.runner().Describe(t.Context(), j.env)
	require.NoError(t, err)
	assert.Contains(t, variables, "CC=gcc")
	assert.Regexp(t, "^added to every compile: -fsanitize=address.* --coverage", variables[len(variables)-1])
	assert.Len(t, commands, 2)
	assert.NoDirExists(t, j.Private)
}
