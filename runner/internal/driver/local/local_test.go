//go:build unix

package local

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/plan"
)

// listed is the ids that `plan` prints, or its error.
func (s *scene) listed() string {
	if err := Plan(s.Context(), s.request()); err != nil {
		return err.Error()
	}
	var printed struct{ Cells []plannedCell }
	require.NoError(s, json.Unmarshal([]byte(s.stdout.String()), &printed))
	var ids []string
	for _, cell := range printed.Cells {
		ids = append(ids, cell.ID)
	}
	return strings.Join(ids, " ")
}

func TestPatterns(t *testing.T) {
	s := newScene(t, over(job("test"), "gcc/asan", "gcc-12/tsan", "clang/asan+ubsan"), over(job("dir"), ".", "lib"))
	for patterns, want := range map[string]string{
		"ci/test/gcc":            "ci/test/gcc/asan",
		"ci/test/gcc/":           "ci/test/gcc/asan",
		"ci/test/gcc*":           "ci/test/gcc/asan ci/test/gcc-12/tsan",
		"*/*/*/asan":             "ci/test/gcc/asan",
		"**/tsan":                "ci/test/gcc-12/tsan",
		"*asan*":                 "ci/test/gcc/asan ci/test/clang/asan+ubsan",
		"ci/dir/.":               "ci/dir/.",
		"*lib ci/test/gcc */dir": "ci/test/gcc/asan ci/dir/. ci/dir/lib",
		"ci ci/tests":            "no cell matches \"ci/tests\"; did you mean \"ci/test\"? `plan` lists them",
		"ci/test/clang/asan":     "no cell matches \"ci/test/clang/asan\"; did you mean \"ci/test/clang/asan+ubsan\"? `plan` lists them",
		"[":                      "no cell matches \"[\"; `plan` lists them",
		"clang":                  `no cell matches "clang"; an id starts with its spec and job, so try '*clang*'`,
	} {
		s.Patterns = strings.Fields(patterns)
		assert.Equal(t, want, s.listed(), patterns)
	}
}

func TestTheEventSelects(t *testing.T) {
	s := newScene(t, over(job("test"), "quick", "slow"))
	s.Plans = append(s.Plans, spec("nightly", job("soak")))
	s.Plans[0].Events, s.Plans[1].Events = []string{"pull_request", "push"}, []string{"schedule"}
	s.Plans[0].Jobs[0].Cells[1].NotOn = []string{"pull_request"}
	for _, c := range []struct{ event, patterns, want string }{
		{"", "", "ci/test/quick nightly/soak"},
		{"push", "", "ci/test/quick ci/test/slow"},
		{"schedule", "", "nightly/soak"},
		{"push", "nightly", "nightly/soak"},
		{"pull_request", "ci/test", "ci/test/quick"},
		{"pull_request", "ci/test/slow", "ci/test/slow"},
		{"release", "", `no spec runs on "release"; the events are pull_request, push, schedule`},
	} {
		s.Event, s.Patterns = c.event, strings.Fields(c.patterns)
		assert.Equal(t, c.want, s.listed(), "%+v", c)
	}
	s.Plans[1].Events = []string{"workflow_call"}
	assert.Equal(t, "nightly/soak", s.listed(), "a callable spec runs on any event")
}

func TestPlanPrintsCellsAndRunsNothing(t *testing.T) {
	s := newScene(t, over(job("test", when("failure()", plan.Step{Kind: plan.StepRun, Name: "Report", Script: "touch ${{ matrix.x }}"})), "gcc"))
	s.Plans[0].Jobs[0].Dropped = []plan.Dropped{{Matrix: map[string]any{"x": "msvc"}, Reason: "not on Linux"}}
	s.JSON = false
	require.NoError(t, Plan(t.Context(), s.request()))
	assert.Equal(t, "ci/test: 1 cell\n  ci/test/gcc\n  dropped msvc: not on Linux\n", s.stdout.String())

	s.Verbose = true
	require.NoError(t, Plan(t.Context(), s.request()))
	assert.Contains(t, s.stdout.String(), "      Report (if failure()):\n        touch gcc\n")
	left, err := os.ReadDir(s.Root)
	require.NoError(t, err)
	assert.Empty(t, left)
}
