package compiler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/plan"
)

func (j *jobCompiler) sweep(node *tree.Node) []plan.Axis {
	var axes []plan.Axis
	points := 1
	for _, pair := range j.entries(node) {
		axis, values := plan.Axis{Name: pair.Key.Text}, pair.Value
		if values.IsMap() {
			axis.From, axis.To = text(values.Get("from")), text(values.Get("to"))
			axis.Factor, axis.Step = text(values.Get("factor")), text(values.Get("step"))
		} else if axis.Values = texts(values); len(axis.Values) == 0 {
			j.failf(pair.Key, "empty-sweep", "the sweep has no value for %s", axis.Name)
		}
		variable := plan.SweepVariable(axis.Name)
		if at := slices.IndexFunc(axes, func(other plan.Axis) bool { return plan.SweepVariable(other.Name) == variable }); at >= 0 {
			j.problems.Errorf(pair.Key.Pos, "duplicate-sweep", "%s and %s would share the variable %s", axes[at].Name, axis.Name, variable)
		}
		known, err := knownValues(axis)
		if err != nil && values.IsMap() && !values.Lost() {
			j.problems.Errorf(culprit(values, err).Pos, "bad-range", "%s", err)
		}
		if points <= plan.MaxSweepPoints {
			if points *= max(len(known), len(axis.Values), 1); points > plan.MaxSweepPoints {
				j.problems.Errorf(pair.Key.Pos, "too-many-points", "with %s the sweep has %d points, over the limit of 10,000", axis.Name, points)
			}
		}
		axes = append(axes, axis)
	}
	return axes
}

// knownValues lists an axis's values, or none if only a run can tell.
func knownValues(axis plan.Axis) ([]string, error) {
	if strings.Contains(fmt.Sprint(axis), "$") {
		return nil, nil
	}
	if len(axis.Values) == 0 {
		return axis.Range()
	}
	values := make([]string, len(axis.Values))
	for i, value := range axis.Values {
		values[i] = string(value)
	}
	return values, nil
}

// culprit is the key of a range that its error starts with, or else the range.
func culprit(span *tree.Node, err error) *tree.Node {
	key, _, _ := strings.Cut(err.Error(), " ")
	return cmp.Or(span.Get(key), span)
}

func (j *jobCompiler) checkReference(reference *tree.Node, axes []plan.Axis) {
	var names []string
	for _, axis := range axes {
		names = append(names, axis.Name)
	}
	for _, pair := range reference.Entries() {
		at := slices.Index(names, pair.Key.Text)
		if at < 0 {
			j.unknownSweep(pair.Key, pair.Key.Text, names)
			continue
		}
		values, _ := knownValues(axes[at]) // a bad range has its own error
		if value := pair.Value.Str(); len(values) > 0 && value != "" && !strings.Contains(value, "$") && !slices.Contains(values, value) {
			j.problems.Errorf(pair.Value.Pos, "unknown-reference", "the reference %q is not among the values of %s: %.200s", value, pair.Key.Text, strings.Join(values, ", ")).
				Suggest(value, values)
		}
	}
}

func (j *jobCompiler) unknownSweep(at *tree.Node, name string, names []string) {
	j.problems.Errorf(at.Pos, "unknown-sweep", "the sweep has no %q; it has %s", name, cmp.Or(strings.Join(names, ", "), "no names")).
		Suggest(name, names)
}

// sweepInDoubt reports whether the schema refused what may be part of a step's sweep.
func (s step) sweepInDoubt() bool {
	sweep := s.node.Get(string(s.kind), "sweep")
	return sweep.Lost() || sweep == nil && s.node.Lost()
}

// sweepVariable names the variable for ${{ sweep.NAME }}.
func (j *jobCompiler) sweepVariable(s step, run *tree.Node, name string) string {
	sweep := s.node.Get(string(s.kind), "sweep")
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
