package buildsys

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

const twoCases = `<testsuite name="s"><testcase name="a"/><testcase name="b"><skipped/></testcase></testsuite>`

func TestScriptReports(t *testing.T) {
	t.Parallel()
	const fine = "1 passed, 0 failed, 1 skipped, 0 flaky"
	for name, c := range map[string]struct{ format, script, counts, err string }{
		"no format":            {"", "true", "0 passed, 0 failed, 0 skipped, 0 flaky", ""},
		"no format, failing":   {"", "exit 3", "0 passed, 1 failed, 0 skipped, 0 flaky", "the test script failed: sh exited with status 3"},
		"a check, no compiler": {"", "echo 't.cc:3: ERROR: CHECK(x)'; exit 1", "0 passed, 1 failed, 0 skipped, 0 flaky", "the test script failed"},
		"tap":                  {"tap", "echo 1..2; echo ok; echo 'not ok' >&2; echo 'ok # skip'", fine, ""},
		"tap file":             {"tap", `printf 'ok\nok # skip\n' >"$SPECC_OUT/t.tap"`, fine, ""},
		"tap failure":          {"tap", "echo 'not ok 1 - adds'", "0 passed, 1 failed, 0 skipped, 0 flaky", "1 test failed: adds"},
		"tap cut short":        {"tap", "echo 1..2; echo ok", "1 passed, 1 failed, 0 skipped, 0 flaky", "2 tests were planned, and 1 ran"},
		"tap then a crash":     {"tap", "echo ok; exit 1", "1 passed, 1 failed, 0 skipped, 0 flaky", "exited with status 1"},
		"tap of nothing":       {"tap", "echo '1..0 # SKIP'", "0 passed, 0 failed, 0 skipped, 0 flaky", "no tests ran"},
		"junit printed":        {"junit", `echo "if a <b then it's"; echo "$XML"`, fine, ""},
		"junit named":          {"junit", `echo "$XML" | tee "$SPECC_JUNIT"`, fine, ""},
		"junit in out":         {"junit", `echo "$XML" >"$SPECC_OUT/junit.xml"`, fine, ""},
		"junit nearby":         {"junit", `echo "$XML" >report.xml`, fine, ""},
		"junit only old":       {"junit", "true", "0 passed, 0 failed, 0 skipped, 0 flaky", "no tests ran"},
		"unknown format":       {"xunit", "true", "0 passed, 0 failed, 0 skipped, 0 flaky", "junit or tap"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, plan.Project{}, map[string]string{"old.xml": twoCases})
			worktest.Setenv(&w, "XML", twoCases)
			err := TestScript(t.Context(), asStep(t, w), plan.Test{Format: plan.Text(c.format)}, Retry{}, w.Command("sh", "-c", c.script))
			if c.err == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, c.err)
			}
			assert.Equal(t, c.counts, counts(w))
			assert.Equal(t, c.format == "", w.Result.Tests.Unknown)
		})
	}
}

func TestScriptFindsGoogleTestsReport(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{}, map[string]string{"t.cc": "#include <gtest/gtest.h>\nTEST(A, Good) {}\nTEST(A, Bad) { EXPECT_EQ(1, 2); }\nTEST(A, DISABLED_Off) {}\n"})
	require.NoError(t, BuildScript(t.Context(), asStep(t, w), w.Command("c++", "t.cc", "-o", w.Build.Path("t"), "-lgtest_main", "-lgtest", "-pthread")))
	assert.EqualError(t, TestScript(t.Context(), asStep(t, w), plan.Test{Format: "junit"}, Retry{}, w.Command(w.Build.Path("t"))), "1 test failed: Bad")
	assert.Equal(t, "1 passed, 1 failed, 1 skipped, 0 flaky", counts(w))
	failure := w.Result.Tests.Failures[0]
	assert.Equal(t, []any{"A: Bad", "t.cc", 3, "Expected equality of these values: 1 2"}, []any{failure.Name, failure.File, failure.Line, failure.Message})
}

func TestJUnitHoldsEveryStep(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{}, nil)
	require.NoError(t, TestScript(t.Context(), asStep(t, w), plan.Test{Format: "tap", Suite: "unit"}, Retry{}, w.Command("echo", "ok 1 - <a&b>")))
	require.Error(t, TestScript(t.Context(), asStep(t, w), plan.Test{Suite: "e2e"}, Retry{}, w.Command("sh", "-c", `printf '\033[31mred\001\377]]>'; exit 1`)))
	require.ErrorContains(t, TestScript(t.Context(), asStep(t, w), plan.Test{Format: "junit"}, Retry{}, w.Command("true")), "no tests", "specc's own file is no report")
	junit := readJUnitFile(t, w)
	assert.Equal(t, []any{2, 1, "unit", "<a&b>"}, []any{junit.Tests, junit.Failures, junit.Suites[0].Name, junit.Suites[0].Cases[0].Name})
	assert.Equal(t, "red\uFFFD\uFFFD]]>", junit.Suites[1].Cases[0].Failure)
}

func TestScriptRetry(t *testing.T) {
	t.Parallel()
	w := nextStep(t, newWorkspace(t, plan.Project{}, nil))
	script := w.Command("sh", "-c", `echo ok 1 - steady; rm "$ONCE" 2>/dev/null && printf 'not '; echo ok 2 - shaky`)
	require.NoError(t, TestScript(t.Context(), asStep(t, w), plan.Test{Format: "tap"}, Retry{Attempts: 2}, script))
	assert.Equal(t, "1 passed, 0 failed, 0 skipped, 1 flaky", counts(w))
	assert.Equal(t, []string{"shaky"}, w.Result.Tests.FlakyNames)

	w = nextStep(t, w)
	script = w.Command("sh", "-c", `rm "$ONCE" 2>/dev/null && echo not ok 1 - gone; true`)
	assert.Error(t, TestScript(t.Context(), asStep(t, w), plan.Test{Format: "tap"}, Retry{Attempts: 2}, script), "a test that did not run again has not passed")
}

func TestScriptShardsAndHangs(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{}, nil)
	w.Cell.Shard = plan.Shard{Index: 2, Count: 3}
	ctx, cancel := context.WithCancelCause(t.Context())
	w.Log = writerFunc(func() { cancel(errors.New("out of time")) })
	script := w.Command("sh", "-c", "echo ok - $SPECC_SHARD_INDEX of $SPECC_SHARD_COUNT; sleep 60")
	assert.EqualError(t, TestScript(ctx, asStep(t, w), plan.Test{Format: "tap"}, Retry{}, script), "out of time; still running: the test after 2 of 3")
	assert.ErrorContains(t, TestScript(t.Context(), asStep(t, w), plan.Test{Filter: "a"}, Retry{}, script), "takes no filter")
}

type writerFunc func()

func (f writerFunc) Write(data []byte) (int, error) {
	f()
	return len(data), nil
}

func TestRefreshSparesThisRunsFiles(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{}, nil)
	require.NoError(t, BuildScript(t.Context(), asStep(t, w), w.Command("touch", "-t", "200101010000", w.Build.Path("old"))))
	w = nextRun(t, w)
	w.Cell.Project.Type = "release"
	w = asStep(t, w)
	output(t, w, "sleep", "0.05")
	worktest.Write(t, w.Build.Path(), map[string]string{"deps/new": ""})
	require.NoError(t, BuildScript(t.Context(), asStep(t, w), w.Command("true")))
	entries, err := os.ReadDir(w.Build.Path())
	require.NoError(t, err)
	require.Len(t, entries, 1)
	assert.Equal(t, "deps", entries[0].Name())
}
