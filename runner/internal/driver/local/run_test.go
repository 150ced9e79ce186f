//go:build unix

package local

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/cell"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

func passing(id string) plan.Job { return job(id, sh("say "+id)) }
func failing(id string) plan.Job { return job(id, sh("say "+id+"; false")) }

func tolerant(j plan.Job) plan.Job {
	j.ContinueOnError = "true"
	return j
}

func elsewhere(j plan.Job) plan.Job {
	j.Cells[0].Target.OS = "windows"
	return j
}

func lacking(id string) plan.Job {
	j := job(id, sh("true"))
	j.Cells[0].Actions = map[int]plan.Action{1: {Shell: "no-such-shell {0}"}}
	return j
}

func TestExitStatus(t *testing.T) {
	for name, c := range map[string]struct {
		jobs          []plan.Job
		status        int
		verdicts, err string
	}{
		"all pass":                  {[]plan.Job{passing("a"), passing("b")}, 0, "passed passed", ""},
		"a failure stops no other":  {[]plan.Job{failing("a"), passing("b")}, exitFailed, "failed passed", ""},
		"a tolerated failure":       {[]plan.Job{tolerant(failing("a"))}, 0, "failed", ""},
		"one for another machine":   {[]plan.Job{elsewhere(failing("a")), passing("b")}, 0, "skipped passed", ""},
		"all for another machine":   {[]plan.Job{elsewhere(passing("a"))}, exitUnable, "skipped", "no cell could run here"},
		"a missing tool":            {[]plan.Job{lacking("a"), passing("b")}, exitUnable, "failed passed", ""},
		"nothing tolerates that":    {[]plan.Job{tolerant(lacking("a"))}, exitUnable, "failed", ""},
		"a failure outranks that":   {[]plan.Job{lacking("a"), failing("b")}, exitFailed, "failed failed", ""},
		"a condition with an error": {[]plan.Job{after(passing("a"), "fromJSON(inputs.x)")}, exitUnable, "failed", ""},
		"plain jobs alone":          {[]plan.Job{{ID: "a"}}, exitUnable, "", "there is no managed job"},
	} {
		got := newScene(t, c.jobs...).run()
		assert.Equal(t, c.status, got.status, name)
		assert.Equal(t, c.verdicts, got.verdicts(), name)
		if c.err == "" {
			assert.NoError(t, got.err, name)
		} else {
			assert.ErrorContains(t, got.err, c.err, name)
		}
	}
}

func TestAnInterruptEndsTheCellAndSkipsTheRest(t *testing.T) {
	s := newScene(t, job("a", sh("say started; sleep 600")), passing("b"))
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	go func() {
		for ctx.Err() == nil {
			if trace, _ := os.ReadFile(s.Env["TRACE"]); len(trace) > 0 {
				cancel(errors.New("interrupted"))
			}
			time.Sleep(time.Millisecond)
		}
	}()
	got := s.runUntil(ctx)
	assert.Equal(t, exitInterrupted, got.status)
	require.Equal(t, "failed skipped", got.verdicts())
	assert.Equal(t, "interrupted", got.Cells[1].Reason.String())
}

func TestHostRunsACellOfAnotherMachine(t *testing.T) {
	s := newScene(t, elsewhere(passing("a")))
	assert.Contains(t, s.run().Cells[0].Reason.String(), "--host runs it here anyway")
	s.Host = true
	got := s.run()
	assert.Equal(t, "passed", got.verdicts())
	assert.Equal(t, "specc run ci/a --host", got.Cells[0].Again)
}

func TestTwoRunsDoNotShareACell(t *testing.T) {
	s := newScene(t, passing("a"))
	unlock, err := lock(cell.Folder(s.Root, &s.Plans[0].Jobs[0].Cells[0]))
	require.NoError(t, err)
	got := s.run()
	assert.Equal(t, exitUnable, got.status)
	assert.Equal(t, "another run is working on this cell", got.Cells[0].Reason.String())
	unlock()
	assert.Equal(t, "passed", s.run().verdicts())
}

