package compiler

import (
	"cmp"
	"slices"
	"strings"

	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
)

func (s step) measures() bool { return s.kind == plan.StepBench || s.kind == plan.StepProfile }

func (j *jobCompiler) bench(c *cell, s step, settings *tree.Node) *plan.Bench {
	c.plan.Project.Optimize = true
	gate := settings.Get("gate")
	bench := &plan.Bench{
		Format: text(settings.Get("format")), Sweep: j.sweep(settings.Get("sweep")),
		Warmup: text(settings.Get("warmup")), Samples: text(settings.Get("samples")), Trials: text(settings.Get("trials")),
		Baseline: j.baseline(s, settings), Reference: j.variables(settings.Get("reference")),
		GateEach: text(cmp.Or(gate.Get("each"), gate)), GateGeomean: text(gate.Get("geomean")),
		Metric: text(settings.Get("metric")), Budget: text(settings.Get("budget")),
	}
	if !s.sweepInDoubt() {
		j.checkReference(settings.Get("reference"), bench.Sweep)
	}
	j.checkMetric(settings)
	j.warnOfDistortion(c, s)
	if written := s.node.Get("bench"); gate != nil && written.IsMap() && written.Get("baseline") == nil {
		j.problems.Warnf(written.Entry("gate").Key.Pos, "gate-without-baseline", "this gate has no baseline to compare with").
			Hint = "add `baseline: base`"
	}
	return bench
}

func (j *jobCompiler) profile(c *cell, s step, settings *tree.Node) *plan.Profile {
	c.plan.Project.Optimize = true
	return &plan.Profile{
		Sweep: j.sweep(settings.Get("sweep")), Tools: texts(settings.Get("tools")), Events: texts(settings.Get("events")),
		Samples: text(settings.Get("samples")), Baseline: j.baseline(s, settings),
	}
}

// baseline refuses the expressions that name the head's folders, as the script runs on both sides.
func (j *jobCompiler) baseline(s step, settings *tree.Node) plan.Text {
	ref := text(settings.Get("baseline"))
	if ref == "" {
		return ""
	}
	eachExpression(s.node.Get(string(s.kind), "run"), func(run *tree.Node, source string) {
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
	return ref
}

func (j *jobCompiler) checkMetric(settings *tree.Node) {
	metric := settings.Get("metric")
	if cmp.Or(settings.Get("format").Str(), "time") != "time" || metric.Str() == "" || hasExpression(metric) {
		return
	}
	if known := []string{"time", "cpu", "memory", "instructions"}; !slices.Contains(known, metric.Text) {
		j.problems.Errorf(metric.Pos, "unknown-metric", "a whole process has no metric %q; it has %s", metric.Text, strings.Join(known, ", ")).
			Suggest(metric.Text, known)
	}
}

func (j *jobCompiler) warnOfDistortion(c *cell, s step) {
	// A condition on the matrix is how a spec keeps a step out of some cells.
	if reads(j.parse(expr.Condition(s.node.Get("if").Str())), "matrix") {
		return
	}
	warn := func(build string) {
		j.problems.Warnf(s.node.Entry("bench").Key.Pos, "instrumented-bench", "this times a %s build, which does not stand for real use", build).
			Hint = "move the step to a job of its own, or give it an `if` on the matrix"
	}
	if len(c.plan.Sanitize.Tools) > 0 {
		warn("sanitizer")
	}
	if c.plan.Coverage != nil {
		warn("coverage")
	}
}
