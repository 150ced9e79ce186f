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
	steps   []typed.Step
	planned []plan.Action
}

// ownKeys is the part of a step that goes to the runner, and not to GitHub.
func (j *jobCompiler) ownKeys(s step) (keys, shell *tree.Node) {
	keys = tree.NewMap().Set("retry", s.Retry.Node).Set(string(s.Kind), s.settings.Node)
	if s.script() != nil {
		shell = j.shell(s)
	}
	return keys, shell
}

// resolveActions resolves specc's keys of a step.
func (j *jobCompiler) resolveActions(s step) *actions {
	written, shell := j.ownKeys(s)
	a := &actions{variants: j.variantsOf(written, shell)}
	for _, c := range a.first {
		whole := tree.Merge(s.Node.Without("retry", string(s.Kind)), c.resolve(written))
		if s.builtIn() && whole.Get(string(s.Kind)) == nil {
			whole.Set(string(s.Kind), tree.NewMap())
		}
		resolved := j.readerFor(a.variants, tree.NewMap().Set("steps", tree.NewList(whole))).Step(typed.Of(whole))
		action := resolved.Plan()
		action.Shell = text(c.resolve(shell))
		if action.Bench != nil {
			action.Bench.GateEach, action.Bench.GateGeomean = resolved.Bench.Gate.Each.Plan(), resolved.Bench.Gate.Geomean.Plan()
		}
		a.steps, a.planned = append(a.steps, resolved), append(a.planned, action)
	}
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
