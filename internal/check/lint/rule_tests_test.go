package lint_test

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/diag/diagtest"
	"example.com/specc/internal/testing/foldertest"
)

func lintFolder(t *testing.T, root string) diag.List {
	inputs, err := pipeline.Read(root)
	require.NoError(t, err)
	return pipeline.Lint(root, inputs)
}

func TestDiagnosticsThatReadTheProject(t *testing.T) {
	diagtest.Run(t, "testdata/projects/*.txtar", func(files map[string][]byte) diag.List { return lintFolder(t, foldertest.Of(t, files)) })
}

// Each script also runs, so the real ctest or Meson says whether there is a test.
func TestAJobRunsNoTestWhenLintSaysSo(t *testing.T) {
	t.Parallel()
	const head = "cmake_minimum_required(VERSION 3.21)\nproject(p NONE)\n"
	const test = "add_test(NAME one COMMAND true)\n"
	optional := map[string]string{"CMakeLists.txt": head + "option(P_TESTS \"Build the tests\" OFF)\nif(P_TESTS)\nenable_testing()\n" + test + "endif()\n"}
	optional["on.sh"], optional["data.sh"] = "cmake -B b -DP_TESTS=ON\n", "F=-DP_TESTS=ON\n"
	optional["on.cmake"] = "set(P_TESTS ON CACHE BOOL \"\")\n"
	byMachine := map[string]string{"CMakeLists.txt": strings.Replace(optional["CMakeLists.txt"], "if(P_TESTS)", "if(P_TESTS OR DEFINED ENV{PATH})", 1)}
	standard := map[string]string{"CMakeLists.txt": head + "include(CTest)\n" + test}
	below := map[string]string{"CMakeLists.txt": head + "add_subdirectory(t)\n", "t/CMakeLists.txt": "enable_testing()\n" + test}
	globbed := map[string]string{
		"CMakeLists.txt":     head + "enable_testing()\noption(P_TESTS \"\" OFF)\nif(P_TESTS)\n" + test + "endif()\nfile(GLOB all t/*)\nforeach(one ${all})\nadd_subdirectory(${one})\nendforeach()\n",
		"t/a/CMakeLists.txt": test,
	}
	presets := map[string]string{"CMakeLists.txt": optional["CMakeLists.txt"], "CMakePresets.json": `{"version": 3,
		"configurePresets": [{"name": "off", "binaryDir": "out"}, {"name": "on", "inherits": "off", "cacheVariables": {"P_TESTS": true}}],
		"testPresets": [{"name": "off", "configurePreset": "off"}, {"name": "on", "configurePreset": "on"}]}`}
	meson := map[string]string{
		"meson.build":       "project('p')\nif get_option('tests')\n  test('one', find_program('true'))\nendif\n",
		"meson_options.txt": "option('tests', type: 'boolean', value: false)\n",
	}
	for i, c := range []struct {
		project map[string]string
		script  string
		cause   string
	}{
		{optional, "cmake -B b && ctest --test-dir b", "-DP_TESTS=ON"},
		{optional, "cmake -B b -D P_TESTS:BOOL=1 && ctest --test-dir b", ""},
		{optional, "mkdir b; cd b; cmake .. -DP_TEST=ON; ctest", "-DP_TESTS=ON"},
		{optional, "F='-DA=1 -DP_TESTS=ON'; cmake -Bb $F; (cd b && ctest)", ""},
		{optional, "export F=-DP_TESTS=OFF; cmake -S\"$GITHUB_WORKSPACE\" -B b \"${F}\"; sh -ec 'cd b; ctest'", "-DP_TESTS=ON"},
		{optional, "if true; then F=-DP_TESTS=ON; fi; cmake -B b $F; cd b; ctest", ""},
		{optional, "cmake -B b $(echo -DP_TESTS=ON); cd b; ctest", ""},
		{optional, "cmake -B b -DP_TESTS=ON; cmake -B b; cd b; ctest", ""},
		{optional, "cmake -B b; cd b; cmake -DP_TESTS=ON .; ctest", ""},
		{optional, "echo 'set(P_TESTS ON CACHE BOOL \"\")' > c; cmake -C c -B b; cd b; ctest", ""},
		{optional, "cmake -B b; sh on.sh; ctest --test-dir b", ""},
		{optional, "sh on.sh; cmake -B b; ctest --test-dir b", ""},
		{optional, "cmake -B b; sh data.sh; ctest --test-dir b", "-DP_TESTS=ON"},
		{optional, "F=; . ./data.sh; cmake -B b $F; ctest --test-dir b", ""},
		{optional, "F=; : ${F:=-DP_TESTS=ON}; cmake -B b $F; ctest --test-dir b", ""},
		{optional, "export T=OFF; T=ON sh -c 'cmake -B b -DP_TESTS=$T'; ctest --test-dir b", ""},
		{optional, "cmake -B b --toolchain on.cmake; ctest --test-dir b", ""},
		{optional, "run() { ctest; }; cmake -B b -DP_TESTS=ON; cd b; run", ""},
		{optional, "cmake -B b; cmake -B c -DP_TESTS=ON; rm -r b; mv c b; cd b; ctest", ""},
		{byMachine, "cmake -B b; ctest --test-dir b", ""},
		{standard, "cmake -B b; ctest --test-dir b", ""},
		{standard, "cmake -B b -DBUILD_TESTING=OFF; ctest --test-dir b", "-DBUILD_TESTING=ON"},
		{standard, "cmake -B b -DBUILD_TESTING=OFF; rm -r b; cmake -B b; ctest --test-dir b", ""},
		{standard, "cmake -B b; ctest b", "--test-dir with b"},
		{standard, "cmake .; cmake -B b; ctest", ""},
		{below, "cmake -B b; ctest --test-dir b", "enable_testing() in CMakeLists.txt"},
		{below, "cmake -B b; ctest --test-dir b/t", ""},
		{globbed, "cmake -B b; ctest --test-dir b", ""},
		{presets, "cmake --preset off; ctest --preset off", "-DP_TESTS=ON"},
		{presets, "cmake --preset on; ctest --preset on", ""},
		{meson, "meson setup b; meson test -C b", "-Dtests=true"},
		{meson, "meson setup --unity on b; ninja -Cb test", "-Dtests=true"},
		{meson, "meson setup . b -Dtests=true; cd b; meson test", ""},
		{meson, "meson setup b; meson configure b -Dtests=true; meson test -C b", ""},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			files := map[string][]byte{specPath: []byte("on: push\njobs:\n  a:\n    runs-on: x\n    steps:\n      - uses: actions/checkout@v5\n      - run: |\n          " + c.script)}
			for name, text := range c.project {
				files[name] = []byte(text)
			}
			root, said := foldertest.Of(t, files), ""
			for _, fault := range lintFolder(t, root) {
				if fault.Code == "runs-no-test" {
					said += fault.Hint
				}
			}
			run := exec.Command("bash", "-ec", c.script)
			run.Dir, run.Env = root, append(os.Environ(), "GITHUB_WORKSPACE="+root)
			output, err := run.CombinedOutput()
			require.NoError(t, err, "%s", output)
			require.Equal(t, c.cause != "", regexp.MustCompile(`No tests? (were found|defined|configuration)`).Match(output), "%s\n%s", c.script, output)
			assert.Equal(t, c.cause != "", said != "", "%s: %s", c.script, said)
			assert.True(t, strings.Contains(said, c.cause), "%s: %s", c.script, said)
		})
	}
}
