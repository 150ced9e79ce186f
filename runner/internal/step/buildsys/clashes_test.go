package buildsys

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

func TestTestsThatStartValgrind(t *testing.T) {
	t.Parallel()
	notes := func(sanitizer plan.Sanitizer, script string) string {
		w := newWorkspace(t, plan.Project{System: "make"}, map[string]string{"Makefile": "all:\ncheck:\n\t@sh t.sh\n", "t.sh": script})
		w.Cell.Sanitize.Tools = []plan.Sanitizer{sanitizer}
		assert.Error(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}))
		return strings.Join(say.Strings(w.Result.Notes), "\n")
	}
	const fails = "valgrind ./absent\n"
	asan := plan.Sanitizer{Name: "asan"}
	assert.Contains(t, notes(asan, "[ ${USE_VALGRIND-1} = 0 ] || "+fails), "asan cannot run; to turn that off, add `env: {USE_VALGRIND: 0}` to the job (t.sh reads it)")
	assert.Contains(t, notes(asan, `[ "$P_NO_VALGRIND" ] || `+fails), "{P_NO_VALGRIND: 1}")
	assert.Contains(t, notes(asan, fails), "leave the test out")
	assert.Empty(t, notes(asan, "false"))
	assert.Empty(t, notes(plan.Sanitizer{Name: "ubsan"}, fails))

	files := map[string]string{"CMakeLists.txt": "option(P_USE_VALGRIND \"\" ON)\n", "configure.ac": "AC_ARG_ENABLE([valgrind])\n", "a.sh": "$NO_VALGRIND"}
	for system, want := range map[string]string{"cmake": "defines: {P_USE_VALGRIND: OFF}", "autotools": "args: --disable-valgrind"} {
		assert.Contains(t, open(newWorkspace(t, plan.Project{System: system}, files)).valgrindSwitch(t.Context()).String(), want)
	}
}
