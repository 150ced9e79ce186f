package pathfilter

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

func TestPatterns(t *testing.T) {
	for _, c := range []struct{ patterns, match, miss string }{
		{"*", "README.md .hidden", "docs/a.md"},
		{"*.jsx?", "page.js page.jsx", "page.jsxx page.jsa"},
		{"**", "a a/b/c", ""},
		{"**.c", "a.c src/x/a.c", "a.cc"},
		{"docs/*", "docs/a", "docs/a/b docs"},
		{"docs/**", "docs/a docs/a/b", "docs x/docs/a"},
		{"docs/**/*.md", "docs/a.md docs/x/y/a.md", "docs/a.txt docsa.md"},
		{"**/docs/**", "docs/a x/docs/a/b", "mydocs/a"},
		{"**/*src/**", "a/src/b my-src/c/d", "src"},
		{"v[12].[0-9]+", "v1.0 v2.10", "v3.0 v1. v1x0"},
		{`c\+\+/(a).h ä+`, "c++/(a).h ää", "cc/(a).h c++/a.h"},
		{"*.md !README.md", "a.md", "README.md"},
		{"*.md !README.md README*", "a.md README.md README.txt", "a.txt"},
	} {
		for files, want := range map[string]bool{c.match: true, c.miss: false} {
			for _, file := range strings.Fields(files) {
				selected, err := selects(plan.Report{Paths: strings.Fields(c.patterns)}, []string{file})
				require.NoError(t, err)
				assert.Equal(t, want, selected, "%s on %s", c.patterns, file)
			}
		}
	}
	_, err := selects(plan.Report{Paths: []string{"[z-a]"}}, nil)
	assert.ErrorContains(t, err, `"[z-a]" is not a valid pattern`)
}

func TestPathsIgnoreNeedsEveryFileIgnored(t *testing.T) {
	ignore := plan.Report{PathsIgnore: []string{"docs/**", "!docs/examples/**"}}
	for files, want := range map[string]bool{"": false, "docs/a docs/b": false, "docs/a a.c": true, "docs/examples/a.c": true} {
		selected, err := selects(ignore, strings.Fields(files))
		require.NoError(t, err)
		assert.Equal(t, want, selected, files)
	}
}

func TestOnlyThePullRequestsOwnChangesCount(t *testing.T) {
	w := worktest.New(t, plan.Cell{}, map[string]string{"src/ä b.c": "int x;\n"})
	require.NoError(t, w.Command("sh", "-ec", `
		g() { git -c user.name=t -c user.email=t@example.invalid "$@"; }
		g init -qb main; g add src; g commit -qm first
		g switch -qc change; g mv src lib; g commit -qm move
		g switch -q main; echo > main.txt; g add main.txt; g commit -qm meanwhile
		g merge -q --no-edit change`).Run(t.Context()))
	relevant := func(event, pattern string) bool {
		answer, err := Relevant(t.Context(), w.Env.With("GITHUB_EVENT_NAME", event), w.Root, plan.Report{Paths: []string{pattern}})
		require.NoError(t, err)
		return answer
	}
	assert.True(t, relevant("pull_request", "src/ä b.c"))
	assert.True(t, relevant("pull_request", "lib/**"))
	assert.False(t, relevant("pull_request", "main.txt"))
	assert.True(t, relevant("merge_group", "main.txt"))
}
