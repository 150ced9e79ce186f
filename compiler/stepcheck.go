package compiler

import (
	"slices"
	"strings"

	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
)

// forBuildSystems lists the keys that mean nothing beside a step's own `run`.
func forBuildSystems(s *typed.Step) []typed.Place {
	return []typed.Place{
		s.Build.Targets.Place, s.Build.Args.Place,
		s.Test.Filter.Place, s.Test.Exclude.Place, s.Test.Labels.Place, s.Test.ExcludeLabels.Place, s.Test.Args.Place,
	}
}

// checkWritten reports a key of a built-in step that would have no effect.
func (j *jobCompiler) checkWritten(s step) {
	run := s.settings.At("run").Node
	if format := s.Test.Format.Key; format != nil && run == nil && !s.Node.Lost() {
		j.problems.Errorf(format.Pos, "conflicting-keys", `"format" says what a "run" prints, and this step has none`)
	}
	if suite := s.Test.Suite; suite.Literal == "total" {
		j.problems.Errorf(suite.Node.Pos, "reserved-name", `"total" names the coverage of all suites together`).Hint = "give this suite another name"
	}
	for _, key := range []*tree.Node{s.WorkingDirectory.Key, s.Shell.Key} {
		if key != nil && run == nil && !j.refused {
			j.problems.Warnf(key.Pos, "unused-run-key", `%q applies to a "run", and this step has none`, key.Text).
				Hint = "a project in a subfolder says `project: {dir: FOLDER}`"
		}
	}
	// A `run` from the matrix may be empty in some cells, where the other keys then apply.
	if _, whole := expr.Whole(run.Str()); run == nil || whole {
		return
	}
	for _, setting := range forBuildSystems(s.Step) {
		if setting.Key != nil {
			besideRun(j.problems, setting.Key)
		}
	}
}

func besideRun(faults *diag.List, key *tree.Node) {
	faults.Errorf(key.Pos, "conflicting-keys", `%q cannot stand beside "run"`, key.Text).Hint = "say it in the script"
}

// checkResolved reports what is sure to go wrong when a built-in step runs.
func (j *jobCompiler) checkResolved(s step, a *actions) {
	if s.Measures {
		for _, resolved := range a.steps {
			j.checkSweep(s, resolved)
		}
	}
	drives := s.Kind == plan.StepBuild || s.Kind == plan.StepTest
	if drives && s.script() == nil && j.lacksProject && !j.broken && !j.node.Lost() {
		j.failf(s.Node, "no-project", "specc does not know how to %s this job", s.Kind).
			Hint = "add `project: cmake` (or " + strings.Join(otherSystems("cmake"), ", ") + "), or give the job steps with `run`"
	}

	condition := expr.Condition(s.If.Node.Str())
	j.inEachCell(condition, a.variants, func(c *cell, variant int, faults *diag.List) {
		switch resolved := a.steps[variant]; {
		case drives:
			checkDriven(c, s, resolved, faults)
		case s.Kind == plan.StepBench:
			checkBench(c, s, resolved.Bench, faults)
			// A condition on the matrix is how a spec keeps a step out of some cells.
			if !reads(j.parse(condition), "matrix") {
				warnOfDistortion(c, s, j.problems)
			}
		}
	})
}

// inEachCell checks a step in each kind of cell that runs it. Where only a run
// can tell which those are, a fault counts if every cell has it.
func (j *jobCompiler) inEachCell(condition string, v *variants, check func(c *cell, variant int, faults *diag.List)) {
	type fault struct {
		at   diag.Pos
		code string
	}
	parsed := j.parse(condition)
	decidable := condition == "" || ofMatrixAlone(parsed)
	cases := j.casesOf(v, j.variantsOf(tree.String(tree.Braces(condition))))
	var found diag.List
	cells := map[fault]int{}
	for _, index := range cases {
		c := j.cells[index]
		if condition != "" && decidable {
			if runs, _ := parsed.Eval(c.scope); !expr.Truthy(runs) { // lint reports a condition that fails
				continue
			}
		}
		before := len(found)
		check(c, v.of[index], &found)
		for _, d := range found[before:] {
			cells[fault{d.Pos, d.Code}]++
		}
	}
	*j.problems = append(*j.problems, slices.DeleteFunc(found, func(d *diag.Diagnostic) bool {
		return !decidable && cells[fault{d.Pos, d.Code}] < len(cases)
	})...)
}

// casesOf lists, by index, one cell for each combination that a step's checks can tell apart.
func (j *jobCompiler) casesOf(settings, condition *variants) []int {
	type circumstances struct {
		settings, condition, keys int
		os                        string
		sanitized                 bool
	}
	key := [2]*variants{settings, condition}
	if j.cases[key] == nil {
		of, _ := classify(j.cells, func(i int, c *cell) circumstances {
			return circumstances{settings.of[i], condition.of[i], c.keysVariant, c.traits.target.assumedOS(), len(c.traits.sanitizers) > 0}
		})
		for i, class := range of {
			if class == len(j.cases[key]) {
				j.cases[key] = append(j.cases[key], i)
			}
		}
	}
	return j.cases[key]
}
