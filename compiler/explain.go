package compiler

import (
	"strings"

	"example.com/specc/internal/model/explain"
	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
)

// explain adds what tells a reviewer of the workflow what a step does.
func (j *jobCompiler) explain(s step, shown *ir.Step) {
	commands, builds := j.commands(s, shown)
	shown.Does, shown.Commands = s.Does, strings.Join(commands, "\n")
	shown.Settings = tree.Merge(j.jobSettings(s.Kind, builds), s.settings.Node.Without("run")).Without().Set("retry", s.Retry.Node)
	if shown.Script == nil {
		return
	}
	lines := explain.Lines(shown.Settings.Set("shell", s.Shell.Node), shown.Commands)
	if len(lines) == 0 {
		return
	}
	preface := explain.Comment(append([]string{"specc's settings; the script follows them"}, lines...))
	// GitHub makes one expression of a text that holds any, and limits that.
	if script := shown.Script.Text; !strings.Contains(script, "${{") || len(expr.Source(preface+script)) <= ir.MaxExpression {
		shown.Preface = preface
	}
}

// commands shows what a step has the build system do, and reports whether that may include a build.
func (j *jobCompiler) commands(s step, shown *ir.Step) (lines []string, builds bool) {
	if !drives(s.Kind) {
		return nil, false
	}
	call := explain.Call{
		Driven: explain.Always,
		// A later step cannot count on a build that may be skipped, or may fail.
		Unsure: shown.Keys.Get("if") != nil || s.ContinueOnError.Node != nil,
	}
	if script := strings.TrimSpace(shown.Script.Str()); !mayBeEmpty(script) {
		call.Driven = explain.Never
	} else if script != "" {
		call.Driven = explain.Sometimes
	}
	if s.Kind == plan.StepBuild {
		return j.builds.Build(call, s.Build.Plan())
	}
	return j.builds.Test(call, s.Test.Plan())
}

// jobSettings is the job's keys that a step of the given kind acts on.
func (j *jobCompiler) jobSettings(kind plan.StepKind, builds bool) *tree.Node {
	var acted []typed.Place
	switch w := &j.written; {
	case kind == plan.StepPrepare:
		acted = []typed.Place{w.Packages.Place, w.Path.Place, w.Sysctl.Place, w.Filesystems.Place, w.Cache.Place}
	case kind == plan.StepFinish:
		acted = []typed.Place{w.Sanitize.Place, w.Coverage.Place, w.Logs.Place, w.Artifacts.Place}
	case builds:
		acted = []typed.Place{w.Project.Place}
	}
	settings := tree.NewMap()
	for _, setting := range acted {
		settings.Set(setting.Key.Str(), setting.Node)
	}
	return settings
}
