package buildsys

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/base/argv"
	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// only runs a test step with a selection, and says what it counted.
func only(t *testing.T, w workspace.Workspace, selection workspace.Selection, step plan.Test, variables ...string) (workspace.Workspace, string) {
	t.Helper()
	w = nextStep(t, w, variables...)
	w.Only, w.Again = selection, "specc run ci/test"
	if err := Test(t.Context(), asStep(t, w), step, Retry{}); w.Result.Tests.Failed == 0 {
		require.NoError(t, err)
	}
	return w, fmt.Sprintf("%d passed, %d failed", w.Result.Tests.Passed, w.Result.Tests.Failed)
}

func matching(pattern string) workspace.Selection { return workspace.Selection{Pattern: pattern} }

// selects is part of TestEverySystem.
func selects(t *testing.T, w workspace.Workspace) {
	// CMake's own patterns have no \w.
	step, _ := only(t, w, matching(`\w{2}ta\b`), plan.Test{Exclude: "delta"}, "FAIL", "beta")
	assert.Equal(t, []string{"beta"}, ran(step), "the step's own choice stays")

	step = nextStep(t, w, "FLAKY", "beta")
	step.Only = matching("alpha|beta")
	require.NoError(t, Test(t.Context(), asStep(t, step), plan.Test{}, Retry{Attempts: 2}))
	assert.Equal(t, []string{"alpha", "beta", "beta"}, ran(step))

	step = nextStep(t, w)
	step.Only, step.Cell.Shard = matching("alpha|gamma"), plan.Shard{Index: 2, Count: 2}
	require.NoError(t, Test(t.Context(), asStep(t, step), plan.Test{}, Retry{}))
	assert.Equal(t, []string{"gamma"}, ran(step), "a test stays in its shard")
}

// repeatsEach holds each failure of a whole run to its `again`, and all of them to what --failed would take.
func repeatsEach(t *testing.T, w workspace.Workspace, want string) {
	t.Helper()
	whole, got := only(t, w, workspace.Selection{}, plan.Test{})
	require.Equal(t, want, got)
	account, err := AccountOf(whole)
	require.NoError(t, err)
	for _, failure := range whole.Result.Tests.Failures {
		words := argv.Shell.Split(failure.Again)
		require.Len(t, words, 5, failure.Name)
		alone, got := only(t, w, matching(words[4]), plan.Test{})
		require.Equal(t, "0 passed, 1 failed", got, failure.Again)
		assert.Equal(t, failure.Name, alone.Result.Tests.Failures[0].Name)
	}
	_, got = only(t, w, workspace.Selection{Names: slices.Sorted(slices.Values(account.Failed))}, plan.Test{})
	assert.Equal(t, fmt.Sprintf("0 passed, %d failed", whole.Result.Tests.Failed), got)
}

func TestCTestRunsOddNamesAloneWithTheirFixtures(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "cmake"}, map[string]string{"CMakeLists.txt": `cmake_minimum_required(VERSION 3.19)
project(p NONE)
enable_testing()
add_test(NAME [=[it's "a+b" (x) [1] /$y]=] COMMAND false)
add_test(NAME a.b COMMAND false)
add_test(NAME axb COMMAND true)
add_test(NAME setup COMMAND true)
add_test(NAME user COMMAND true)
set_tests_properties(setup PROPERTIES FIXTURES_SETUP f)
set_tests_properties(user PROPERTIES FIXTURES_REQUIRED f LABELS slow)
`})
	repeatsEach(t, w, "3 passed, 2 failed")
	for want, step := range map[string]plan.Test{
		"3 passed, 0 failed": {},
		"2 passed, 0 failed": {Labels: []plan.Text{"slow"}},
		"1 passed, 0 failed": {Args: []plan.Text{"-I", "2,4"}},
	} {
		_, got := only(t, w, matching("axb|user"), step)
		assert.Equal(t, want, got)
	}
	for index := range 2 {
		w.Cell.Shard = plan.Shard{Index: index + 1, Count: 2}
		_, got := only(t, w, workspace.Selection{Names: []string{"axb"}}, plan.Test{})
		assert.Equal(t, "1 passed, 0 failed", got, "a failed test may since have moved to another shard")
	}
}

