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
		s.Test.Filter.Place, s.Test.Exclude.Place, s.Test.Labels.Place, s.Test.ExcludeLabels.Place, s.Test.Preset.Place, s.Test.Args.Place,
	}
}

// checkWritten reports what is wrong with a built-in step in whichever cell.
func (j *jobCompiler) checkWritten(s step) {
	run := s.settings.At("run").Node
	if drives(s.Kind) && s.script() == nil && j.lacksProject && !j.broken && !j.node.Lost() {
		j.failf(s.Node, "no-project", "specc does not know how to %s this job", s.Kind).
			Hint = "add `project: cmake` (or " + strings.Join(otherSystems("cmake"), ", ") + "), or give the job steps with `run`"
	}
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

// stepChecker finds what is sure to go wrong when a built-in step runs, in each kind of cell that runs it.
type stepChecker struct {
	*jobCompiler
	step
	// filters are the parts of the step's condition that the matrix decides.
	filters []*expr.Node
	// open says that a run may choose among the cells too. A fault then counts only when every cell has it.
	open bool
	// onMatrix says that the condition reads the matrix.
	onMatrix bool
	cases    [][]*cell // by variant
	checked  int
	found    diag.List
}

func (j *jobCompiler) checkerOf(s step, v *variants) *stepChecker {
	checker := &stepChecker{jobCompiler: j, step: s}
	condition := expr.Condition(s.If.Node.Str())
	if condition != "" {
		checker.onMatrix = reads(j.parse(condition), "matrix")
		checker.addCondition(j.parse(condition))
	}
	checker.cases = j.casesOf(caseKey{v, checker.onMatrix})
	return checker
}

// addCondition sorts the parts of an `if`. One that is the same in every cell, such as !cancelled(), may hold.
func (k *stepChecker) addCondition(part *expr.Node) {
	switch {
	case part == nil:
		k.open = true
	case part.Op == "&&":
		for _, operand := range part.Args {
			k.addCondition(operand)
		}
	case !part.ChecksStatus() && readsOnly(part, "matrix"):
		k.filters = append(k.filters, part)
	case !readsOnly(part, "inputs", "vars", "needs", "github"):
		k.open = true
	}
}

func (k *stepChecker) runsIn(c *cell) bool {
	return !slices.ContainsFunc(k.filters, func(filter *expr.Node) bool {
		holds, _ := filter.Eval(c.scope) // lint reports a condition that fails
		return !expr.Truthy(holds)
	})
}

func (k *stepChecker) check(variant int, resolved *typed.Step) {
	if k.Measures {
		k.checkSweep(k.step, resolved)
	}
	for _, c := range k.cases[variant] {
		if !k.runsIn(c) {
			continue
		}
		k.checked++
		checkRunnable(c, k.step, &k.found)
		switch {
		case drives(k.Kind):
			checkDriven(c, k.step, resolved, &k.found)
		case k.Kind == plan.StepBench:
			checkBench(c, k.step, resolved.Bench, &k.found)
			// A condition on the matrix is how a spec keeps a step out of some cells.
			if !k.onMatrix {
				warnOfDistortion(c, k.step, k.problems)
			}
		}
	}
}

func (k *stepChecker) report() {
	type fault struct {
		at   diag.Pos
		code string
	}
	cases := map[fault]int{}
	for _, d := range k.found {
		cases[fault{d.Pos, d.Code}]++
	}
	*k.problems = append(*k.problems, slices.DeleteFunc(k.found, func(d *diag.Diagnostic) bool {
		return k.open && cases[fault{d.Pos, d.Code}] < k.checked
	}).Sorted()...)
}

// caseKey is all that decides which cells a step is checked in.
type caseKey struct {
	*variants
	// onMatrix makes each cell a case of its own, since the step's condition may tell any two apart.
	onMatrix bool
}

// casesOf lists, for each variant of a step, one cell of each kind that its checks can tell apart.
func (j *jobCompiler) casesOf(key caseKey) [][]*cell {
	type circumstances struct {
		variant, keys int
		os            string
		sanitized     bool
		cannotRun     bool
	}
	if j.cases[key] != nil {
		return j.cases[key]
	}
	cases, seen := make([][]*cell, len(key.first)), map[circumstances]bool{}
	for i, c := range j.cells {
		kind := circumstances{key.of[i], c.keysVariant, c.traits.target.assumedOS(), len(c.traits.sanitizers) > 0, c.traits.target.cannotRun()}
		if key.onMatrix || !seen[kind] {
			seen[kind], cases[kind.variant] = true, append(cases[kind.variant], c)
		}
	}
	j.cases[key] = cases
	return cases
}
