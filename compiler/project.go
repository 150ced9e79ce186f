package compiler

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
)

func otherSystems(name string) (others []string) {
	for _, system := range facts.Systems() {
		if system.Name != name {
			others = append(others, system.Name)
		}
	}
	slices.Sort(others)
	return others
}

// checkProject reports what is wrong with a cell's `project`, whatever its steps.
func (j *jobCompiler) checkProject(c *cell, driven bool) {
	project, system := c.keys.Project, facts.SystemNamed(c.traits.system)
	switch {
	case project.System.Expression:
		j.problems.Errorf(project.System.Node.Pos, "no-expression", "the project's system must be known when compiling")
	case project.Preset.Plan() != "" && system.Lacks("project.preset"):
		j.problems.Errorf(project.Preset.Key.Pos, "conflicting-keys", `"preset" is for cmake, and this project's system is %s`, system.Name)
	case !driven && len(c.plan.Project.Defines) > 0 && system.Lacks("project.defines"):
		meaningless(j.problems, diag.Warning, system, "project", project.Defines.Place)
	}
}

// checkDriven reports what a cell's build system would refuse in a build or test step.
func checkDriven(c *cell, s step, resolved *typed.Step, faults *diag.List) {
	test, system := resolved.Test, facts.SystemNamed(c.traits.system)
	selectors := []typed.Place{test.Filter.Place, test.Exclude.Place, test.Labels.Place, test.ExcludeLabels.Place, test.Preset.Place}
	run := resolved.Test.Run
	if s.Kind == plan.StepBuild {
		run = resolved.Build.Run
	}
	if strings.TrimSpace(string(run.Plan())) != "" {
		for _, setting := range append(selectors, test.Args.Place) {
			if run.Known() && severityOf(setting) == diag.Error {
				besideRun(faults, setting.Key)
			}
		}
		return
	}

	if script := s.script(); script != nil && c.traits.system == "" && run.Node == nil {
		faults.Errorf(script.Pos, "no-project", `this "run" is empty in a cell, and the job has no project to %s in its place`, s.Kind).
			Hint = "give the step an `if` on the matrix, or the job a `project`"
	}
	checkSettings(c, system, faults)
	for _, setting := range selectors {
		if severity := severityOf(setting); severity != "" && system.Lacks("test."+setting.Key.Text) {
			meaningless(faults, severity, system, "test", setting)
		}
	}
	for _, pattern := range []typed.Text{test.Filter, test.Exclude} {
		if err := patternFault(pattern.Literal, system); err != nil {
			faults.Errorf(pattern.Node.Pos, "bad-value", "%q is no regular expression: %s", pattern.Key.Text, strings.TrimPrefix(err.Error(), "error parsing regexp: ")).
				Hint = "it may match anywhere in a test's name, and .* stands for any text"
		}
	}
}

// patternFault says why a test filter is no regular expression. For another
// dialect than Go's it knows only a glob's leading star, which none of them takes.
func patternFault(pattern string, system facts.System) error {
	if !system.GoPatterns && (system.Lacks("test.filter") || !strings.HasPrefix(pattern, "*") && !strings.Contains(pattern, "|*")) {
		return nil
	}
	_, err := regexp.Compile(pattern)
	return err
}

// checkSettings reports the keys of `project` with which a system cannot build.
func checkSettings(c *cell, system facts.System, faults *diag.List) {
	project := c.keys.Project
	if len(c.plan.Project.Defines) > 0 && system.Lacks("project.defines") {
		meaningless(faults, diag.Error, system, "project", project.Defines.Place)
	}
	// Such a system takes compiler flags in place of a type.
	if kind := strings.ToLower(project.Type.Literal); kind != "" && kind[0] != '-' && system.Types != nil && !slices.Contains(system.Types, kind) {
		fault := faults.Errorf(project.Type.Node.Pos, "bad-value", "%s has no build type %q", system.Name, project.Type.Literal)
		fault.Hint = "it has " + strings.Join(system.Types, ", ")
		fault.Suggest(kind, system.Types)
	}
	if dir := project.Dir.Literal; system.InTree && !strings.Contains(dir, "$") && strings.HasPrefix(path.Clean(dir)+"/", "../") {
		faults.Warnf(project.Dir.Node.Pos, "bad-value", "%s builds in a copy of the repository, and this path leaves it", system.Name)
	}
}

// severityOf says how sure it is that a key has a value when its step runs: an expression may come out empty.
func severityOf(setting typed.Place) (severity diag.Severity) {
	for _, item := range setting.Node.Each() {
		if _, optional := expr.Whole(item.Text); optional {
			severity = diag.Warning
		} else if item.Str() != "" {
			return diag.Error
		}
	}
	return severity
}

func meaningless(faults *diag.List, severity diag.Severity, system facts.System, parent string, setting typed.Place) {
	fault := faults.Errorf(setting.Key.Pos, "conflicting-keys", "%q has no meaning for %s", setting.Key.Text, system.Name)
	fault.Severity, fault.Hint = severity, fmt.Sprintf("remove it; %s's own options go into %s.args", system.Name, parent)
}
