package buildsys

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

func cmakeWith(lists string) map[string]string {
	return map[string]string{"CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(p C)\n" + lists, "a.c": "int main(void) {}"}
}

func TestAProgramThatIsNotRegistered(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "cmake"}, cmakeWith("foreach(name tool unit_tests fuzz_test)\nadd_executable(${name} a.c)\nendforeach()\n"))
	assert.ErrorContains(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}), "`steps: [build, test: {run: cd \"$SPECC_BUILD\" && ./unit_tests}]`")
}

func TestProgramsThatAreNotBuilt(t *testing.T) {
	t.Parallel()
	for names, target := range map[string]string{"a": "a", "a b c d e f g h i": "build_tests"} {
		files := cmakeWith("enable_testing()\nforeach(name " + names + `)
			add_executable(${name} EXCLUDE_FROM_ALL a.c)
			add_test(NAME ${name} COMMAND ${name})
			endforeach()
			add_custom_target(build_tests DEPENDS ` + names + ")\n")
		w := newWorkspace(t, plan.Project{System: "cmake"}, files)
		require.Error(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}))
		assert.Contains(t, strings.Join(say.Strings(w.Result.Notes), "\n"), "`steps: [build: {targets: [all, "+target+"]}, test]`")

		require.NoError(t, Build(t.Context(), nextStep(t, w), plan.Build{Targets: []plan.Text{"all", plan.Text(target)}}))
		assert.NoError(t, Test(t.Context(), asStep(t, nextStep(t, w)), plan.Test{}, Retry{}))
	}
}

func TestEachFolderThatEnablesTesting(t *testing.T) {
	t.Parallel()
	const tests = "enable_testing()\nadd_test(NAME t COMMAND true)\n"
	w := newWorkspace(t, plan.Project{System: "cmake"}, map[string]string{
		"CMakeLists.txt":   "cmake_minimum_required(VERSION 3.16)\nproject(sample NONE)\nadd_subdirectory(a)\nadd_subdirectory(\"b c\")\n",
		"a/CMakeLists.txt": tests + "add_subdirectory(inner)\n", "a/inner/CMakeLists.txt": tests, "b c/CMakeLists.txt": tests,
	})
	assert.ErrorContains(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}),
		"add the step `test: {args: --test-dir a}` and the step `test: {args: [--test-dir, \"b c\"]}`")
}
