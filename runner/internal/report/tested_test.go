package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
)

func TestTheSummaryNamesTheCommitThatWasTested(t *testing.T) {
	summaryOf := func(otherUnrelated bool) string {
		s := newScene(t, product("test", "toolchain=gcc,clang"))
		first, other := green("ci/test/gcc"), green("ci/test/clang")
		first.Commit, first.Unrelated = strings.Repeat("a", 40), true
		other.Commit, other.Unrelated = strings.Repeat("b", 40), otherUnrelated
		s.upload(first.Withheld(func(string) bool { return false }), nil)
		s.upload(other, nil)
		_, summary := s.run()
		return summary
	}
	all := summaryOf(true)
	assert.Regexp(t, "^### ⚠️ .*2 cells passed, but not on the pull request.*s code\n", all)
	assert.Contains(t, all, "`aaaaaaa`, `bbbbbbb`")
	assert.Contains(t, all, "**The pull request's code was not tested.**")

	some := summaryOf(false)
	assert.Contains(t, some, "1 cell did not test the pull request's code: `test/gcc` ran on `aaaaaaa`.")
	assert.NotContains(t, some, "but not on")
}

func TestAMergeIsNamedWithItsHead(t *testing.T) {
	for _, c := range []struct{ event, commit, shown, linked string }{
		{"pull_request", "2222222", "`1111111` merged as `2222222`", "2222222"},
		{"pull_request", "1111111", "`1111111`", "1111111"},
		{"pull_request", "](x)`<b>", "`1111111`", "3333333"},
		{"pull_request_target", "", "`3333333`", "3333333"},
	} {
		shown, linked := testedCommits(proc.Env{"GITHUB_EVENT_NAME": c.event, "GITHUB_SHA": "3333333"}, "1111111", []*cell{{Cell: result.Cell{Commit: c.commit}}})
		assert.Equal(t, []string{c.shown, c.linked}, []string{shown, linked})
	}
}
