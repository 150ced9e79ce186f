package buildfiles

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// filesOf reads a top file and, each after a line "-- NAME", others. In CMake's, TEST adds the test that is wanted.
func filesOf(system, text string) fstest.MapFS {
	files := fstest.MapFS{}
	head := map[string]string{
		"cmake": "CMakeLists.txt\ncmake_minimum_required(VERSION 3.21)\nproject(demo NONE)\n",
		"meson": "meson.build\nproject('demo')\n",
	}[system]
	for part := range strings.SplitSeq(head+text+"\n", "\n-- ") {
		name, content, _ := strings.Cut(part, "\n")
		files[name] = &fstest.MapFile{Data: []byte(strings.ReplaceAll(content, "<test>", map[string]string{
			"cmake": "enable_testing()\nadd_test(NAME wanted COMMAND true)", "meson": "test('wanted', find_program('true'))",
		}[system]) + "\n")}
	}
	return files
}

// asWindowsSaves has a byte-order mark and CRLF.
func asWindowsSaves(files fstest.MapFS) fstest.MapFS {
	saved := fstest.MapFS{}
	for name, file := range files {
		saved[name] = &fstest.MapFile{Data: []byte("\uFEFF" + strings.ReplaceAll(string(file.Data), "\n", "\r\n"))}
	}
	return saved
}

type sample struct{ name, want, text string }

var cmakeSamples = []sample{
	{"option", "{DEMO_BUILD_TESTS: ON}", `option(DEMO_NETWORK_TESTS "Need a server" OFF)
option(DEMO_FUZZ "" OFF)
OPTION (DEMO_BUILD_TESTS
  "Build # the (tests)") # option(NO_TESTS "" ON)
#[[
option(DEMO_TESTS "" OFF)
]]
IF (DEMO_BUILD_TESTS OR DEMO_NETWORK_TESTS OR DEMO_FUZZ)
<test>
ENDIF ()`},
	{"on already", "{}", "option(DEMO_TESTS \"\" ${PROJECT_IS_TOP_LEVEL})\noption(DEMO_SLOW_TESTS \"\" OFF)\nif(DEMO_TESTS)\n<test>\nendif()\nif(DEMO_SLOW_TESTS)\nadd_test(slow true)\nendif()"},
	{"CTest's default", "{}", "include(CTest)\nif(BUILD_TESTING)\n<test>\nendif()"},
	{"BUILD_TESTING off", "{BUILD_TESTING: ON}", "option(BUILD_TESTING \"\" OFF)\ninclude(CTest)\nadd_test(wanted true)"},
	{"undeclared", "{BUILD_TESTING: ON}", "if(BUILD_TESTING)\n<test>\nendif()"},
	{"negative", "{DEMO_DISABLE_TESTS: OFF}", "set(DEMO_DISABLE_TESTS ON CACHE BOOL \"\")\nif(NOT ${DEMO_DISABLE_TESTS})\n<test>\nendif()"},
	{"both", "{DEMO_TESTS: ON, BUILD_TESTING: ON}", "option(DEMO_TESTS \"\")\noption(BUILD_TESTING \"\")\nif(DEMO_TESTS AND (BUILD_TESTING))\n<test>\nendif()"},
	{"two suites", "{DEMO_TESTS: ON, DEMO_UNIT_TESTS: ON}", "option(DEMO_TESTS \"\")\noption(DEMO_UNIT_TESTS \"\")\nif(DEMO_TESTS)\n<test>\nendif()\nif(DEMO_UNIT_TESTS)\nadd_test(unit true)\nendif()"},
	{"dependent", "{DEMO_DEVELOPMENT_BUILD: ON}", `include(CMakeDependentOption)
option(DEMO_DEVELOPMENT_BUILD "Tests and warnings" OFF)
cmake_dependent_option(DEMO_BUILD_TESTING "" ON "DEMO_DEVELOPMENT_BUILD;CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR" OFF)
if(DEMO_BUILD_TESTING)
<test>
endif()`},
	{"return and include", "{demo_DEVELOPER_MODE: ON}", `include(cmake/variables.cmake)
if(NOT demo_DEVELOPER_MODE)
  return()
endif()
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/cmake")
include(Dev)
-- cmake/variables.cmake
option(${PROJECT_NAME}_DEVELOPER_MODE "" OFF)
-- cmake/Dev.cmake
include(CTest)
add_subdirectory(test)
-- test/CMakeLists.txt
project(tests NONE)
function(check name)
  add_test(NAME ${name} COMMAND true)
endfunction()
foreach(name IN ITEMS wanted)
  check(${name})
endforeach()`},
	{"own macros", "{DEMO_QA: ON}", `string(TOUPPER ${PROJECT_NAME} UP)
macro(knob name help)
  option(${UP}_${name} "${help}" ${ARGN})
endmacro()
function(setting)
  cmake_parse_arguments(S "" "NAME;DEFAULT" "" ${ARGN})
  knob(${S_NAME} "" ${S_DEFAULT})
endfunction()
setting(DEFAULT OFF NAME QA)
if(DEMO_QA)
<test>
endif()`},
	{"choices", "{DEMO_SUITE: unit}", `set(DEMO_SUITE none CACHE STRING "")
set_property(CACHE DEMO_SUITE PROPERTY STRINGS none all network unit)
if(NOT DEMO_SUITE STREQUAL "none")
<test>
endif()`},
	{"needs another", "{DEMO_TESTS: ON, DEMO_STATIC: ON}", `option(DEMO_STATIC "")
option(DEMO_TESTS "")
if(DEMO_TESTS)
  if(NOT DEMO_STATIC)
    message(FATAL_ERROR "The tests need the static library")
  endif()
<test>
endif()`},
	{"the one without benchmarks", "{DEMO_TEST: ON}", `option(DEMO_BUILD_TESTING "Tests and benchmarks")
option(DEMO_TEST "Tests")
if(DEMO_BUILD_TESTING OR DEMO_TEST)
<test>
endif()`},
	{"beside an example", "{DEMO_TESTS: ON}", "enable_testing()\nadd_test(example true)\noption(DEMO_TESTS \"\")\nif(DEMO_TESTS)\n<test>\nendif()"},
	{"vendored", "{DEMO_TESTS: ON}", `option(DEMO_TESTS "")
if(DEMO_TESTS)
add_subdirectory(test/gtest)
<test>
endif()
-- test/gtest/CMakeLists.txt
project(gtest NONE)
option(gtest_build_tests "")
if(gtest_build_tests)
add_test(theirs false)
endif()`},
	{"unknown default", "{DEMO_TESTS: ON}", "find_program(X absent)\noption(DEMO_TESTS \"\" ${X})\nif(NOT DEMO_TESTS)\nreturn()\nendif()\n<test>"},
}