func TestMesonTellsTestsOfOneNameApart(t *testing.T) {
	t.Parallel()
	repeatsEach(t, newWorkspace(t, plan.Project{System: "meson"}, map[string]string{"meson.build": `project('p')
test('same', find_program('true'), suite: 'a')
test('same', find_program('false'), suite: 'b')
test('same', find_program('false'))
test('-x [1]', find_program('false'), suite: 'b')
`}), "1 passed, 3 failed")
}

func TestCargoRunsOneProgramsTestOrOneDoctest(t *testing.T) {
	t.Parallel()
	member := func(name string) string { return strings.Replace(cargoHeader, "sample", name, 1) }
	repeatsEach(t, newWorkspace(t, plan.Project{System: "cargo"}, map[string]string{
		"Cargo.toml":     "[workspace]\nmembers = [\"a\", \"b\"]\nresolver = \"2\"\n",
		"a/Cargo.toml":   member("a-a") + "[[test]]\nname = \"own\"\nharness = false\n",
		"a/src/lib.rs":   "/// ```\n/// assert!(false);\n/// ```\n/// ```\n/// assert!(true);\n/// ```\npub fn f() {}\n#[test] fn same() {}\n",
		"a/tests/own.rs": "fn main() { std::process::exit(1) }\n",
		"b/Cargo.toml":   member("b") + "[lib]\ndoctest = false\n",
		"b/src/lib.rs":   "#[test] fn same() { panic!() }\n#[test] fn same_too() {}\n",
	}), "3 passed, 3 failed")
}

func TestGoRunsOneSubtestOfOnePackage(t *testing.T) {
	t.Parallel()
	const code = `package p
import "testing"
func TestA(t *testing.T) {
	t.Run("ok", func(t *testing.T) {})
	t.Run("a+b [1]/(x)", func(t *testing.T) { %s })
}
func TestAB(t *testing.T) {}
`
	w := newWorkspace(t, plan.Project{System: "go"}, map[string]string{
		"go.mod": goHeader, "a/p_test.go": fmt.Sprintf(code, "t.Fail()"), "b/p_test.go": fmt.Sprintf(code, ""),
	})
	repeatsEach(t, w, "5 passed, 1 failed")
	step, got := only(t, w, matching("b: TestA/ok|b: TestAB"), plan.Test{})
	assert.Equal(t, "2 passed, 0 failed", got)
	account, err := AccountOf(step)
	require.NoError(t, err)
	assert.Regexp(t, `^\[\S+b: TestA \S+b: TestA/ok \S+b: TestAB\]$`, fmt.Sprint(account.Judged), "a test's own failure is cleared with its subtests")
	_, got = only(t, w, matching("b: TestA"), plan.Test{Filter: "^TestA$/ok"})
	assert.Equal(t, "1 passed, 0 failed", got)

	step, _ = only(t, w, matching("b: TestA/absent"), plan.Test{})
	account, err = AccountOf(step)
	require.NoError(t, err)
	assert.False(t, account.Matched, "go passes a test that has no such subtest")
}

func TestAgainDoesNotUnmaskASecret(t *testing.T) {
	t.Parallel()
	r := testRun{project: &project{only: &selection{listed: true}}}
	r.w.Again = "specc run ci"
	assert.Equal(t, `specc run ci --test '^a\+b\x{a}$'`, r.alone(&testlog.Case{Name: "a+b\n"}))
	r.w.Secrets = true
	assert.Empty(t, r.alone(&testlog.Case{Name: "a+b"}))
	assert.Equal(t, `specc run ci --test '^ab$'`, r.alone(&testlog.Case{Name: "ab"}))
}
