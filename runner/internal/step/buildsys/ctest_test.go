package buildsys

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

func TestFixturesAreNoTests(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "cmake"}, map[string]string{"CMakeLists.txt": noLanguage + "add_subdirectory(sub)\n", "sub/CMakeLists.txt": `
add_test(NAME prepare COMMAND sh -c true)
add_test(NAME sweep COMMAND sh -c true)
add_test(NAME unneeded COMMAND ${CMAKE_COMMAND} -E make_directory x)
add_test(NAME device COMMAND sh -c "exit $CODE")
add_test(NAME offered COMMAND sh -c true)
set_tests_properties(prepare PROPERTIES FIXTURES_SETUP scratch)
set_tests_properties(sweep PROPERTIES FIXTURES_CLEANUP scratch)
set_tests_properties(unneeded PROPERTIES FIXTURES_SETUP x)
set_tests_properties(offered PROPERTIES FIXTURES_SETUP y)
set_tests_properties(device PROPERTIES FIXTURES_REQUIRED scratch SKIP_RETURN_CODE 77)
`})
	run := func(code string, step plan.Test) error {
		return Test(t.Context(), asStep(t, nextStep(t, w, "CODE", code)), step, Retry{})
	}
	err := run("77", plan.Test{Exclude: "offered"})
	require.ErrorIs(t, err, ErrNoTests)
	assert.ErrorContains(t, err, "1 skipped, and only fixtures passed: prepare, ")
	assert.ErrorContains(t, run("0", plan.Test{Exclude: "offered|device"}), "only fixtures passed")
	assert.ErrorContains(t, run("77", plan.Test{Filter: "prepare|device"}), "only fixtures passed")
	assert.NoError(t, run("0", plan.Test{Exclude: "offered"}))
	assert.NoError(t, run("77", plan.Test{}), "no test needs the fixture of offered")
	assert.NoError(t, run("77", plan.Test{Filter: "prepare"}))
}

func TestAQuietDriverIsCounted(t *testing.T) {
	t.Parallel()
	for system, args := range map[string][]plan.Text{"cmake": {"-Q", "--quiet", "--progress"}, "meson": {"-q"}} {
		w := newWorkspace(t, plan.Project{System: system}, map[string]string{
			"CMakeLists.txt": noLanguage + "add_test(NAME t COMMAND true)\n", "meson.build": "project('p')\ntest('t', find_program('true'))\n",
		})
		require.NoError(t, Test(t.Context(), asStep(t, w), plan.Test{Filter: "t", Args: args}, Retry{}))
		assert.Equal(t, 1, w.Result.Tests.Passed)
	}
}

func TestCTestPreset(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "cmake", Dir: "lib", Preset: "ci"}, map[string]string{
		"lib/CMakePresets.json": "\uFEFF" + `{"version": 4, "include": ["cmake/base.json"], "testPresets": [
			{"name": "quick", "inherits": "base", "filter": {"exclude": {"name": "gamma"}}, "environment": {"WHO": "$env{FIRST}-${presetName}"}},
			{"name": "numbered", "inherits": "quick", "filter": {"exclude": {"name": "none", "label": "none"}, "include": {"index": {"start": 2, "stride": 2}}}},
			{"name": "empty", "inherits": "base", "filter": {"include": {"name": "absent"}}}]}`,
		"lib/cmake/base.json": `{"version": 4, "configurePresets": [{"name": "ci", "binaryDir": "out", "environment": {"FIRST": "a"}}], "testPresets": [
			{"name": "base", "hidden": true, "configurePreset": "ci", "output": {"quiet": true}, "filter": {"exclude": {"label": "network"}},
			 "execution": {"jobs": 2, "timeout": 60, "noTestsAction": "ignore"}, "environment": {"HERE": "${sourceDir}/out/CMakeCache.txt"}}]}`,
		"lib/CMakeLists.txt": noLanguage + `foreach(name alpha beta gamma delta)
  add_test(NAME ${name} COMMAND sh -c "test -f \"$HERE\" && echo ${name}/$WHO >>$RAN")
endforeach()
set_tests_properties(delta PROPERTIES LABELS network)
`,
	})
	for _, c := range []struct {
		step plan.Test
		want []string
	}{
		{plan.Test{Preset: "quick"}, words("alpha/a-quick", "beta/a-quick")},
		{plan.Test{Args: []plan.Text{"--preset", "quick"}, Exclude: "alpha"}, words("beta/a-quick")},
		{plan.Test{Preset: "numbered"}, words("beta/a-numbered", "delta/a-numbered")},
	} {
		step := nextStep(t, w)
		require.NoError(t, Test(t.Context(), asStep(t, step), c.step, Retry{}))
		assert.Equal(t, c.want, ran(step))
		assert.Empty(t, step.Result.Notes)
	}
	assert.ErrorContains(t, Test(t.Context(), asStep(t, w), plan.Test{Preset: "empty"}, Retry{}), "none that the test preset's filter leaves")
	assert.ErrorContains(t, Test(t.Context(), asStep(t, w), plan.Test{Preset: "base"}, Retry{}), "it has quick, numbered, empty")
	assert.NoDirExists(t, w.Abs("lib/out"))
}

