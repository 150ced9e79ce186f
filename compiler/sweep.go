package compiler

import (
	"cmp"
	"slices"
	"strings"

	"example.com/specc/internal/base/span"
	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/plan"
)

// checkSweep reports a sweep that cannot work, and a reference that is none of its points.
func (j *jobCompiler) checkSweep(s step, resolved *typed.Step) {
	sweep := typed.Reader{}.Measured(resolved.At(string(s.Kind))).Sweep
	values, variables := map[string][]string{}, map[string]string{}
	points := 1
	for _, axis := range sweep.Items {
		name, variable := axis.Key.Text, plan.SweepVariable(axis.Key.Text)
		if other, taken := variables[variable]; taken {
			j.problems.Errorf(axis.Key.Pos, "duplicate-sweep", "%s and %s would share the variable %s", other, name, variable)
		}
		variables[variable], values[name] = name, j.knownValues(axis)
		if points <= plan.MaxSweepPoints {
			if points *= max(len(values[name]), len(axis.Values.Items), 1); points > plan.MaxSweepPoints {
				j.problems.Errorf(axis.Key.Pos, "too-many-points", "with %s the sweep has %d points, over the limit of 10,000", name, points)
			}
		}
	}
	if s.sweepInDoubt() {
		return
	}
	for _, reference := range resolved.Bench.Reference.Items {
		name, value := reference.Key.Text, reference.Literal
		known, swept := values[name]
		if !swept {
			j.unknownSweep(reference.Key, name, keys(sweep.Node))
		} else if len(known) > 0 && value != "" && !strings.Contains(value, "$") && !slices.Contains(known, value) {
			j.problems.Errorf(reference.Node.Pos, "unknown-reference", "the reference %q is not among the values of %s: %.200s", value, name, strings.Join(known, ", ")).
				Suggest(value, known)
		}
	}
}

// knownValues lists an axis's values, or none if only a run can tell.
func (j *jobCompiler) knownValues(axis typed.Range) []string {
	if !axis.Node.IsMap() {
		if len(axis.Values.Items) == 0 {
			j.failf(axis.Key, "empty-sweep", "the sweep has no value for %s", axis.Key.Text)
		}
		if axis.Node.Search("$") != nil {
			return nil
		}
		return typed.Literals(axis.Values)
	}
	bounds := map[span.Key]typed.Number{span.From: axis.From, span.To: axis.To, span.Factor: axis.Factor, span.Step: axis.Step}
	numbers, pending := span.Span{}, !axis.From.Known() || !axis.To.Known()
	for key, bound := range bounds {
		if pending = pending || bound.Expression; bound.Known() {
			numbers[key] = bound.Literal
		}
	}
	var values []string
	fault := numbers.Check()
	if !pending {
		values, fault = numbers.Values()
	}
	if fault != nil && !axis.Node.Lost() {
		j.problems.Errorf(cmp.Or(bounds[fault.Key].Node, axis.Node).Pos, "bad-range", "%s", fault)
	}
	return values
}

func (j *jobCompiler) unknownSweep(at *tree.Node, name string, names []string) {
	j.problems.Errorf(at.Pos, "unknown-sweep", "the sweep has no %q; it has %s", name, cmp.Or(strings.Join(names, ", "), "no names")).
		Suggest(name, names)
}

func (s step) sweep() *tree.Node { return s.settings.At("sweep").Node }

// sweepInDoubt reports whether the schema refused what may be part of a step's sweep.
func (s step) sweepInDoubt() bool {
	sweep := s.sweep()
	return sweep.Lost() || sweep == nil && s.Node.Lost()
}

// sweepVariable names the variable for ${{ sweep.NAME }}.
func (j *jobCompiler) sweepVariable(s step, run *tree.Node, name string) string {
	sweep := s.sweep()
	if names := keys(sweep); !containsFold(names, name) && !sweep.IsScalar() && !s.sweepInDoubt() {
		j.unknownSweep(&tree.Node{Pos: run.Find("sweep." + name)}, name, names)
	}
	return plan.SweepVariable(name)
}

// refuseSweep reports ${{ sweep.NAME }} in a plain `run`, where it would make the whole workflow invalid.
func (j *jobCompiler) refuseSweep(run *tree.Node) {
	eachExpression(run, func(at *tree.Node, source string) {
		if reads(j.parse(source), "sweep") {
			j.checkExpression(at, source)
		}
	})
}
