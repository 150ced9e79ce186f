package compiler

import (
	"cmp"

	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
)

// forBuildSystems lists the keys that mean nothing beside a step's own `run`.
var forBuildSystems = map[plan.StepKind][]string{
	plan.StepBuild: {"targets", "args"},
	plan.StepTest:  {"filter", "exclude", "labels", "exclude-labels", "args"},
}

// checkSettings reports a key of a built-in step that would have no effect.
func (j *jobCompiler) checkSettings(s step, settings *tree.Node) {
	run := settings.Get("run")
	if format := settings.Entry("format").Key; s.kind == plan.StepTest && format != nil && run == nil && !s.node.Lost() {
		j.problems.Errorf(format.Pos, "conflicting-keys", `"format" says what a "run" prints, and this step has none`)
	}
	if suite := settings.Get("suite"); suite.Str() == "total" {
		j.problems.Errorf(suite.Pos, "reserved-name", `"total" names the coverage of all suites together`).Hint = "give this suite another name"
	}
	for _, name := range []string{"working-directory", "shell"} {
		if key := s.node.Entry(name).Key; key != nil && run == nil && !j.refused {
			j.problems.Warnf(key.Pos, "unused-run-key", `%q applies to a "run", and this step has none`, name).
				Hint = "a project in a subfolder says `project: {dir: FOLDER}`"
		}
	}
	// A `run` from the matrix may be empty in some cells, where the other keys then apply.
	if _, whole := expr.Whole(run.Str()); run == nil || whole {
		return
	}
	for _, name := range forBuildSystems[s.kind] {
		if key := settings.Entry(name).Key; key != nil {
			j.problems.Errorf(key.Pos, "conflicting-keys", `%q cannot stand beside "run"`, name).Hint = "say it in the script"
		}
	}
}

// action resolves specc's keys of a step for one cell.
func (j *jobCompiler) action(c *cell, s step, scripted bool) plan.Action {
	written := tree.NewMap().Set("retry", s.node.Get("retry"))
	if s.kind != plan.StepRun {
		written.Set(string(s.kind), s.node.Get(string(s.kind)))
	}
	resolved := c.resolve(written)
	if len(j.matrixKeysIn(written)) > 0 {
		checked := tree.Merge(s.node.Without("retry"), resolved)
		j.checkResolved(tree.NewMap().Set("steps", tree.NewList(checked)))
	}
	retry, settings := resolved.Get("retry"), resolved.Get(string(s.kind))
	action := plan.Action{Retry: plan.Retry{Attempts: text(cmp.Or(retry.Get("attempts"), retry)), Wait: text(retry.Get("wait"))}}
	switch s.kind {
	case plan.StepBuild:
		action.Build = &plan.Build{Targets: texts(settings.Get("targets")), Args: j.words(settings.Get("args"))}
	case plan.StepTest:
		action.Test = &plan.Test{
			Filter: text(settings.Get("filter")), Exclude: text(settings.Get("exclude")),
			Labels: texts(settings.Get("labels")), ExcludeLabels: texts(settings.Get("exclude-labels")),
			Args: j.words(settings.Get("args")), Suite: text(settings.Get("suite")), Format: text(settings.Get("format")),
		}
	case plan.StepBench:
		action.Bench = j.bench(c, s, settings)
	case plan.StepProfile:
		action.Profile = j.profile(c, s, settings)
	}
	if (action.Build != nil || action.Test != nil) && !scripted && c.plan.Project.System == "" && !j.broken && !j.node.Lost() {
		j.failf(s.node, "no-project", "specc does not know how to %s this job", s.kind).
			Hint = "add `project: cmake` (or meson, make, autotools, cargo, go), or give the job steps with `run`"
	}
	return action
}
