package buildsys

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

func TestMake(t *testing.T) {
	t.Parallel()
	files, code := sample("make")
	w := newWorkspace(t, plan.Project{System: "make"}, files)
	require.NoError(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}))
	assert.True(t, w.Result.Tests.Unknown)
	assert.Equal(t, fourTests, ran(w))
	assert.Len(t, workTree(t, w), len(files))

	step := nextStep(t, w, "FAIL", "beta")
	assert.ErrorContains(t, Test(t.Context(), asStep(t, step), plan.Test{}, Retry{}), "make test failed")
	assert.Equal(t, code, step.Result.Tests.Failures[0].File)

	step = nextStep(t, w, "FLAKY", "beta")
	require.NoError(t, Test(t.Context(), asStep(t, step), plan.Test{}, Retry{Attempts: 2}))
	assert.Equal(t, "0 passed, 0 failed, 0 skipped, 1 flaky", counts(step))

	step = nextStep(t, w)
	step.Cell.Shard = plan.Shard{Index: 2, Count: 2}
	require.NoError(t, Test(t.Context(), asStep(t, step), plan.Test{}, Retry{}))
	assert.Empty(t, ran(step))
	assert.Contains(t, say.Strings(step.Result.Notes), "the tests cannot be listed, so shard 1 of 2 runs them all")

	assert.ErrorContains(t, Test(t.Context(), asStep(t, w), plan.Test{Filter: "beta"}, Retry{}), "test.filter has no meaning for make")
	t.Run("compile error", func(t *testing.T) { placesCompileError(t, w, code) })
}

func TestMakeWithNothingToRun(t *testing.T) {
	t.Parallel()
	for _, rules := range []string{"", ".PHONY: check\ncheck:\n", "check: all\n", "test:\n\tfalse\n"} {
		w := newWorkspace(t, plan.Project{System: "make"}, map[string]string{"Makefile": "all:\n" + rules, "test/t.c": ""})
		assert.ErrorContains(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}), "no tests ran", rules)
	}
}

func TestMakeGoalAndFlags(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "make", Dir: "lib", Optimize: true, Defines: []plan.Variable{{Name: "A", Value: "b c"}}}, map[string]string{
		"lib/Makefile": "CXXFLAGS ?= -Iown\nall:\n\techo '$(CFLAGS) $(CXXFLAGS) $(A)' >product\nunit:\n\ttouch ran\n",
	})
	w = w.With(workspace.Additions{Unset: []string{"CFLAGS"}})
	require.NoError(t, Test(t.Context(), asStep(t, w), plan.Test{Args: []plan.Text{"-j", "2", "unit"}}, Retry{}))
	assert.Equal(t, "-O2 -Iown b c\n", read(t, w.Build.Path(), "product"))
	assert.FileExists(t, w.Build.Path("lib", "ran"))
}

func TestAMakefileThatNamesItsCompiler(t *testing.T) {
	t.Parallel()
	notes := func(compiler plan.Text, defines ...plan.Variable) []string {
		w := newWorkspace(t, plan.Project{System: "make", Defines: defines}, map[string]string{"Makefile": "CC = gcc\nall:\n"})
		w.Cell.Toolchain.CC = compiler
		require.NoError(t, Build(t.Context(), asStep(t, w), plan.Build{}))
		return say.Strings(w.Result.Notes)
	}
	assert.Equal(t, []string{"Makefile:1 sets CC to gcc; to build with the cell's compiler, write `project: {system: make, defines: {CC: $CC}}`"}, notes("clang"))
	assert.Empty(t, notes("gcc"))
	assert.Empty(t, notes("clang", plan.Variable{Name: "CC", Value: "$CC"}))
}

