package cell

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/specc/runner/plan"
)

func TestEarlierDeadlineCounts(t *testing.T) {
	now := time.Now()
	for minutes, want := range map[plan.Text]time.Duration{"1.5": 90 * time.Second, "90": time.Hour, "0": time.Hour, "": time.Hour, "${{ inputs.limit }}": time.Hour} {
		assert.Equal(t, want, deadline(now, minutes, deadline(now, "60", time.Time{})).Sub(now), minutes)
	}
}

func TestWhichJobsAreScripted(t *testing.T) {
	build, uses := plan.Step{Kind: plan.StepBuild}, plan.Step{Kind: plan.StepUses}
	assert.False(t, isScripted([]plan.Step{uses, {Kind: plan.StepRun, Setup: true}, build, {Kind: plan.StepFinish}}))
	assert.True(t, isScripted([]plan.Step{build, uses}))
	assert.True(t, isScripted([]plan.Step{{Kind: plan.StepRun}, build}))
}