func TestJobsRunInTheOrderOfTheirNeedsAndPrintInTheSpecs(t *testing.T) {
	got := newScene(t, after(passing("c"), "", "b"), after(passing("b"), "", "a"), passing("a"), passing("d")).run()
	assert.Equal(t, []string{"a", "d", "b", "c"}, got.trace)
	assert.Equal(t, "ci/c", got.Cells[0].ID)
}

// meet ends only when the cells a and b run at once.
const meet = `touch ${{ matrix.x }}; until [ -e a -a -e b ]; do sleep 0.01; done; `

func TestCellsRunSideBySideAndANeedWaitsForAll(t *testing.T) {
	first := over(job("first", sh(meet+"sleep 0.1; say first")), "a", "b")
	first.TimeoutMinutes = "2"
	s := newScene(t, first, after(passing("second"), "", "first"))
	s.Jobs = 3
	assert.Equal(t, []string{"first", "first", "second"}, s.run().trace)
}

func TestACellThatMeasuresRunsAlone(t *testing.T) {
	busy := func(id string, more ...plan.Step) plan.Job {
		return job(id, append(more, sh("say "+id+"; sleep 0.1; say "+id))...)
	}
	s := newScene(t, busy("a"), busy("b", when("failure()", plan.Step{Kind: plan.StepBench})), busy("c"))
	s.Jobs = 3
	assert.Equal(t, []string{"a", "a", "b", "b", "c", "c"}, s.run().trace)
}

func TestWhatANeedLetsRun(t *testing.T) {
	never := func(id string) plan.Job { return after(passing(id), "inputs.unset") }
	// The last job of each row is the one that is needed.
	for name, c := range map[string]struct {
		jobs []plan.Job
		want string
	}{
		"it passed":          {[]plan.Job{job("need")}, "success default"},
		"it failed":          {[]plan.Job{failing("need")}, "failure failure()"},
		"one cell failed":    {[]plan.Job{over(job("need", sh("test ${{ matrix.x }} = b")), "a", "b")}, "failure failure()"},
		"it is tolerated":    {[]plan.Job{tolerant(failing("need"))}, "success default"},
		"it was skipped":     {[]plan.Job{never("need")}, "skipped"},
		"it is plain":        {[]plan.Job{{ID: "need"}}, "success default"},
		"it cannot run here": {[]plan.Job{elsewhere(failing("need"))}, "success default"},

		"its own need failed":             {[]plan.Job{failing("far"), after(job("need"), "", "far")}, "skipped failure()"},
		"its own need was skipped":        {[]plan.Job{never("far"), after(job("need"), "", "far")}, "skipped"},
		"it passed after a failure":       {[]plan.Job{failing("far"), after(job("need"), "always()", "far")}, "success failure()"},
		"it passed after one was skipped": {[]plan.Job{never("far"), after(job("need"), "always()", "far")}, "success"},
	} {
		got := newScene(t, append(c.jobs,
			after(job("always", sh("say ${{ needs.need.result }}")), "always()", "need"),
			after(job("default", sh("say default")), "", "need"),
			after(job("failure", sh("say 'failure()'")), "failure()", "need"))...).run()
		said := slices.DeleteFunc(got.trace, func(line string) bool { return line == "need" || line == "far" })
		assert.Equal(t, c.want, strings.Join(said, " "), name)
	}
}

func TestASkippedJobSaysWhy(t *testing.T) {
	got := newScene(t, failing("a"), after(passing("b"), "", "a"), after(passing("c"), "inputs.unset"), after(passing("d"), "", "c")).run()
	require.Equal(t, "failed skipped skipped skipped", got.verdicts())
	for i, want := range []string{"a job that it needs did not pass", "the job's `if` is false on push", "a job that it needs was skipped"} {
		assert.Equal(t, want, got.Cells[i+1].Reason.String())
	}
}

