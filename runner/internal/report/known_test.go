package report

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/plan"
)

func TestKnownFindingsAreCountedAndUnseenOnesPointedOut(t *testing.T) {
	seen := plan.Known{Tool: "asan", Kind: "double-free", File: "a.c", Function: "old"}
	gone := plan.Known{Tool: "lsan", Kind: "memory-leak", File: "a.c", Function: "<b>fixed"}
	for name, c := range map[string]struct {
		change     func(s *scene, first *result.Cell)
		pointedOut bool
	}{
		"all cells ran":           {func(*scene, *result.Cell) {}, true},
		"a spec has another tool": {func(s *scene, _ *result.Cell) { s.Plan.Peers = map[string][]string{"nightly": {"tsan"}} }, true},
		"a spec has that tool":    {func(s *scene, _ *result.Cell) { s.Plan.Peers = map[string][]string{"nightly": {"lsan"}} }, false},
		"a shard did not build":   {func(_ *scene, first *result.Cell) { first.Status = result.Failed }, false},
		"a failure was forgiven":  {func(_ *scene, first *result.Cell) { first.Tests.Failed = 1 }, false},
		"a shard left no result":  {func(_ *scene, first *result.Cell) { first.ID = "ci/other" }, false},
	} {
		job := product("test", "shard=1,2")
		for i := range job.Cells {
			job.Cells[i].Shard, job.Cells[i].Sanitize.Tools = plan.Shard{Index: i + 1, Count: 2}, []plan.Sanitizer{{Name: "asan"}}
		}
		s := newScene(t, job)
		s.Plan.Known = []plan.Known{seen, gone}
		first := result.Cell{ID: "ci/test/1", Status: result.Passed}
		second := result.Cell{ID: "ci/test/2", Status: result.Passed, Matched: []plan.Known{seen}}
		second.Known = []result.Finding{{Tool: "asan", Kind: "double-free", File: "a.c", Line: 3, Function: "old"}}
		c.change(s, &first)
		s.upload(first, nil)
		s.upload(second.Withheld(func(string) bool { return true }), nil)
		passed, summary := s.run()
		assert.Contains(t, summary, "1 known finding ·", name)
		if !c.pointedOut {
			assert.NotContains(t, summary, "no cell saw", name)
			continue
		}
		assert.True(t, passed)
		assert.Contains(t, summary, "`<b>fixed`", name)
		assert.NotContains(t, summary, "`old`", name)
	}
}
