package buildsys

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

func TestABuildThatLacksAProgram(t *testing.T) {
	t.Parallel()
	const named = "the build needs absent-tool, which is not installed; add its package to the job, likely as `packages: [absent-tool]`"
	for makefile, want := range map[string]string{
		"all:\n\tabsent-tool\n":                         named,
		"all:\n\tsh -c absent-tool\n":                   named,
		"all:\n\tbash -c 'true; absent-tool'\n":         named,
		"V := $(shell absent-tool; :)\nall:\n\tfalse\n": "make exited with status 2",
		"all:\n\t./absent\n":                            "make exited with status 2",
	} {
		w := newWorkspace(t, plan.Project{System: "make"}, map[string]string{"Makefile": makefile})
		assert.EqualError(t, Build(t.Context(), asStep(t, w), plan.Build{}), want, makefile)
	}
	w := newWorkspace(t, plan.Project{System: "autotools"}, map[string]string{"configure": "#!/bin/sh\nabsent-tool\n"})
	assert.EqualError(t, Build(t.Context(), asStep(t, w), plan.Build{}), named)
	w = newWorkspace(t, plan.Project{System: "autotools"}, map[string]string{"configure.ac": "AC_INIT([a], [1])\n"})
	worktest.Setenv(&w, "ACLOCAL", "absent-tool")
	assert.EqualError(t, Build(t.Context(), asStep(t, w), plan.Build{}), named)
}

func TestAFailedBuildNamesAnEmptySubmodule(t *testing.T) {
	t.Parallel()
	notes := func(recipe string) string {
		w := newWorkspace(t, plan.Project{System: "make"}, map[string]string{"Makefile": "all:\n\t" + recipe + "\n", "full/a.c": ""})
		require.NoError(t, w.Command("sh", "-ec", `git init -q; mkdir "no thing"
			for name in full "no thing"; do git update-index --add --cacheinfo 160000 `+strings.Repeat("1", 40)+` "$name"; done`).Run(t.Context()))
		assert.Equal(t, recipe == "true", Build(t.Context(), asStep(t, w), plan.Build{}) == nil)
		return strings.Join(say.Strings(w.Result.Notes), "\n")
	}
	assert.Contains(t, notes("false"), "a submodule that is empty (no thing): run `git submodule update")
	assert.Empty(t, notes("true"))
}
