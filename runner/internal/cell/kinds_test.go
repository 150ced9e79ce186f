package cell

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/runner/plan"
)

func TestEveryKindOfThePlanIsListed(t *testing.T) {
	var planned, listed []plan.StepKind
	for field := range reflect.TypeFor[plan.Action]().Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.Type.Kind() == reflect.Pointer {
			planned = append(planned, plan.StepKind(name))
		}
	}
	for _, kind := range Kinds() {
		listed = append(listed, kind.Traits().Name)
	}
	assert.ElementsMatch(t, planned, listed)
}

func TestOnlyAJobThatTimesSomethingRunsAlone(t *testing.T) {
	for kind, want := range map[plan.StepKind]bool{plan.StepRun: false, plan.StepTest: false, plan.StepBench: true, plan.StepProfile: true} {
		assert.Equal(t, want, RunsAlone(&plan.Job{Steps: []plan.Step{{Kind: plan.StepBuild}, {Kind: kind}}}), kind)
	}
}
