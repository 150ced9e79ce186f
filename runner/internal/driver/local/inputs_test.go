//go:build unix

package local

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/plan"
)

// withInput has the input x, and says its value in both contexts.
func withInput(t *testing.T, input plan.Input, flags ...string) *scene {
	s := newScene(t, job("test", sh("say '${{ toJSON(inputs.x) }} ${{ toJSON(github.event.inputs.x) }}'")))
	input.Event, input.Name = "workflow_dispatch", "x"
	s.Plans[0].Events, s.Plans[0].Inputs, s.Inputs = []string{"push", "workflow_dispatch"}, []plan.Input{input}, flags
	return s
}

func TestInputsHaveTheirTypesAndDefaults(t *testing.T) {
	for _, c := range []struct {
		input plan.Input
		flags []string
		want  string
	}{
		{plan.Input{}, nil, `"" ""`},
		{plan.Input{Default: "a"}, nil, `"a" "a"`},
		{plan.Input{Default: "a"}, []string{"x="}, `"" ""`},
		{plan.Input{Default: "${{ github.ref }}"}, nil, `"" ""`},
		{plan.Input{Required: true}, []string{"x=first", "x=a=b"}, `"a=b" "a=b"`},
		{plan.Input{Type: "boolean", Required: true}, nil, `false "false"`},
		{plan.Input{Type: "boolean"}, []string{"x=true"}, `true "true"`},
		{plan.Input{Type: "number"}, nil, `0 "0"`},
		{plan.Input{Type: "number"}, []string{"x=2.50"}, `2.5 "2.5"`},
		{plan.Input{Type: "choice", Options: []string{"a", "b"}, Required: true}, nil, `"a" "a"`},
	} {
		got := withInput(t, c.input, c.flags...).run()
		require.NoError(t, got.err)
		assert.Equal(t, []string{c.want}, got.trace, "%+v", c)
	}
}

func TestAWrongInputRunsNothing(t *testing.T) {
	for want, s := range map[string]*scene{
		"--input x: write it as NAME=VALUE":            withInput(t, plan.Input{}, "x"),
		"--input y: no such input; there are x":        withInput(t, plan.Input{}, "y=1"),
		"ci needs --input x=VALUE":                     withInput(t, plan.Input{Required: true}),
		`the input x must be true or false, not "yes"`: withInput(t, plan.Input{Type: "boolean"}, "x=yes"),
		`the input x must be a number, not "many"`:     withInput(t, plan.Input{Type: "number"}, "x=many"),
		`the input x must be a number, not "nan"`:      withInput(t, plan.Input{Type: "number"}, "x=nan"),
		`the input x must be one of a, b, not "c"`:     withInput(t, plan.Input{Type: "choice", Options: []string{"a", "b"}}, "x=c"),
	} {
		got := s.run()
		assert.EqualError(t, got.err, want)
		assert.Equal(t, exitUnable, got.status)
		assert.Empty(t, got.trace)
	}
}

func TestInputsBelongToTheirEvent(t *testing.T) {
	s := withInput(t, plan.Input{Default: "a"})
	s.Event = "push"
	assert.Equal(t, []string{"null null"}, s.run().trace)
	s.Inputs = []string{"x=b"}
	assert.EqualError(t, s.run().err, "--input x: no selected spec has inputs on this event")

	s.Plans[0].Events, s.Plans[0].Inputs[0].Event = []string{"workflow_call"}, "workflow_call"
	assert.Equal(t, []string{`"b" "b"`}, s.run().trace, "a callable spec keeps them under its caller's event")
}

func TestAgainRepeatsTheEventAndTheSpecsOwnInputs(t *testing.T) {
	s := withInput(t, plan.Input{}, "x=a b")
	s.Plans = append(s.Plans, spec("other", job("test")))
	s.Event, s.Patterns = "workflow_dispatch", []string{"*"}
	got := s.run()
	assert.Equal(t, "specc run ci/test --input 'x=a b'", got.Cells[0].Again)
	assert.Equal(t, "specc run other/test --event workflow_dispatch", got.Cells[1].Again)
}