var mesonSamples = []sample{
	{"boolean", "{tests: true}", `build_tests = get_option('tests') and not meson.is_subproject()
if build_tests or get_option('fuzzing')
  subdir('test')
endif
-- test/meson.build
foreach name, args : {'a': [1]}
  <test>
endforeach
-- meson_options.txt
option('fuzzing', type: 'boolean', value: false)
option('tests', type : 'boolean', # it's off
  value : false, description: '''Build
the tests''')`},
	{"feature", "{unit-tests: enabled}", `subdir('test')
-- test/meson.build
tool = find_program('true', required: get_option('unit-tests'))
if not tool.found()
  subdir_done()
endif
<test>
-- meson_options.txt
option('unit-tests', type: 'feature', value: 'disabled')`},
	{"combo", "{tests: unit}", `if get_option('tests') not in ['none']
  <test>
endif
-- meson_options.txt
option('tests', type: 'combo', choices: ['none', 'all', 'network', 'unit'])`},
}

// The real tools confirm that the settings bring the wanted test.
func TestSettingsTurnTheTestsOn(t *testing.T) {
	t.Parallel()
	for system, samples := range map[string][]sample{"cmake": cmakeSamples, "meson": mesonSamples} {
		for _, s := range samples {
			t.Run(system+"/"+s.name, func(t *testing.T) {
				t.Parallel()
				files := filesOf(system, s.text)
				settings := Project{Files: files, System: system, Dir: "."}.TestSettings()
				require.Equal(t, s.want, Defines(settings))
				assert.Equal(t, settings, Project{Files: asWindowsSaves(files), System: system, Dir: "."}.TestSettings())

				source, build := t.TempDir(), t.TempDir()
				require.NoError(t, os.CopyFS(source, files))
				args, list := []string{"-S", source, "-B", build}, "CTestTestfile.cmake"
				if system == "meson" {
					args, list = []string{"setup", build, source}, "meson-info/intro-tests.json"
				} else if files["test/CMakeLists.txt"] != nil {
					list = "test/" + list
				}
				for _, setting := range settings {
					args = append(args, "-D"+setting.Name+"="+setting.Value)
				}
				output, err := exec.CommandContext(t.Context(), system, args...).CombinedOutput()
				require.NoError(t, err, "%s", output)
				listed, err := os.ReadFile(filepath.Join(build, list))
				require.NoError(t, err)
				assert.Contains(t, string(listed), "wanted")
			})
		}
	}
}

