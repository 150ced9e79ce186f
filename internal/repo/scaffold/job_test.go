package scaffold

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"

	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/runner/stamp"
)

func TestTheSpecTurnsTheTestsOn(t *testing.T) {
	t.Parallel()
	const guarded = "project(p)\noption(P_TESTS \"\")\nif(P_TESTS)\nenable_testing()\nadd_test(t t)\nendif()\n"
	for want, files := range map[string]map[string]string{
		"project: {system: cmake, defines: {P_TESTS: ON}}\n": {"CMakeLists.txt": guarded, "Makefile": "test:\n"},
		"put `type: Release` into `project`":                 {"CMakeLists.txt": "set(CMAKE_BUILD_TYPE Release CACHE STRING \"\")\n" + guarded},
		"- test: {preset: quick}\n": {"CMakeLists.txt": guarded, "CMakePresets.json": `{"version": 3,
			"configurePresets": [{"name": "dev", "cacheVariables": {"P_TESTS": "ON"}}],
			"testPresets": [{"name": "quick", "configurePreset": "dev", "environment": {"A": "b"}}]}`},
		"project: {system: meson, defines: {tests: true}}\n": {
			"CMakeLists.txt": "project(p)\n", "meson.build": "project('p')\nif get_option('tests')\ntest('t', t)\nendif\n",
			"meson.options": "option('tests', type: 'boolean', value: false)\n",
		},
		"project: autotools\n": {"CMakeLists.txt": "project(p)\n", "configure.ac": "", "Makefile.am": "SUBDIRS = src tests\r\n"},
		"project: make\n":      {"CMakeLists.txt": "project(p)\n", "Makefile": "all:\r\ntest:\r\n"},
		"project: {system: make, defines: {CC: $CC -std=c99, CPPC: $CXX}}\n": {"CMakeLists.txt": "project(p)\n", "GNUmakefile": "CC = gcc -std=c99\nCPPC := g++\ntest:\n"},
		"project: cmake\n": {"CMakeLists.txt": "project(p)\n", "Makefile": "test := 1\n"},
	} {
		repo, machine := fstest.MapFS{}, Machine{"linux", []string{"gcc"}}
		for name, text := range files {
			repo[name] = &fstest.MapFile{Data: []byte(text)}
		}
		spec := Spec(repo, Jobs(repo, Detect(repo, ".", ""), machine, false), machine, "main")
		assert.Contains(t, string(spec), want)
		assert.Empty(t, pipeline.Render(stamp.Files{Path("first"): spec}).Diagnostics, want)
		assert.Equal(t, "cmake", Jobs(repo, Detect(repo, ".", "cmake"), machine, true)[0].System)
	}
}
