package compiler

import (
	"fmt"
	"strings"

	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/plan"
)

// actions is specc's keys of one step, for each of its variants.
type actions struct {
	*variants
	planned []plan.Action
}

// resolveActions resolves specc's keys of a step, and checks them.
func (j *jobCompiler) resolveActions(s step) *actions {
	written := tree.NewMap().Set("retry", s.Retry.Node).Set(string(s.Kind), s.settings.Node)
	var shell *tree.Node
	if s.script() != nil {
		shell = j.shell(s)
	}
	a := &actions{variants: j.variantsOf(written, shell)}
	a.planned = make([]plan.Action, len(a.first))
	checker := j.checkerOf(s, a.variants)
	for variant, c := range a.first {
		whole := c.resolve(written)
		if !s.builtIn() {
			whole.Set("run", s.Run.Node) // the schema knows a step by it
		}
		resolved := j.readerFor(a.variants, tree.NewMap().Set("steps", tree.NewList(whole))).Step(typed.Of(whole))
		action := resolved.Plan()
		action.Shell = text(c.resolve(shell))
		j.planMeasured(action, &resolved)
		a.planned[variant] = action
		checker.check(variant, &resolved)
	}
	checker.report()
	return a
}

// planActions gives each cell its actions. Cells that agree in all share them.
func (j *jobCompiler) planActions() {
	var differing []*variants
	seen := map[*variants]bool{}
	for _, a := range j.actions {
		if !seen[a.variants] {
			seen[a.variants], differing = true, append(differing, a.variants)
		}
	}
	shared := map[string]map[int]plan.Action{}
	for i, c := range j.cells {
		var key strings.Builder
		for _, v := range differing {
			fmt.Fprint(&key, v.of[i], " ")
		}
		if c.plan.Actions = shared[key.String()]; c.plan.Actions != nil {
			continue
		}
		c.plan.Actions = make(map[int]plan.Action, len(j.actions))
		for index, a := range j.actions {
			if action := a.planned[a.of[i]]; action != (plan.Action{}) {
				c.plan.Actions[index] = action
			}
		}
		shared[key.String()] = c.plan.Actions
	}
}