func TestWhatIsLeftAlone(t *testing.T) {
	t.Parallel()
	for _, option := range []string{
		`DEMO_NETWORK_TESTS ""`, `DemoBuildFuzzers ""`, `WITH_BENCHMARKS ""`, `DEMO_PERF_TESTS ""`, `ENABLE_COVERAGE ""`,
		`DEMO_E2E_TESTS "Tests that need a server"`, `NETWORK_ENABLE_TESTS ""`,
	} {
		files := filesOf("cmake", "option("+option+")\nif("+strings.Fields(option)[0]+")\n<test>\nendif()")
		assert.Empty(t, Project{Files: files, System: "cmake", Dir: "."}.TestSettings(), option)
	}
}

func TestSettings(t *testing.T) {
	t.Parallel()
	const guarded = "\nif get_option('tests')%s\n<test>\nendif\n-- meson.options\noption('tests', type: "
	for _, c := range [][3]string{
		{"cmake", "{RAPIDFUZZ_BUILD_TESTING: ON}", "project(rapidfuzz)\noption(RAPIDFUZZ_BUILD_TESTING \"\")\nif(RAPIDFUZZ_BUILD_TESTING)\n<test>\nendif()"},
		{"cmake", "{X_TESTS: ON}", "include(absent.cmake)\nx_option(X_TESTS \"\" OFF)\nx_option(X_DOCS \"\" OFF)\nif(X_TESTS)\nx_suite(a)\nendif()"},
		{"cmake", "{}", "find_package(GTest)\noption(WITH_SSL \"\")\nif(GTest_FOUND)\n<test>\nif(WITH_SSL)\n<test>\nendif()\nendif()"},
		{"cmake", "{}", "function(f)\nf()\nf()\nendfunction()\nf()\ninclude(CMakeLists.txt)\nadd_subdirectory(.)"},
		{"meson", "{}", strings.Replace(guarded, "%s", ".allowed()", 1) + "'feature')"},
		{"meson", "{tests: enabled}", strings.Replace(guarded, "%s", ".enabled()", 1) + "'feature')"},
		{"meson", "{tests: unit}", strings.Replace(guarded, "%s", ".contains('unit')", 1) + "'array', choices: ['fuzz', 'unit'], value: [])"},
		{"meson", "{tests: true}", "project('demo', default_options: ['tests=false'])" + strings.Replace(guarded, "%s", "", 1) + "'boolean')"},
		{"meson", "{tests: enabled}", "d = dependency('x', required: get_option('tests'), disabler: true)\ntest('t', executable('t', dependencies: [d]))\n-- meson.options\noption('tests', type: 'feature', value: 'disabled')"},
		{"make", "{}", ""},
	} {
		files := filesOf(c[0], c[2])
		if strings.HasPrefix(c[2], "project('") {
			files["meson.build"].Data = files["meson.build"].Data[len("project('demo')\n"):]
		}
		assert.Equal(t, c[1], Defines(Project{Files: files, System: c[0], Dir: "."}.TestSettings()), c[2])
	}
}

func TestASettingHasItsPlace(t *testing.T) {
	t.Parallel()
	files := fstest.MapFS{
		"lib/CMakeLists.txt": {Data: []byte("include(../options.cmake)\nif(TESTS)\nenable_testing()\nadd_test(a b)\nendif()")},
		"options.cmake":      {Data: []byte("macro(knob name)\noption(${name} Tests ON)\nendmacro()\nknob(TESTS)")},
	}
	project := Project{Files: files, System: "cmake", Dir: "lib", Defines: map[string]string{"TESTS": "0"}}
	assert.Equal(t, []Setting{{"TESTS", "ON", "options.cmake", 4}}, project.TestSettings())
}

