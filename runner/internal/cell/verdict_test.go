package cell

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

func TestRedOrGreen(t *testing.T) {
	const (
		maybe      = "${{ vars.LENIENT }}"
		neverEnded = `the step "Hang" never ended: it was cancelled, or ran out of time or memory`
		found      = "asan found heap-buffer-overflow at a.c:3"
	)
	failed := func(why say.Own, continueOnError plan.Text) ending {
		return ending{planned: plan.Step{ContinueOnError: continueOnError}, ended: true, err: say.Plain(why)}
	}
	unended := func(continueOnError plan.Text) ending {
		return ending{planned: plan.Step{Name: "Hang", ContinueOnError: continueOnError}}
	}
	var (
		passed    = ending{ended: true}
		reported  = say.Plain("the job failed")
		fault     = say.Plain("no tests ran")
		overflow  = result.Finding{Tool: "asan", Kind: "heap-buffer-overflow", File: "a.c", Line: 3}
		cancelled = errors.New("interrupted")
		unproved  = errors.New("not instrumented")
	)
	type want struct {
		reason            string
		forgiven          []string
		unproved, lacking bool
	}
	for name, c := range map[string]struct {
		evidence
		want
	}{
		"no steps":   {},
		"all passed": {evidence: evidence{steps: []ending{passed, passed}}},

		"a step failed": {evidence{steps: []ending{passed, failed("a", "")}, failure: reported}, want{reason: "a"}},
		"the first failure is the reason": {
			evidence{steps: []ending{failed("a", "false"), failed("b", "")}, failure: reported}, want{reason: "a"}},
		"a failure counts though the job is said to pass": {evidence{steps: []ending{failed("a", "")}}, want{reason: "a"}},
		"a step that specc does not run failed":           {evidence{steps: []ending{passed}, failure: reported}, want{reason: "the job failed"}},

		"forgiven":                  {evidence{steps: []ending{failed("a", "true"), passed}}, want{forgiven: []string{"a"}}},
		"forgiven by an expression": {evidence{steps: []ending{failed("a", maybe)}}, want{forgiven: []string{"a"}}},
		"one forgiven and one not": {
			evidence{steps: []ending{failed("a", "true"), failed("b", "")}, failure: reported}, want{reason: "b", forgiven: []string{"a"}}},
		"an expression did not forgive the last": {
			evidence{steps: []ending{failed("a", maybe), failed("b", maybe), passed}, failure: reported}, want{reason: "b", forgiven: []string{"a"}}},
		"forgiven for certain, so another step failed": {
			evidence{steps: []ending{failed("a", "true")}, failure: reported}, want{reason: "the job failed", forgiven: []string{"a"}}},

		"a step never ended":          {evidence{steps: []ending{unended("")}}, want{reason: neverEnded}},
		"a forgiven step never ended": {evidence{steps: []ending{unended("true")}}, want{forgiven: []string{neverEnded}}},

		"a finding in steps that passed": {evidence{steps: []ending{passed}, findings: []result.Finding{overflow}}, want{reason: found}},
		"nothing forgives a finding":     {evidence{steps: []ending{failed("a", "true")}, findings: []result.Finding{overflow}}, want{reason: found}},
		"findings come before all else": {
			evidence{
				steps: []ending{failed("a", "")}, failure: reported, fault: fault, lacking: true, cancelled: cancelled, unproved: unproved,
				findings: []result.Finding{overflow, {}},
			},
			want{reason: found + ", and 1 more"}},

		"nothing forgives a fault": {
			evidence{steps: []ending{failed("a", "true")}, fault: fault}, want{reason: "no tests ran", forgiven: []string{"a"}}},
		"a failure comes before a fault": {evidence{steps: []ending{failed("a", "")}, fault: fault}, want{reason: "a"}},

		"cancelled":                    {evidence{steps: []ending{passed}, cancelled: cancelled}, want{reason: "interrupted"}},
		"cancelled after a failure":    {evidence{steps: []ending{failed("a", "")}, cancelled: cancelled}, want{reason: "a"}},
		"cancelled, and so not proved": {evidence{cancelled: cancelled, unproved: unproved}, want{reason: "interrupted"}},

		"a step lacked a tool":          {evidence{steps: []ending{failed("a", "")}, lacking: true}, want{reason: "a", lacking: true}},
		"a forgiven step lacked a tool": {evidence{steps: []ending{failed("a", "true")}, lacking: true}, want{forgiven: []string{"a"}}},

		"not proved":                 {evidence{steps: []ending{passed}, unproved: unproved}, want{reason: "not instrumented", unproved: true}},
		"not proved after a failure": {evidence{steps: []ending{failed("a", "")}, unproved: unproved}, want{reason: "a"}},
		"not proved, and a forgiven step lacked a tool": {
			evidence{steps: []ending{failed("a", "true")}, lacking: true, unproved: unproved},
			want{reason: "not instrumented", forgiven: []string{"a"}, unproved: true}},
		"the proof lacked a package": {
			evidence{unproved: &host.MissingError{Tools: []string{"gcc-99"}}}, want{reason: "gcc-99 is not installed", unproved: true, lacking: true}},
		"the proof lacked a program": {
			evidence{unproved: &proc.NotFoundError{Program: "gcov"}}, want{reason: "gcov is not installed", unproved: true, lacking: true}},
	} {
		t.Run(name, func(t *testing.T) {
			got := judge(c.evidence)
			assert.Equal(t, c.want, want{got.reason.String(), say.Strings(got.forgiven), got.unproved, got.lacking})
			assert.Equal(t, c.reason == "", got.green())
		})
	}
}
