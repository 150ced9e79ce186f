package compiler

import (
	"cmp"
	"slices"
	"strings"

	"example.com/specc/internal/base/units"
	"example.com/specc/internal/model/catalog"
	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
)

// wholeProcess is the format of a benchmark that names none.
const wholeProcess = "time"

// planMeasured fills in the keys of a bench or profile step that have several forms.
func planMeasured(action plan.Action, resolved *typed.Step) {
	if p, baseline := action.Profile, resolved.Profile.Baseline; p != nil {
		p.Baseline, p.BaselineTag = baseline.Ref.Plan(), baseline.Tag.Plan()
	}
	if p, bench := action.Bench, resolved.Bench; p != nil {
		p.Baseline, p.BaselineTag = bench.Baseline.Ref.Plan(), bench.Baseline.Tag.Plan()
		p.GateEach, p.GateGeomean = bench.Gate.Each.Plan(), bench.Gate.Geomean.Plan()
	}
}

// checkBothSides refuses the expressions that name the head's folders, as the script also runs on the baseline.
func (j *jobCompiler) checkBothSides(s step) {
	eachExpression(s.script(), func(run *tree.Node, source string) {
		for _, folder := range []struct{ context, name, variable string }{
			{"env", "SPECC_BUILD", "SPECC_BUILD"}, {"env", "GITHUB_WORKSPACE", "GITHUB_WORKSPACE"}, {"github", "workspace", "GITHUB_WORKSPACE"},
		} {
			if node := j.parse(source); node != nil && node.Any(func(n *expr.Node) bool {
				path, ok := propertyPath(n, folder.context)
				return ok && len(path) == 1 && strings.EqualFold(path[0], folder.name)
			}) {
				j.problems.Errorf(run.Find(source), "same-on-both-sides", "%s.%s is evaluated once, so the code would be compared with itself and not with the baseline", folder.context, folder.name).
					Hint = "write $" + folder.variable + ", which each side has its own of"
			}
		}
	})
}

func checkBench(c *cell, s step, bench typed.Bench, faults *diag.List) {
	checkMetric(c, bench, faults)
	if bench.Gate.Node != nil && s.Bench.Baseline.Node == nil {
		faults.Warnf(bench.Gate.Key.Pos, "gate-without-baseline", "this gate has no baseline to compare with").Hint = "add `baseline: base`"
	}
}

// checkMetric reports a metric that the step's format cannot give.
func checkMetric(c *cell, bench typed.Bench, faults *diag.List) {
	formats, name, metric := catalog.Get().BenchFormats, cmp.Or(bench.Format.Literal, wholeProcess), bench.Metric.Literal
	format, known := formats[name]
	if metric == "" || bench.Format.Expression || !known {
		return
	}
	at, offered := bench.Metric.Node.Pos, strings.Join(format.Metrics, ", ")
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