func TestTreeCopy(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "make"}, map[string]string{
		"Makefile": "t: t.c\n\t$(CC) -DCELL=2 -o t t.c\n", "t.c": "#include <stdio.h>\nint main(void) { return !printf(\"%d\", CELL); }\n",
		".gitignore": "*.ignored\n", "old.ignored": "", "notes.txt": "", "module/inner.txt": "", "run.sh": "#!/bin/sh\n",
	})
	require.NoError(t, os.Symlink("notes.txt", filepath.Join(w.Root, "link")))
	output(t, w, "sh", "-c", "git init -q . && git add Makefile && git -C module init -q && cc -DCELL=1 -o t t.c")
	// Submodules that are not checked out.
	output(t, w, "sh", "-ec", "for top in . module; do mkdir -p $top/vendor/dep; git -C $top update-index --add --cacheinfo 160000,$(printf %040d 1),vendor/dep; done")
	w = asStep(t, w)
	worktest.Write(t, w.Root, map[string]string{"configured.ignored": ""}) // by an earlier step
	require.NoError(t, Build(t.Context(), asStep(t, w), plan.Build{}))

	assert.Equal(t, "2", output(t, w, w.Build.Path("t")), "the user's own build must not pass for the cell's")
	output(t, w, w.Build.Path("run.sh"))
	for _, name := range []string{"module/inner.txt", "configured.ignored"} {
		assert.FileExists(t, w.Build.Path(name))
	}
	assert.DirExists(t, w.Build.Path("vendor", "dep"))
	assert.DirExists(t, w.Build.Path("module", "vendor", "dep"))
	for _, name := range []string{"old.ignored", ".specc/out"} {
		assert.False(t, disk.Exists(w.Build.Path(), name), name)
	}
	target, err := os.Readlink(w.Build.Path("link"))
	require.NoError(t, err)
	assert.Equal(t, "notes.txt", target)

	built, err := os.Stat(w.Build.Path("t"))
	require.NoError(t, err)
	require.NoError(t, os.Remove(filepath.Join(w.Root, "run.sh")))
	require.NoError(t, Build(t.Context(), asStep(t, nextRun(t, w)), plan.Build{}))
	again, err := os.Stat(w.Build.Path("t"))
	require.NoError(t, err)
	assert.Equal(t, built.ModTime(), again.ModTime())
	assert.NoFileExists(t, w.Build.Path("run.sh"))

	output(t, w, "sh", "-c", "sed -i s/CELL/3/ t.c && touch -t 200101010000 t.c")
	require.NoError(t, Build(t.Context(), asStep(t, nextRun(t, w)), plan.Build{}))
	assert.Equal(t, "3", output(t, w, w.Build.Path("t")))
}

func TestAFailedBootstrapRunsAgain(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "autotools"}, map[string]string{"autogen.sh": "echo >configure; echo 'Makefile.am:3: error: wrong' >&2; exit 1\n"})
	for range 2 {
		w = nextRun(t, w)
		assert.ErrorContains(t, Build(t.Context(), asStep(t, w), plan.Build{}), "Makefile.am:3: wrong")
	}
}

func TestAutomakeHarnesses(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "autotools"}, map[string]string{
		"configure.ac":       "AC_INIT([s], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_REQUIRE_AUX_FILE([tap-driver.sh])\nAC_CONFIG_FILES([Makefile tap/Makefile serial/Makefile])\nAC_OUTPUT\n",
		"Makefile.am":        "SUBDIRS = tap serial\n",
		"tap/Makefile.am":    "TEST_EXTENSIONS = .sh\nSH_LOG_DRIVER = $(SHELL) $(top_srcdir)/tap-driver.sh\nTESTS = t.sh\ncheck_DATA = tool\ntool:\n\ttest -z \"$$BROKEN\"\n",
		"tap/t.sh":           "#!/bin/sh\necho 1..3; echo ok 1 - one; echo not ok 2 - two; echo 'ok 3 # SKIP'\n",
		"serial/Makefile.am": "AUTOMAKE_OPTIONS = serial-tests\nTESTS = s.sh\n", "serial/s.sh": "#!/bin/sh\n",
	})
	assert.Error(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}))
	assert.Equal(t, "2 passed, 1 failed, 1 skipped, 0 flaky", counts(w))
	assert.Contains(t, w.Result.Tests.Failures[0].Name, "tap/t.sh")

	// A test may use what another folder builds, and must not get an old one.
	alone := nextStep(t, w, "BROKEN", "yes")
	alone.Only = matching("serial")
	assert.Error(t, Test(t.Context(), asStep(t, alone), plan.Test{}, Retry{}))
	assert.Zero(t, alone.Result.Tests.Passed)

	// A retry that mends the failed test must not hide one that could not be built.
	worktest.Write(t, w.Build.Path(), map[string]string{"tap/t.sh": "#!/bin/sh\necho 1..1; rm \"$ONCE\" && printf 'not '; echo ok\n"})
	require.NoError(t, os.Remove(w.Build.Path("serial", "s.sh")))
	assert.Error(t, Test(t.Context(), asStep(t, nextStep(t, w)), plan.Test{}, Retry{Attempts: 2}))
}
