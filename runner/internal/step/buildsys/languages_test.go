package buildsys

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

func TestCargo(t *testing.T) {
	t.Parallel()
	const staleLock = "version = 3\n"
	w := newWorkspace(t, plan.Project{System: "cargo"}, map[string]string{
		"Cargo.toml": cargoHeader + "[[test]]\nname = \"own\"\nharness = false\n", "Cargo.lock": staleLock,
		"src/lib.rs":    "/// ```\n/// sample::f();\n/// ```\npub fn f() {}\n#[test] #[ignore] fn slow() {}\n#[test] #[should_panic] fn panics() { panic!() }\n",
		"tests/own.rs":  "fn main() {}",
		"examples/x.rs": `fn main() { print!("{}", cfg!(debug_assertions)) }`,
	})
	require.NoError(t, Build(t.Context(), asStep(t, w), plan.Build{Targets: []plan.Text{"x"}}))
	assert.Equal(t, "true", output(t, w, w.Build.Path("examples", "x")))
	require.NoError(t, BuildScript(t.Context(), asStep(t, w), asStep(t, w).Command("cargo", "build", "--release", "--examples")))
	assert.Equal(t, "false", output(t, w, w.Build.Path("examples", "x")))

	worktest.Write(t, w.Root, map[string]string{"Cargo.lock": staleLock})
	require.NoError(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}))
	assert.Equal(t, "3 passed, 0 failed, 1 skipped, 0 flaky", counts(w))
	assert.Equal(t, staleLock, read(t, w.Root, "Cargo.lock"))

	w = nextStep(t, w)
	for index := range 2 {
		w.Cell.Shard = plan.Shard{Index: index + 1, Count: 2}
		require.NoError(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}))
	}
	assert.Equal(t, "3 passed, 0 failed, 1 skipped, 0 flaky", counts(w))

	assert.ErrorContains(t, Test(t.Context(), asStep(t, nextStep(t, w)), plan.Test{Args: []plan.Text{"--absent"}}, Retry{}), "--absent")
	w.Cell.Shard = plan.Shard{}
	assert.ErrorContains(t, Test(t.Context(), asStep(t, nextStep(t, w)), plan.Test{Filter: "slow"}, Retry{}), "no tests ran: all 1 were skipped")
}

func TestGo(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "go", Args: []plan.Text{"-tags", "extra"}}, map[string]string{
		"go.mod": goHeader, "cmd/tool/main.go": "//go:build extra\npackage main\nfunc main() {}\n",
		"a/x_test.go": "package a\nimport \"testing\"\nfunc TestA(t *testing.T) {\nt.Run(\"good\", func(t *testing.T) {})\nt.Run(\"bad\", func(t *testing.T) { t.Error(\"no\") })\n}\n",
		"b/x_test.go": "package b\nvar _ = undeclared\n",
	})
	assert.EqualError(t, Test(t.Context(), asStep(t, w), plan.Test{Args: []plan.Text{"./a", "-short"}}, Retry{}), "1 test failed: TestA/bad")
	assert.Equal(t, "1 passed, 1 failed, 0 skipped, 0 flaky", counts(w))
	assert.Equal(t, "a/x_test.go", w.Result.Tests.Failures[0].File)
	assert.FileExists(t, w.Build.Path("tool"))

	assert.ErrorContains(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{Attempts: 2}), "b/x_test.go:2: undefined: undeclared")
}

func TestEnvironKeepsTheUsersFlags(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{}, nil)
	w.Cell.Toolchain = plan.Toolchain{Go: plan.Installed, Rust: plan.Installed}
	worktest.Setenv(&w, "GOFLAGS", "-count=3")
	w = w.With(workspace.Additions{Extras: workspace.Extras{GoFlags: []string{"-race", "-gcflags=-N -l"}}})
	w = worktest.Add(t, w, Environ, Environ)
	assert.Equal(t, "-count=3 -race '-gcflags=-N -l'", w.Env.Get("GOFLAGS"))
	assert.Contains(t, output(t, w, "rustc", "-vV"), "host: "+w.Env.Get("CARGO_BUILD_TARGET")+"\n")
}

func TestMesonKeepsDownloadsFromGit(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "meson"}, map[string]string{
		"meson.build":          "project('sample')\nsubproject('dep')\n",
		"subprojects/dep.wrap": "[wrap-file]\ndirectory = dep-1\nsource_filename = dep.tar\n",
		"dep-1/meson.build":    "project('dep')\n", ".gitignore": ".specc\n",
	})
	output(t, w, "sh", "-ec", "mkdir subprojects/packagefiles; tar cf subprojects/packagefiles/dep.tar dep-1; git init -q .; git add -A")
	require.NoError(t, Build(t.Context(), asStep(t, w), plan.Build{}))
	assert.DirExists(t, filepath.Join(w.Root, "subprojects", "dep-1"))
	assert.Empty(t, output(t, w, "git", "ls-files", "--others", "--exclude-standard"))
}
