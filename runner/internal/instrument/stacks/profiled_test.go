package stacks

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

func TestWhichMeasuredJobsGetDebugInformation(t *testing.T) {
	profile := plan.Action{Profile: &plan.Profile{}}
	gated := func(format plan.Text) plan.Action {
		return plan.Action{Bench: &plan.Bench{Format: format, GateEach: "5%"}}
	}
	for name, c := range map[string]struct {
		cell plan.Cell
		want bool
	}{
		"a profile":            {plan.Cell{Actions: map[int]plan.Action{0: profile}}, true},
		"a gate":               {plan.Cell{Actions: map[int]plan.Action{0: gated("")}}, true},
		"no gate":              {plan.Cell{Actions: map[int]plan.Action{0: {Bench: &plan.Bench{}}}}, false},
		"a profile and sizes":  {plan.Cell{Actions: map[int]plan.Action{0: profile, 1: gated("size")}}, false},
		"what may be sizes":    {plan.Cell{Actions: map[int]plan.Action{0: gated("json")}}, false},
		"a gate and artifacts": {plan.Cell{Actions: map[int]plan.Action{0: gated("")}, Artifacts: []plan.Artifact{{}}}, false},
	} {
		added := worktest.Add(t, worktest.New(t, c.cell, nil), Configure).Extras()
		assert.Equal(t, c.want, added.Symbols, name)
		assert.Empty(t, added.Recorder, name)
	}
	scripted := worktest.New(t, plan.Cell{Actions: map[int]plan.Action{0: gated("")}}, nil)
	scripted.Scripted = true
	assert.False(t, isProfiled(scripted))
}