func TestOptimisedDefault(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)\nset(CMAKE_BUILD_TYPE Release CACHE STRING \"\" FORCE)\nendif()": "Release",
		"set(d RelWithDebInfo)\nif(\"${CMAKE_BUILD_TYPE}\" STREQUAL \"\")\nset(CMAKE_BUILD_TYPE ${d})\nendif()":                      "RelWithDebInfo",
		"if(NOT CMAKE_BUILD_TYPE)\nset(CMAKE_BUILD_TYPE Debug)\nendif()":                                                             "",
		"set(CMAKE_BUILD_TYPE Release)": "", // and so is the cell
		"":                              "",
	} {
		assert.Equal(t, want, Project{Files: filesOf("cmake", text), System: "cmake", Dir: "."}.OptimisedDefault(), text)
	}
	for defaults, want := range map[string]string{"['c_std=c99', 'buildtype=release']": "release", "{'buildtype': 'debugoptimized'}": "debugoptimized", "'buildtype=debug'": ""} {
		files := fstest.MapFS{"meson.build": {Data: []byte("project('p', default_options: " + defaults + ")")}}
		assert.Equal(t, want, Project{Files: files, System: "meson", Dir: "."}.OptimisedDefault(), defaults)
	}
}

func TestAdvise(t *testing.T) {
	t.Parallel()
	const on = `"cacheVariables": {"DEMO_TESTS": true`
	byOption := Advice{Settings: []Setting{{"DEMO_TESTS", "ON", "CMakeLists.txt", 3}}}
	for presets, want := range map[string]Advice{
		`{"name": "default"}, {"name": "base", "hidden": true, ` + on + `}}, {"name": "dev", "inherits": "base"}`:                                {Preset: "dev"},
		`{"name": "ci", ` + on + `}}], "testPresets": [{"name": "quick", "configurePreset": "ci", "filter": {"exclude": {"label": "network"}}}`:  {Preset: "ci", TestPreset: "quick"},
		`{"name": "ci", ` + on + `}}], "testPresets": [{"name": "remote", "configurePreset": "ci", "filter": {"include": {"label": "network"}}}`: {Preset: "ci"},
		`{"name": "ci", ` + on + `, "DEMO_FUZZ": "OFF"}}`:                                                           {Preset: "ci"},
		`{"name": "ci", ` + on + `, "DEMO_NETWORK_TESTS": "ON"}}`:                                                   byOption,
		`{"name": "ci", ` + on + `, "CMAKE_BUILD_TYPE": "Release"}}`:                                                byOption,
		`{"name": "ci", ` + on + `, "CMAKE_CXX_CLANG_TIDY": "clang-tidy"}}`:                                         byOption,
		`{"name": "ci", ` + on + `}, "generator": "Xcode"}`:                                                         byOption,
		`{"name": "ci", ` + on + `}, "condition": {"type": "equals", "lhs": "${hostSystemName}", "rhs": "Darwin"}}`: byOption,
		`not JSON`: byOption,
	} {
		files := filesOf("cmake", "option(DEMO_TESTS \"\")\nif(DEMO_TESTS)\n<test>\nendif()\n-- CMakePresets.json\n"+`{"version": 3, "configurePresets": [`+presets+"]}")
		assert.Equal(t, want, Project{Files: asWindowsSaves(files), System: "cmake", Dir: "."}.Advise("linux"), presets)
	}
}

// FuzzAnyText also cuts each text off in many places.
func FuzzAnyText(f *testing.F) {
	for _, s := range slices.Concat(cmakeSamples, mesonSamples) {
		f.Add(s.text)
	}
	f.Fuzz(func(_ *testing.T, text string) {
		for end := len(text); end >= 0; end -= 1 + len(text)/40 {
			files := filesOf("cmake", text[:end])
			maps.Copy(files, filesOf("meson", text[:end]))
			for _, system := range []string{"cmake", "meson"} {
				Project{Files: files, System: system, Dir: "."}.Advise("linux")
			}
		}
	})
}
