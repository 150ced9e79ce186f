package buildsys

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

func TestSilentMake(t *testing.T) {
	t.Parallel()
	for rules, want := range map[string]string{
		"MAKEFLAGS += -s\ntest:\n\tfalse\n":                          "add `.PHONY: test`",
		".SILENT:\n$(info for Linux)\ntest:\n\tfalse\n":              "add `.PHONY: test`",
		".SILENT:\n.PHONY: check\ncheck:\n":                          "nothing to do for check",
		"check:\n\t$(MAKE) -C sub test\n":                            "nothing to do for check",
		"check:\n\t@cd sub && $(MAKE) -s test\n":                     "nothing to do for check",
		"check:\n\tctest\n":                                          "make check called ctest, which ran none",
		"check:\n\tcd sub && ctest\n":                                "make check called ctest, which ran none",
		"check:\n\tcd sub && ctest -R x\n\t@echo own test passed\n":  "",
		".SILENT:\n$(info for Linux)\n.PHONY: test\ntest:\n\ttrue\n": "",
		".SILENT:\ncheck:\n\t$(MAKE) -s all && true\n":               "",
		".SILENT:\ncheck: stamp\nstamp:\n\ttouch stamp\n":            "",
	} {
		w := newWorkspace(t, plan.Project{System: "make"}, map[string]string{
			"Makefile": "all:\n" + rules, "test/data": "", "sub/Makefile": "test:\n\tfalse\n", "sub/test": "", "sub/CTestTestfile.cmake": "",
		})
		if err := Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}); want == "" {
			assert.NoError(t, err, rules)
		} else if assert.ErrorIs(t, err, ErrNoTests, rules) {
			assert.ErrorContains(t, err, want)
		}
	}
}

func runScript(t *testing.T, w workspace.Workspace, text string) error {
	t.Helper()
	w = asStep(t, w)
	return TestScript(t.Context(), w, plan.Test{}, Retry{}, w.Command("sh", "-ec", text))
}

func TestScriptThatLooksForACopyIsToldToBuild(t *testing.T) {
	t.Parallel()
	const script, note = `make -C "$SPECC_BUILD" check`, "no build step has copied the repository"
	files := map[string]string{"Makefile": "check:\n\ttrue\n"}
	w := newWorkspace(t, plan.Project{System: "make"}, files)
	require.Error(t, runScript(t, w, "false"))
	assert.NotContains(t, fmt.Sprint(w.Result.Notes), note)
	require.Error(t, runScript(t, w, script))
	assert.Contains(t, fmt.Sprint(w.Result.Notes), note)

	w = newWorkspace(t, plan.Project{System: "make"}, files)
	require.NoError(t, BuildScript(t.Context(), asStep(t, w), w.Command("true")))
	require.NoError(t, runScript(t, w, script))
	require.Error(t, runScript(t, w, script+" absent"))
	assert.NotContains(t, fmt.Sprint(w.Result.Notes), note)
}

func TestScriptWhoseDriverFindsNoTest(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"CTestTestfile.cmake": "add_test(good true)\nadd_test(skip false)\nset_tests_properties(skip PROPERTIES SKIP_RETURN_CODE 1)\n",
		"meson.build":         "project('p')\n", "go.mod": goHeader, "a.go": "package a\n", "own.sh": "#!/bin/sh\n",
		"bare.sh": "ctest -R absent\necho done\n", "both.sh": "make test\n./own.sh\n", "Makefile": "test:\ncheck:\n\ttrue\n", "test/data": "",
	}
	for script, driver := range map[string]string{
		"ctest -R absent; echo done":         "ctest",
		"ctest -Q -R absent":                 "ctest",
		"ctest -R skip":                      "ctest",
		"cd test; ctest":                     "ctest",
		"./own.sh && ctest -R absent":        "ctest",
		"meson setup b; meson test -C b":     "meson test",
		"go test -vet=off \\\n./...":         "go test",
		"go test -vet=off -json ./...":       "go test",
		"sh bare.sh":                         "ctest",
		"sh both.sh":                         "",
		"cd . && make -s test":               "make",
		"make -s check":                      "",
		"make test":                          "make",
		"ctest -Q":                           "",
		"ctest -R good; ctest -R absent":     "",
		"ctest -Q -R good; ctest -Q -R none": "",
		"ctest -R absent && ./own.sh":        "",
	} {
		if err := runScript(t, newWorkspace(t, plan.Project{}, files), script); driver == "" {
			assert.NoError(t, err, script)
		} else {
			assert.EqualError(t, err, "no tests ran: the test script called "+driver+", which ran none", script)
		}
	}
}

func TestRustProgramEndsEarly(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "cargo"}, map[string]string{
		"Cargo.toml": crate("sample"), "tests/later.rs": "#[test] fn d() {}\n",
		"src/lib.rs": "#[test] fn a() {}\n#[test] fn b() { std::process::exit(0) }\n#[test] fn c() { loop { std::thread::park() } }\n",
	})
	w.CI = true // spares the commands that guard Cargo.lock
	step := nextStep(t, w, "RUST_TEST_THREADS", "1")
	assert.EqualError(t, Test(t.Context(), asStep(t, step), plan.Test{}, Retry{}), "1 test failed: b")
	assert.Equal(t, "2 passed, 1 failed, 0 skipped, 0 flaky", counts(step))
	for _, args := range [][]plan.Text{nil, {"-q"}} {
		step = nextStep(t, w, "RUST_TEST_THREADS", "3")
		require.Error(t, Test(t.Context(), asStep(t, step), plan.Test{Args: args}, Retry{}))
		assert.Contains(t, step.Result.Tests.Failures[0].Message, "exited early with status 0")
	}

	assert.ErrorContains(t, runScript(t, nextStep(t, w), "cargo test | cat"), "before its tests had ended")
	assert.ErrorIs(t, runScript(t, nextStep(t, w), "cargo test absent"), ErrNoTests)
	assert.NoError(t, runScript(t, nextStep(t, w), "cargo test d"))
}

func TestGoProgramEndsEarly(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "go"}, map[string]string{
		"go.mod":    goHeader,
		"a_test.go": "package a\nimport (\"syscall\"; \"testing\")\nfunc TestA(*testing.T) {}\nfunc TestB(*testing.T) { syscall.Exit(0) }\nfunc TestC(t *testing.T) { t.Fail() }\n",
	})
	assert.EqualError(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}), "1 test failed: TestB")
	assert.Equal(t, "1 passed, 1 failed, 0 skipped, 0 flaky", counts(w))
}
