package buildsys

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

const untested = "members of the workspace that are not tested, because of "

func crate(name string) string {
	return strings.Replace(cargoHeader, "sample", name, 1) + "[lib]\ndoctest = false\n"
}

// testSteps runs a cell anew, with a test step for each text of arguments, and returns its notes.
func testSteps(t *testing.T, w workspace.Workspace, passes int, steps ...string) []string {
	t.Helper()
	w = nextRun(t, w)
	w.Cell.Actions = map[int]plan.Action{}
	for i, args := range steps {
		step := &plan.Test{}
		for word := range strings.FieldsSeq(args) {
			step.Args = append(step.Args, plan.Text(word))
		}
		w.Cell.Actions[i] = plan.Action{Test: step}
	}
	for i := range steps {
		require.NoError(t, Test(t.Context(), asStep(t, w), *w.Cell.Actions[i].Test, Retry{}))
	}
	assert.Equal(t, passes, w.Result.Tests.Passed, steps)
	return say.Strings(w.Result.Notes)
}

func TestCargoWorkspace(t *testing.T) {
	t.Parallel()
	const test, members = "#[test] fn t() {}\n", "[workspace]\nmembers = [\"engine\"]\n"
	w := newWorkspace(t, plan.Project{System: "cargo"}, map[string]string{
		"Cargo.toml": crate("top") + members + "# default-members = []\n", "src/lib.rs": test,
		"engine/Cargo.toml": crate("engine"), "engine/src/lib.rs": test,
	})
	w.CI = true // spares the commands that guard Cargo.lock
	assert.Empty(t, testSteps(t, w, 2, ""))
	assert.Empty(t, testSteps(t, w, 2, "-ptop", "--package eng*"))

	w.Cell.Project.Dir = "engine"
	assert.Equal(t, []string{untested + "`project.dir`: top"}, testSteps(t, w, 1, ""))

	w.Cell.Project.Dir = ""
	worktest.Write(t, w.Root, map[string]string{"engine/src/lib.rs": "does not compile"})
	assert.Equal(t, []string{untested + "`args`: engine"}, testSteps(t, w, 1, "--workspace --exclude engine"))
	worktest.Write(t, w.Root, map[string]string{"Cargo.toml": crate("top") + members + "default-members = [\".\"]\n"})
	assert.Equal(t, []string{untested + "`default-members`: engine"}, testSteps(t, w, 1, ""))
}

func TestGoWorkspace(t *testing.T) {
	t.Parallel()
	const test = "package p\nimport \"testing\"\nfunc TestA(t *testing.T) {}\n"
	w := newWorkspace(t, plan.Project{System: "go", Dir: "go", Args: []plan.Text{"-tags=x"}}, map[string]string{
		"go/go.work":  "go 1.22\nuse (\n./a\n./_b\n../tool\n)\n",
		"go/a/go.mod": "module a\n", "go/a/a_test.go": test, "go/_b/go.mod": "module b\n", "go/_b/b_test.go": test,
		"tool/go.mod": "module util\n", "tool/main.go": "package main\nfunc main() {}\n",
	})
	assert.Empty(t, testSteps(t, w, 2, "-vet=off"))
	assert.FileExists(t, w.Build.Path("util"))
	assert.Equal(t, []string{untested + "`args`: b, util"}, testSteps(t, w, 1, "./a/... -vet=off"))
	w.Cell.Project.Dir = "go/a"
	assert.Equal(t, []string{untested + "`project.dir`: b, util"}, testSteps(t, w, 1, "-vet=off"))
}

func TestExcludeBringsTheWorkspace(t *testing.T) {
	t.Parallel()
	c := cargoOf(&project{w: newWorkspace(t, plan.Project{System: "cargo"}, nil), args: words("--exclude", "b", "--release")})
	assert.Equal(t, words("cargo", "build", "--workspace", "--exclude", "b", "--release"), c.cargo("build").Args)
}
