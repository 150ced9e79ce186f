package buildsys

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

// noLanguage spares a test the seconds that finding a compiler takes.
const noLanguage = "cmake_minimum_required(VERSION 3.20)\nproject(sample NONE)\nenable_testing()\n"

func TestCMakePreset(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "cmake", Dir: "lib", Preset: "ci"}, map[string]string{
		"lib/CMakePresets.json": `{"version": 3, "configurePresets": [
			{"name": "base", "hidden": true, "cacheVariables": {"CMAKE_BUILD_TYPE": "Release", "CMAKE_C_COMPILER": "absent-cc"}},
			{"name": "ci", "inherits": "base", "binaryDir": "${sourceDir}/build", "environment": {"WHO": "${presetName}", "ASAN_OPTIONS": "a=1"}}]}`,
		"lib/CMakeLists.txt": cmakeHeader + "add_executable(t t.c)\nadd_test(NAME t COMMAND sh -c \"test $WHO/$ASAN_OPTIONS = ci/a=1:b=2\")\n",
		"lib/t.c":            "#if !defined(NDEBUG) || !defined(__clang__)\n#error\n#endif\n" + emptyMain,
	})
	w.Cell.Toolchain.Name = "clang"
	worktest.Setenv(&w, "CC", "clang", "ASAN_OPTIONS", "b=2")
	require.NoError(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}))
	assert.FileExists(t, w.Build.Path("t"))
	assert.NoDirExists(t, filepath.Join(w.Root, "lib", "build"))
	assert.ErrorContains(t, Test(t.Context(), asStep(t, w), plan.Test{Args: []plan.Text{"--preset=ci"}}, Retry{}), "no test preset ci")

	w = nextRun(t, w)
	w.Cell.Project.Preset = "absent"
	assert.ErrorContains(t, Build(t.Context(), asStep(t, w), plan.Build{}), "No such preset")
}

func TestCMakeMultiConfig(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "cmake", Optimize: true, Args: []plan.Text{"-G", "Ninja Multi-Config"}}, map[string]string{
		"CMakeLists.txt": cmakeHeader + "add_executable(t t.c)\nadd_executable(broken absent.c)\nadd_test(NAME t COMMAND t)\n",
		"t.c":            emptyMain, "absent.c": "#error not a target\n",
	})
	require.NoError(t, Build(t.Context(), asStep(t, w), plan.Build{Targets: []plan.Text{"t"}}))
	require.NoError(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}))
	assert.FileExists(t, w.Build.Path("Release", "t"))
}

func TestCMakeIsNeverStale(t *testing.T) {
	t.Parallel()
	const show = "file(WRITE ${CMAKE_BINARY_DIR}/seen \"${A}/${B}\")\nadd_test(NAME t COMMAND true)\n"
	w := newWorkspace(t, plan.Project{System: "cmake", Defines: []plan.Variable{{Name: "A", Value: "a b' $(c)"}}}, map[string]string{
		"CMakeLists.txt": noLanguage + "option(B \"\" OFF)\n" + show, "old.c": "",
	})
	rebuild := func() string {
		w = nextRun(t, w)
		require.NoError(t, Build(t.Context(), asStep(t, w), plan.Build{}))
		return read(t, w.Build.Path(), "seen")
	}
	product := w.Build.Path("product")
	assert.Equal(t, "a b' $(c)/OFF", rebuild())

	require.NoError(t, os.WriteFile(product, nil, 0o644))
	worktest.Write(t, w.Root, map[string]string{"CMakeLists.txt": noLanguage + "option(B \"\" ON)\n" + show})
	assert.Equal(t, "a b' $(c)/ON", rebuild())
	assert.FileExists(t, product, "the build is incremental")

	require.NoError(t, os.Remove(filepath.Join(w.Root, "old.c")))
	rebuild()
	assert.NoFileExists(t, product, "it may have come from the deleted source")

	w.Cell.Project.Defines = nil
	assert.Equal(t, "/ON", rebuild())

	worktest.Write(t, w.Root, map[string]string{"CMakeLists.txt": "project(sample NONE)\n"})
	assert.ErrorContains(t, Test(t.Context(), asStep(t, nextRun(t, w)), plan.Test{}, Retry{}), "no tests ran")
}