func TestANeedOfAnotherSpecOrOutsideTheRunCountsAsPassed(t *testing.T) {
	s := newScene(t, failing("a"), after(passing("b"), "", "a"))
	s.Plans, s.Patterns = append(s.Plans, spec("other", failing("a"))), []string{"ci/b", "other"}
	assert.Equal(t, "passed failed", s.run().verdicts())
}

func TestOutputsOfAllCellsReachTheNextJob(t *testing.T) {
	first := over(job("first", named("set", sh(`echo ${{ matrix.x }}=from-${{ matrix.x }} >> "$GITHUB_OUTPUT"`))), "a", "b")
	first.Outputs = variables("a", "${{ steps.set.outputs.a }}", "b", "${{ steps.set.outputs.b }}")
	second := after(job("second", sh("say ${{ needs.first.outputs.b }}")), "needs.first.outputs.a == 'from-a'", "first")
	assert.Equal(t, []string{"from-b"}, newScene(t, first, second).run().trace)
}

func TestNamingACellOverridesOnlyWhatGitHubAloneKnows(t *testing.T) {
	s := newScene(t, after(passing("label"), "github.event.label == 'bench'"), after(passing("event"), "github.event_name == 'schedule'"))
	got := s.run()
	require.Equal(t, "skipped skipped", got.verdicts())
	assert.Contains(t, got.Cells[0].Reason.String(), "naming the cell in full runs it anyway")
	s.Patterns = []string{"ci/label", "ci/event"}
	assert.Equal(t, "passed skipped", s.run().verdicts())
}

func TestTextShowsTheEndOfTheStepThatFailed(t *testing.T) {
	s := newScene(t, passing("a"), job("b", sh("echo earlier"), sh("echo the cause; false"), when("always()", sh("echo tidying"))))
	s.JSON = false
	s.run()
	assert.Regexp(t, `(?s)ci/a.*FAIL  ci/b.*again: specc run ci/b\n.*2 cells: 1 passed, 1 failed\n$`, s.stdout.String())
	assert.Contains(t, s.stderr.String(), "the cause")
	assert.NotRegexp(t, "earlier|tidying", s.stderr.String())
}

func TestTheCoverageOfShardsIsJudgedTogether(t *testing.T) {
	test := sh("$CC main.c -o $SPECC_BUILD/main; $SPECC_BUILD/main ${{ matrix.x }}")
	test.Kind = plan.StepTest
	s := newScene(t, over(job("test", test), "1of2", "2of2"))
	worktest.Write(t, s.Root, map[string]string{"main.c": `#include <stdio.h>
int main(int count, char **words) {
	if (words[1][0] == '1')
		puts("first");
	if (words[1][0] == '2')
		puts("second");
	if (count > 2)
		puts("never");
	return 0;
}
`})
	sharded, gate := &s.Plans[0].Jobs[0], &plan.Coverage{Min: "80"}
	for i := range sharded.Cells {
		c := &sharded.Cells[i]
		c.Toolchain, c.Coverage, c.Shard = plan.Toolchain{Family: "gcc", CC: "gcc", CXX: "g++"}, gate, plan.Shard{Index: i + 1, Count: 2}
		c.Actions = map[int]plan.Action{1: {Test: &plan.Test{}}}
	}
	got := s.run()
	require.Equal(t, "passed passed", got.verdicts(), "each runs 6 lines of 8, and both run 7: %s", got.Cells[0].Reason)

	gate.Min = "90"
	got = s.run()
	assert.Equal(t, exitFailed, got.status)
	assert.Equal(t, "line coverage is 87.5% (7 of 8), under the minimum of 90%", got.Cells[1].Reason.String())
	assert.Equal(t, "specc run ci/test", got.Cells[1].Again)

	sharded.ContinueOnError = "true"
	got = s.run()
	assert.Equal(t, "passed failed", got.verdicts())
	assert.Zero(t, got.status)

	s.Patterns = []string{"ci/test/1of2"}
	assert.Contains(t, say.Strings(s.run().Cells[0].Notes), "coverage was not judged: that takes every shard")
}
