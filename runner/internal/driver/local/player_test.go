//go:build unix

package local

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

func TestStepConditionsBeforeAndAfterAFailure(t *testing.T) {
	probes := []plan.Step{sh("say none")}
	for _, condition := range []string{"success()", "failure()", "always()", "cancelled()", "!cancelled()", "github.job", "env.UNSET", "always() && env.UNSET"} {
		probes = append(probes, when(condition, sh("say '"+condition+"'")))
	}
	probes = append(probes, when("always()", sh("say ${{ job.status }}")))
	for first, want := range map[string][]string{
		"true":  {"none", "success()", "always()", "!cancelled()", "github.job", "success"},
		"false": {"failure()", "always()", "!cancelled()", "failure"},
	} {
		assert.Equal(t, want, newScene(t, job("test", append([]plan.Step{sh(first)}, probes...)...)).run().trace, first)
	}
}

func TestTheFirstFailureIsTheReason(t *testing.T) {
	got := newScene(t, job("test", named("first", sh("exit 3")), when("always()", sh("exit 4")))).run()
	assert.Equal(t, exitFailed, got.status)
	assert.Regexp(t, `the step "first".*status 3$`, got.Cells[0].Reason.String())
}

func TestContinueOnErrorChangesTheConclusionAlone(t *testing.T) {
	flaky := named("flaky", sh("false"))
	flaky.ContinueOnError = "${{ matrix.x == 'forgiven' }}"
	got := newScene(t, over(job("test", flaky, named("next", sh("true")),
		when("always()", sh("say ${{ steps.flaky.outcome }} ${{ steps.flaky.conclusion }} ${{ steps.next.outcome }}"))), "forgiven", "strict")).run()
	assert.Equal(t, []string{"failure success success", "failure failure skipped"}, got.trace)
	assert.Equal(t, "passed failed", got.verdicts())
}

func TestTheNearestVariableWins(t *testing.T) {
	show := sh("say $A $B $C $D $E ${{ env.E }}")
	own := show
	own.Env = variables("E", "step-not-${{ env.E }}")
	s := newScene(t, job("test", sh(`printf 'D=file\nE=file\n' >> "$GITHUB_ENV"; say $D`), own, show))
	s.Env = s.Env.With("A", "machine", "B", "machine")
	s.Plans[0].Env = variables("B", "workflow", "C", "workflow")
	s.Plans[0].Jobs[0].Env = variables("C", "job", "D", "job")
	assert.Equal(t, []string{"job", "machine workflow job file step-not-file step-not-file", "machine workflow job file file file"}, s.run().trace)
}

func TestAnEnvMayBeOneExpression(t *testing.T) {
	step := sh("say $A $B")
	step.Env = variables("", "${{ fromJSON(env.ALL) }}")
	assert.Equal(t, []string{"1 true"}, newScene(t, job("test", sh(`echo 'ALL={"A": 1, "B": true}' >> "$GITHUB_ENV"`), step)).run().trace)
}

func TestWhatAStepHandsOnStaysInItsCell(t *testing.T) {
	s := newScene(t, over(job("test", sh(`say "[$SEEN]"; echo SEEN=yes >> "$GITHUB_ENV"`)), "a", "b"))
	assert.Equal(t, []string{"[]", "[]"}, s.run().trace)
	assert.Equal(t, []string{"[]", "[]"}, s.run().trace)
}

func TestOutputs(t *testing.T) {
	got := newScene(t, job("test",
		named("a", sh(`printf 'one=old\none=x=y\nmany<<END\nfirst\none=no\nEND\n' >> "$GITHUB_OUTPUT"`)),
		named("b", sh(`echo late=kept >> "$GITHUB_OUTPUT"; false`)),
		when("failure()", sh(`say "${{ steps.a.outputs.one }}|${{ steps.b.outputs.one }}|${{ steps.b.outputs.late }}|${{ steps.a.outputs.many }}"`)),
	)).run()
	assert.Equal(t, []string{"x=y||kept|first", "one=no"}, got.trace)
}

func TestTheLatestFolderIsFirstOnThePath(t *testing.T) {
	s := newScene(t, job("test", sh(`printf '%s\n' "$PWD/a" "" "$PWD/b" >> "$GITHUB_PATH"`), sh(`say $(tool); echo "$PWD/a" >> "$GITHUB_PATH"`), sh("say $(tool)")))
	worktest.Write(t, s.Root, map[string]string{"a/tool": "#!/bin/sh\necho a", "b/tool": "#!/bin/sh\necho b"})
	assert.Equal(t, []string{"b", "a"}, s.run().trace)
}

func TestAMalformedFileFailsItsStep(t *testing.T) {
	for script, want := range map[string]string{
		`echo words >> "$GITHUB_ENV"`:              `GITHUB_ENV: "words" is neither`,
		`printf 'a<<END\nb\n' >> "$GITHUB_OUTPUT"`: "GITHUB_OUTPUT: the value of a never ends",
		`printf 'a<<\nb\n' >> "$GITHUB_OUTPUT"`:    `GITHUB_OUTPUT: "a<<" is neither`,
	} {
		got := newScene(t, job("test", sh(script), sh("say ran"))).run()
		assert.Equal(t, exitFailed, got.status, script)
		assert.Contains(t, got.Cells[0].Reason.String(), want)
		assert.Empty(t, got.trace)
	}
}