func TestCTestVerdicts(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "cmake"}, map[string]string{"CMakeLists.txt": noLanguage + `
add_test(NAME missing COMMAND ./absent)
add_test(NAME "forges ... lines" COMMAND sh -c "echo '1/1 Test #1: inner ....   Passed    0.01 sec'; exit 1")
add_test(NAME segv COMMAND sh -c "kill -SEGV $$")
add_test(NAME aborts COMMAND sh -c "kill -ABRT $$")
add_test(NAME slow COMMAND sleep 60)
add_test(NAME wrong-output COMMAND true)
add_test(NAME expected COMMAND false)
add_test(NAME off COMMAND false)
set_tests_properties(slow PROPERTIES TIMEOUT 1)
set_tests_properties(wrong-output PROPERTIES PASS_REGULAR_EXPRESSION fine)
set_tests_properties(expected PROPERTIES WILL_FAIL ON)
set_tests_properties(off PROPERTIES DISABLED ON)
`})
	assert.ErrorContains(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}), "6 tests failed")
	assert.Equal(t, "1 passed, 6 failed, 1 skipped, 0 flaky", counts(w))
}

func TestCTestShardsKeepDependentsTogether(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "cmake"}, map[string]string{"CMakeLists.txt": noLanguage + `
foreach(name setup write read other)
  add_test(NAME ${name} COMMAND sh -c "echo ${name} >>$RAN")
endforeach()
set_tests_properties(setup PROPERTIES FIXTURES_SETUP db)
set_tests_properties(write other PROPERTIES FIXTURES_REQUIRED db)
set_tests_properties(read PROPERTIES DEPENDS write)
`})
	for index, want := range [][]string{{"read", "setup", "write"}, {"other", "setup"}} {
		step := nextStep(t, w)
		step.Cell.Shard = plan.Shard{Index: index + 1, Count: 2}
		require.NoError(t, Test(t.Context(), asStep(t, step), plan.Test{}, Retry{}))
		assert.Equal(t, want, ran(step))
	}
}

func TestCMakeErrorHasItsPlace(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "cmake", Dir: "lib"}, map[string]string{"lib/CMakeLists.txt": noLanguage + "message(FATAL_ERROR \"needs zlib\")\n"})
	assert.EqualError(t, Build(t.Context(), asStep(t, w), plan.Build{}), "the build failed: lib/CMakeLists.txt:4: needs zlib")
}

func TestDescribe(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "cmake", Type: "release", Defines: []plan.Variable{{Name: "A", Value: "b c"}}}, nil)
	worktest.Setenv(&w, "GPU_TARGETS", "gfx942")
	assert.Equal(t, []string{
		"CMAKE_GENERATOR=Ninja cmake -S " + w.Root + " -B " + w.Build.Path() + " -DCMAKE_BUILD_TYPE=Release -DCMAKE_HIP_ARCHITECTURES=gfx942 -DGPU_TARGETS=gfx942 -DAMDGPU_TARGETS=gfx942 '-DA=b c'",
		"cmake --build " + w.Build.Path() + " --config Release --parallel 2",
	}, DescribeBuild(w, plan.Build{}))
	for system := range systems() {
		w.Cell.Project = plan.Project{System: system}
		assert.NotEmpty(t, DescribeBuild(w, plan.Build{}))
		assert.Len(t, DescribeTest(w, plan.Test{}), 1)
	}
	for _, folder := range []string{w.Build.Path(), w.Keep.Path(), w.Scratch.Path()} {
		entries, err := os.ReadDir(folder)
		require.NoError(t, err)
		assert.Empty(t, entries)
	}
}

func TestMSVCCommands(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "cmake"}, nil)
	worktest.Setenv(&w, "PATH", "")
	w.Cell.Target.OS, w.Cell.Toolchain.Family = "windows", "msvc"
	w.Cell.Sanitize.Tools = []plan.Sanitizer{{Name: "asan"}}
	assert.Contains(t, Needs(w), "ninja")
	assert.Contains(t, DescribeBuild(w, plan.Build{})[0], "'-DCMAKE_C_FLAGS_DEBUG=/Zi /Ob0 /Od'")

	w.Cell.Project.Args = []plan.Text{"-A", "Win32"}
	assert.Equal(t, []string{"cmake", "ctest"}, Needs(w))
	assert.NotContains(t, DescribeBuild(w, plan.Build{})[0], "Ninja")
	assert.Contains(t, DescribeTest(w, plan.Test{})[0], "ctest -C Debug")
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	for want, project := range map[string]plan.Project{
		"the job has no project":                   {},
		"there is no folder absent":                {System: "cmake", Dir: "absent"},
		"project.preset has no meaning for meson":  {System: "meson", Preset: "ci"},
		"project.defines has no meaning for cargo": {System: "cargo", Defines: []plan.Variable{{Name: "A"}}},
		`make has no build type "fast"`:            {System: "make", Type: "fast"},
	} {
		assert.ErrorContains(t, Build(t.Context(), asStep(t, newWorkspace(t, project, nil)), plan.Build{}), want)
	}
}