func TestNoTestsNamesTheRemedy(t *testing.T) {
	t.Parallel()
	const (
		header  = "cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\n"
		test    = "enable_testing()\nadd_test(NAME t COMMAND true)\n"
		guarded = header + "option(P_TESTS \"\" OFF)\nif(P_TESTS)\n" + test + "endif()\n"
	)
	for _, c := range []struct {
		project plan.Project
		step    plan.Test
		files   map[string]string
		want    string
	}{
		{plan.Project{System: "cmake"}, plan.Test{Args: []plan.Text{"--no-tests=error"}}, map[string]string{"CMakeLists.txt": guarded},
			"ctest found none; the option P_TESTS (CMakeLists.txt:3) likely turns them on: write `project: {system: cmake, defines: {P_TESTS: ON}}`"},
		{plan.Project{System: "cmake", Args: []plan.Text{"-D", "BUILD_TESTING:BOOL=OFF"}}, plan.Test{Filter: "t"},
			map[string]string{"CMakeLists.txt": header + "include(CTest)\nadd_test(NAME t COMMAND true)\n"}, "put `defines: {BUILD_TESTING: ON}` into `project`"},
		{plan.Project{System: "cmake"}, plan.Test{}, map[string]string{
			"CMakeLists.txt":    header + "if(FLAVOUR STREQUAL inner)\n" + test + "endif()\n",
			"CMakePresets.json": `{"version": 3, "configurePresets": [{"name": "dev", "cacheVariables": {"FLAVOUR": "inner"}}]}`,
		}, "write `project: {system: cmake, preset: dev}`"},
		{plan.Project{System: "cmake"}, plan.Test{}, map[string]string{"CMakeLists.txt": header + "add_subdirectory(t)\n", "t/CMakeLists.txt": test}, "`test: {args: --test-dir t}`"},
		{plan.Project{System: "cmake"}, plan.Test{}, map[string]string{"CMakeLists.txt": header}, "needs enable_testing() and add_test()"},
		{plan.Project{System: "meson", Dir: "lib"}, plan.Test{}, map[string]string{
			"lib/meson.build":       "project('p')\nif get_option('tests')\ntest('t', find_program('true'))\nendif\n",
			"lib/meson_options.txt": "option('tests', type: 'boolean', value: false)\n",
		}, "the option tests (lib/meson_options.txt:1) likely turns them on: put `defines: {tests: true}` into `project`"},
	} {
		err := Test(t.Context(), asStep(t, newWorkspace(t, c.project, c.files)), c.step, Retry{})
		require.ErrorIs(t, err, ErrNoTests)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestAnOptimisedDefaultIsNoted(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"CMakeLists.txt": noLanguage + "if(NOT CMAKE_BUILD_TYPE)\nset(CMAKE_BUILD_TYPE Release)\nendif()\n",
		"meson.build":    "project('p', default_options: ['buildtype=release'])\n",
	}
	notes := func(project plan.Project) []string {
		w := newWorkspace(t, project, files)
		require.NoError(t, Build(t.Context(), asStep(t, w), plan.Build{}))
		return say.Strings(w.Result.Notes)
	}
	assert.Equal(t, words("this is a debug build, and the project's own default is Release; to test that, put `type: Release` into `project`"), notes(plan.Project{System: "cmake"}))
	assert.Len(t, notes(plan.Project{System: "meson"}), 1)
	assert.Empty(t, notes(plan.Project{System: "cmake", Type: "debug"}))
	assert.Empty(t, notes(plan.Project{System: "cmake", Optimize: true}))
}
