package buildsys

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/plan"
)

func TestAMakefileWithoutTheUsualGoals(t *testing.T) {
	t.Parallel()
	for rules, want := range map[string]string{
		"all:\nsmoke:\n\t./t\nsmoke_b:\n\tcd b && ./t\nfuzz-test:\n\t./t\ndemo:\n\t./t\n":    "`steps: [build, test: {args: smoke smoke_b}]`",
		"all:\n.PHONY: run-tests clean-tests\nrun-tests:\n\tsh t\nclean-tests:\n":            "`steps: [build, test: {args: run-tests}]`",
		"p-test: p-test.o\n\ttouch $@; chmod +x $@\np-test.o:\n\ttouch $@\n":                 "`steps: [build, test: {run: cd \"$SPECC_BUILD\" && ./p-test}]`",
		"a_test:\n\ttouch $@; chmod +x $@\nrun_tests:\n\tperl t\nrun_tests_mingw:\n\tsh t\n": "`steps: [build, test: {args: run_tests}]`",
		"all:\nTEST_FLAGS := a\n": "name another in test.args",
	} {
		w := newWorkspace(t, plan.Project{System: "make"}, map[string]string{"Makefile": rules})
		assert.ErrorContains(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}), want)
	}
}

func TestAGoalThatIsTheTestProgram(t *testing.T) {
	t.Parallel()
	const links = "all: test\ntest: t.c\n\t$(CC) -DNAME='\"alpha\"' -o $@ t.c\n"
	w := newWorkspace(t, plan.Project{System: "make"}, map[string]string{"Makefile": links + "\t@./$@\n", "t.c": cTest})
	require.NoError(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}))
	assert.FileExists(t, w.Build.Path("test"))
	assert.ErrorContains(t, Test(t.Context(), asStep(t, nextStep(t, w, "FAIL", "alpha")), plan.Test{}, Retry{}), "make test failed")

	w = newWorkspace(t, plan.Project{System: "make"}, map[string]string{"Makefile": "all:\n\techo : >test; chmod +x test\n.PHONY: test\ntest:\n\t./test\n"})
	require.NoError(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}))

	w = newWorkspace(t, plan.Project{System: "make", Dir: "lib"}, map[string]string{"lib/Makefile": links, "lib/t.c": cTest})
	assert.EqualError(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}),
		"no tests ran: make test only builds a program; to start it, write `steps: [build: {targets: test}, test: {run: cd \"$SPECC_BUILD/lib\" && ./test}]`")
}

func TestTheLastFolderHasNoTests(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "make"}, map[string]string{
		"Makefile":   "MAKEFLAGS += --no-print-directory\nall:\ncheck:\n\t@for d in a b; do $(MAKE) -C $$d $@; done\n",
		"a/Makefile": "check:\n\tsh -c :\n", "b/Makefile": "check:\n",
	})
	assert.NoError(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}))
}

func TestAGoalThatStartsNothing(t *testing.T) {
	t.Parallel()
	for rules, want := range map[string]string{
		"test:\n\t$(L) -o $@ \\\n\t  t.c\n":                       "only builds a program",
		"test:\n\t@sh cc -o x\n\t$(L) -o $@ t.c\n\t@echo built\n": "only builds a program",
		"test:\n\t$(L) -o $@ t.c && chmod +x $@\n":                "only builds a program",
		"test: unit\nunit:\n\t$(L) -o $@ t.c\n":                   "only builds programs",
		"test: unit\nunit:\n\t$(L) -o $@ t.c\n\t@./$@\n":          "",
		"test:\n\t$(L) -o $@ t.c\n\t@echo input | ./$@\n":         "",
		"test:\n\t$(L) -o asserts.o -c t.c\n":                     "",
	} {
		w := newWorkspace(t, plan.Project{System: "make"}, map[string]string{
			"Makefile": "L = $(CURDIR)/cc\nall:\n" + rules, "cc": "#!/bin/sh\necho : >$2; chmod +x $2\n",
		})
		if err := Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}); want == "" {
			assert.NoError(t, err, rules)
		} else {
			assert.ErrorContains(t, err, want, rules)
		}
	}
}