func TestAStepMayRemoveItsFiles(t *testing.T) {
	assert.Equal(t, "passed", newScene(t, job("test", sh(`rm "$GITHUB_ENV" "$GITHUB_PATH" "$GITHUB_OUTPUT"`))).run().verdicts())
}

func TestAnExpressionThatCannotBeEvaluatedFailsItsStep(t *testing.T) {
	const bad = "fromJSON(env.UNSET)"
	for place, change := range map[string]func(*plan.Step){
		"if":              func(s *plan.Step) { s.If = braces(bad) },
		"env":             func(s *plan.Step) { s.Env = variables("A", string(braces(bad))) },
		"run":             func(s *plan.Step) { s.Script += braces(bad) },
		"timeout-minutes": func(s *plan.Step) { s.TimeoutMinutes = braces(bad) },
		"continue-on-error": func(s *plan.Step) {
			s.Script, s.ContinueOnError = "false", braces(bad)
		},
	} {
		step := named("step", sh("say ran"))
		change(&step)
		got := newScene(t, job("test", step, when("always()", sh("say ${{ steps.step.conclusion }}")))).run()
		assert.Equal(t, exitFailed, got.status, place)
		assert.Equal(t, []string{"failure"}, got.trace, place)
		if place != "continue-on-error" {
			assert.Contains(t, got.Cells[0].Reason.String(), "cannot evaluate ${{ "+bad+" }}", place)
		}
	}
}

func TestContexts(t *testing.T) {
	s := newScene(t, over(job("test",
		sh(`say ${{ matrix.x }} ${{ strategy.job-index }}/${{ strategy.job-total }} $GITHUB_JOB $GITHUB_EVENT_NAME "[${{ secrets.A }}]" $SPECC_CELL`),
		sh(`test "$GITHUB_WORKSPACE" = "$PWD"; test -d "$RUNNER_TEMP"; say ${{ hashFiles('*.lock') }} "[${{ hashFiles('none') }}]"`),
	), "a", "b"))
	s.Patterns = []string{"ci/test/b"}
	worktest.Write(t, s.Root, map[string]string{"a.lock": "pinned"})
	inner := sha256.Sum256([]byte("pinned"))
	assert.Equal(t, []string{"b 1/2 test push [] ci/test/b", fmt.Sprintf("%x []", sha256.Sum256(inner[:]))}, s.run().trace)
}

func TestWorkingDirectory(t *testing.T) {
	step := sh("say $PWD")
	step.WorkingDirectory = "${{ matrix.x }}"
	s := newScene(t, over(job("test", step), "sub", "absent"))
	worktest.Write(t, s.Root, map[string]string{"sub/file": ""})
	got := s.run()
	assert.Equal(t, []string{filepath.Join(s.Root, "sub")}, got.trace)
	assert.Contains(t, got.Cells[1].Reason.String(), "working-directory")
}

func TestACheckoutWithAPathLiesInAWorkspace(t *testing.T) {
	s := newScene(t, job("test", sh("say $(cat code/file)")))
	worktest.Write(t, s.Root, map[string]string{"file": "found"})
	s.Plans[0].Jobs[0].Cells[0].Checkout = "code"
	assert.Equal(t, []string{"found"}, s.run().trace)

	s.Plans[0].Jobs[0].Cells[0].Checkout = "../code"
	assert.Contains(t, s.run().Cells[0].Reason.String(), "outside the workspace")
}

func TestWhatWasPassedOverIsSaid(t *testing.T) {
	setup := sh("say setup")
	setup.Setup = true
	s := newScene(t, job("test", setup, plan.Step{Kind: plan.StepUses, Name: "octo/tool"},
		when("failure()", plan.Step{Kind: plan.StepUses, Name: "octo/alarm"}), sh("say step")))
	got := s.run()
	assert.Equal(t, []string{"step"}, got.trace)
	assert.Subset(t, say.Strings(got.Cells[0].Notes),
		[]string{"passed over, since only GitHub can run them: octo/tool", "the setup steps did not run; --setup runs them"})
	s.Setup = true
	assert.Equal(t, []string{"setup", "step"}, s.run().trace)
}

func TestTimeouts(t *testing.T) {
	limited := func(minutes plan.Text, script string) plan.Step {
		step := sh(script)
		step.TimeoutMinutes = minutes
		return step
	}
	whole := job("job", sh("sleep 600"), sh("say never"))
	whole.TimeoutMinutes = "0.001"
	got := newScene(t, job("step", limited("0.001", "sleep 600"), when("failure()", sh("say after"))), whole,
		job("word", limited("soon", "say never")),
		job("none", limited("0", "say 0"), limited("-1", "say -1"), limited("1e30", "say 1e30"))).run()
	require.Equal(t, "failed failed failed passed", got.verdicts())
	assert.Equal(t, []string{"after", "0", "-1", "1e30"}, got.trace)
	for i, want := range []string{"the step timed out (timeout-minutes: 0.001)", "the job timed out", `must be a number, not "soon"`} {
		assert.Contains(t, got.Cells[i].Reason.String(), want)
	}
}
