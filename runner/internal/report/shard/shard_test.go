package shard

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

func TestOnlyAShardLosesItsLastSegment(t *testing.T) {
	assert.Equal(t, "ci/test/gcc", WholeID(plan.Cell{ID: "ci/test/gcc/1of2", Shard: plan.Shard{Index: 1, Count: 2}}))
	assert.Equal(t, "ci/test/1of2", WholeID(plan.Cell{ID: "ci/test/1of2"}))
}

func TestSumCountsTestsAndSaysTheRestOnce(t *testing.T) {
	notes, problems := []say.Text{say.Plain("proved")}, []result.Problem{{File: "a.c", Line: 1}}
	failures := []result.TestFailure{{Name: "push"}}
	assert.Equal(t,
		result.Cell{Seconds: 5, Notes: notes, Problems: problems, Tests: result.Tests{Passed: 3, Failed: 1, Skipped: 4, Unknown: true, Failures: failures}},
		Sum([]result.Cell{
			{Seconds: 5, Notes: notes, Problems: problems, Tests: result.Tests{Passed: 1, Failed: 1, Unknown: true, Failures: failures}},
			{Seconds: 2, Notes: notes, Problems: problems, Tests: result.Tests{Passed: 2, Skipped: 4}},
			{Tests: result.Tests{BuildOnly: true}, Coverage: map[string]result.Coverage{result.TotalSuite: {}}},
		}))
}

func TestCoverageIsNotJudgedWithoutEveryShard(t *testing.T) {
	planned := plan.Cell{Shard: plan.Shard{Index: 1, Count: 2}}
	assert.False(t, JudgeCoverage(&result.Cell{}, planned, []string{t.TempDir()}).Judged)
	assert.True(t, JudgeCoverage(&result.Cell{}, planned, []string{t.TempDir(), t.TempDir()}).Judged)
}
