package buildsys

import (
	"testing"

	"github.com/stretchr/testify/assert"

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
}
