package compiler

import (
	"cmp"
	"slices"
	"strings"

	"example.com/specc/internal/base/units"
	"example.com/specc/internal/model/catalog"
	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/expression"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
)

// wholeProcess is the format of a benchmark that names none.
const wholeProcess = "time"

// planMeasured fills in the keys of a bench or profile step that have several forms.
func (j *jobCompiler) planMeasured(action plan.Action, resolved *typed.Step) {
	if p, baseline := action.Profile, resolved.Profile.Baseline; p != nil {
		p.Baseline, p.BaselineTag = baseline.Ref.Plan(), baseline.Tag.Plan()
	}
	if p, bench := action.Bench, resolved.Bench; p != nil {
		p.Baseline, p.BaselineTag = bench.Baseline.Ref.Plan(), bench.Baseline.Tag.Plan()
		p.GateEach, p.GateGeomean = bench.Gate.Each.Plan(), bench.Gate.Geomean.Plan()
		p.GateStrict, p.Better = bench.Gate.Strict.Plan(), directions(bench)
		for _, limit := range bench.Gate.ByName.Items {
			p.GateByName = append(p.GateByName, plan.Variable{Name: limit.Key.Text, Value: limit.Plan()})
		}
		if metrics := typed.Texts(bench.Metric); len(metrics) > 0 {
			p.Metric, p.MoreMetrics = metrics[0], append(p.MoreMetrics, metrics[1:]...)
		}
		if script := bench.Prepare.Node; script != nil {
			p.Prepare = j.script(script, string(action.Shell), func(source string) string { return j.plan.Values[source] }).Text
		}
	}
}

// directions reads the three forms of `better`.
func directions(bench typed.Bench) (all []plan.Variable) {
	better := bench.Better.Node
	if better.IsScalar() {
		return []plan.Variable{{Value: text(better)}}
	}
	for _, pair := range better.Entries() {
		all = append(all, plan.Variable{Name: pair.Key.Text, Value: text(pair.Value)})
	}
	for i, metric := range bench.Metric.Items {
		if !better.IsMap() && i < len(better.Each()) {
			all = append(all, plan.Variable{Name: string(metric.Plan()), Value: text(better.Each()[i])})
		}
	}
	return all
}

// checkBothSides refuses the expressions that name the head's folders, as the script also runs on the baseline.
func (j *jobCompiler) checkBothSides(s step) {
	eachExpression(tree.NewMap().Set("run", s.script()).Set("prepare", s.Bench.Prepare.Node), func(run *tree.Node, source string) {
		for _, folder := range []struct{ context, name, variable string }{
			{"env", "SPECC_BUILD", "SPECC_BUILD"}, {"env", "GITHUB_WORKSPACE", "GITHUB_WORKSPACE"}, {"github", "workspace", "GITHUB_WORKSPACE"},
		} {
			if node := j.parse(source); node != nil && node.Any(func(n *expr.Node) bool {
				path, ok := expression.Path(n, folder.context)
				return ok && len(path) == 1 && strings.EqualFold(path[0], folder.name)
			}) {
				j.problems.Errorf(run.Find(source), "same-on-both-sides", "%s.%s is evaluated once, so the code would be compared with itself and not with the baseline", folder.context, folder.name).
					Hint = "write $" + folder.variable + ", which each side has its own of"
			}
		}
	})
}

func checkBench(c *cell, s step, bench typed.Bench, faults *diag.List) {
	for _, metric := range bench.Metric.Items {
		checkMetric(c, bench, metric, faults)
	}
	checkDirections(bench, faults)
	if gate := bench.Gate; gate.Node.IsMap() && !gate.Each.Given() && !gate.Geomean.Given() && len(gate.ByName.Items) == 0 {
		faults.Warnf(gate.Key.Pos, "gate-without-limit", "this gate names no slowdown that fails it").Hint = "add `each: 5%`"
	}
	if bench.Gate.Node != nil && s.Bench.Baseline.Node == nil {
		faults.Warnf(bench.Gate.Key.Pos, "gate-without-baseline", "this gate has no baseline to compare with").Hint = "add `baseline: base`"
	}
}

// checkMetric reports a metric that the step's format cannot give.
func checkMetric(c *cell, bench typed.Bench, written typed.Text, faults *diag.List) {
	formats, name, metric := catalog.Get().BenchFormats, cmp.Or(bench.Format.Literal, wholeProcess), written.Literal
	format, known := formats[name]
	if metric == "" || bench.Format.Expression || !known {
		return
	}
	at, offered := written.Node.Pos, strings.Join(format.Metrics, ", ")
	switch {
	case slices.Contains(format.NotOn[c.traits.target.assumedOS()], metric):
		faults.Errorf(at, "unknown-metric", "the metric %s cannot be measured on %s", metric, c.traits.target.Name).
			Hint = "give the step an `if` on the matrix"
	case slices.Contains(format.Metrics, metric), slices.Contains(format.Units, units.Of(metric).Name):
	case name == wholeProcess:
		faults.Errorf(at, "unknown-metric", "a whole process has no metric %q; it has %s", metric, offered).Suggest(metric, format.Metrics)
	case format.Others == "":
		faults.Errorf(at, "unknown-metric", "the format %s has no metric %q; it has %s", name, metric, offered).Suggest(metric, format.Metrics)
	case slices.Contains(formats[wholeProcess].Metrics, metric):
		faults.Warnf(at, "unknown-metric", "the format %s has the metric %q only if the benchmarks report %s of that name", name, metric, format.Others).
			Hint = "specc itself measures it for a whole process: leave `format` out"
	}
}

// checkDirections reports a `better` that fits no metric, and a metric that needs one.
func checkDirections(bench typed.Bench, faults *diag.List) {
	better, metrics := bench.Better.Node, typed.Literals(bench.Metric)
	if better != nil && !better.IsScalar() && !better.IsMap() && len(better.Each()) != len(bench.Metric.Items) {
		faults.Errorf(better.Pos, "unknown-direction", "this list must have one direction for each item of `metric`").Hint = "or write `better: {METRIC: higher}`"
		return
	}
	for _, pair := range better.Entries() {
		if len(metrics) > 0 && len(metrics) == len(bench.Metric.Items) && !slices.Contains(metrics, pair.Key.Text) {
			faults.Errorf(pair.Key.Pos, "unknown-metric", "this step compares no metric %q", pair.Key.Text).Suggest(pair.Key.Text, metrics)
		}
	}
	// The format json has a field for the direction.
	directionOf := map[string]func(string) units.Direction{"google": units.CounterDirection, "go": units.DirectionOf}[bench.Format.Literal]
	for _, metric := range bench.Metric.Items {
		name := metric.Literal
		stated := slices.ContainsFunc(directions(bench), func(v plan.Variable) bool { return v.Name == "" || v.Name == name })
		if directionOf != nil && name != "" && !stated && directionOf(name) == units.Unknown && bench.Baseline.Given() {
			faults.Warnf(metric.Node.Pos, "unknown-direction", "specc cannot tell whether more of %q is better or worse", name).
				Hint = "add `better: higher` or `better: lower`; without it a rise is slower, and a fall is inconclusive"
		}
	}
}

func warnOfDistortion(c *cell, s step, faults *diag.List) {
	warn := func(build string) {
		faults.Warnf(s.settings.Key.Pos, "instrumented-bench", "this times a %s build, which does not stand for real use", build).
			Hint = "move the step to a job of its own, or give it an `if` on the matrix"
	}
	if len(c.plan.Sanitize.Tools) > 0 {
		warn("sanitizer")
	}
	if c.plan.Coverage != nil {
		warn("coverage")
	}
}
