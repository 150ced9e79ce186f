package compiler

import (
	"cmp"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/model/explain"
	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/expression"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
)

// steps lays out the job: its own checkout, setup, packages, steps, results.
func (j *jobCompiler) steps(compiled *ir.Job) {
	var setup, main []step
	for _, written := range j.written.Setup.Items {
		setup = append(setup, stepOf(written, true))
	}
	for _, node := range j.written.Steps.Node.Each() {
		main = append(main, stepOf(j.asWritten().Step(typed.Of(node)), false))
	}
	if j.written.Steps.Node == nil {
		main = j.defaultSteps()
	}
	j.lacksProject = slices.ContainsFunc(j.cells, func(c *cell) bool { return c.traits.system == "" })

	var all []step
	for _, list := range []*[]step{&setup, &main} {
		if len(*list) > 0 && checksOutOwnRepository((*list)[0].Node) {
			all, *list = append(all, (*list)[0]), (*list)[1:]
		}
	}
	if setup = append(j.definitionSetup(), setup...); len(setup) > 0 {
		all = append(append(all, j.ownStep(startStep, nil)), setup...)
	}
	all = append(all, j.ownStep(prepareStep, j.written.Packages.Key))
	all = append(append(all, main...), j.ownStep(finishStep, nil))
	for _, s := range all {
		j.laterSteps = append(j.laterSteps, s.ID.Node.Str())
	}
	if slices.ContainsFunc(all, func(s step) bool { return s.Measures }) {
		for _, c := range j.cells {
			c.plan.Project.Optimize = true
		}
	}
	j.builds = explain.NewBuilds(j.written.Project, j.plan.Cells)
	for _, s := range all {
		j.addStep(compiled, s)
		j.laterSteps = j.laterSteps[1:]
	}
	j.planActions()
	j.markBaselines(compiled, all)
}

// definitionSetup lists the setup of the targets and then of the toolchains, each for its own cells.
func (j *jobCompiler) definitionSetup() []step {
	var layers []*tree.Node
	for _, c := range j.cells {
		layers = append(layers, c.traits.target.layers...)
	}
	for _, c := range j.cells {
		layers = append(layers, c.traits.toolchain.layers...)
	}
	var steps []step
	for i, layer := range layers {
		if slices.Contains(layers[:i], layer) {
			continue
		}
		setup := j.asWritten().Surroundings(typed.Of(layer)).Setup
		if !setup.Given() {
			continue
		}
		only, _ := j.only(func(c *cell) bool { return slices.Contains(c.layers, layer) })
		for _, written := range setup.Items {
			s := stepOf(written, true)
			s.only = only
			steps = append(steps, s)
		}
	}
	return steps
}

func (j *jobCompiler) addStep(compiled *ir.Job, s step) {
	shown := ir.Step{Keys: j.withNumericTimeout(s.Node.Without())}
	if s.only != "" {
		condition := expr.And(s.only, expr.Condition(s.If.Node.Str()))
		shown.Keys.Set("if", tree.String(condition))
	}
	planned := plan.Step{Kind: s.Kind, Setup: s.setup, Source: source(s.Node)}
	if s.Kind == plan.StepUses {
		// Without its ref, a bump of the action leaves the plan as it is.
		action, _, _ := strings.Cut(s.Uses.Node.Str(), "@")
		planned.Name = plan.Text(cmp.Or(action, s.Name.Node.Str(), strings.Join(keys(s.Node), " ")))
		if retry := s.Retry.Key; retry != nil && !j.refused {
			j.problems.Errorf(retry.Pos, "conflicting-keys", `"retry" cannot stand beside "background"`)
		}
	} else {
		j.runnerStep(s, &shown, len(j.plan.Steps))
		planned.Name, planned.Script = j.githubText(shown.Keys.Get("name")), j.githubText(shown.Script)
		if name := s.Name.Node; !hasExpression(name) {
			planned.Label = name.Seen()
		}
		planned.Env = j.githubVariables(shown.Keys.Get("env"))
		planned.TimeoutMinutes = j.githubText(shown.Keys.Get("timeout-minutes"))
		planned.ContinueOnError = j.githubText(s.ContinueOnError.Node)
		if shown.Script != nil {
			planned.Preface = strings.Count(shown.Preface, "\n")
			planned.WorkingDirectory = j.githubText(j.runDefault(s.WorkingDirectory, "working-directory"))
		}
	}
	planned.ID, planned.If = s.ID.Node.Str(), j.condition(shown.Keys.Get("if"))
	j.plan.Steps, compiled.Steps = append(j.plan.Steps, planned), append(compiled.Steps, shown)
}

// runnerStep compiles a step that the runner carries out.
func (j *jobCompiler) runnerStep(s step, shown *ir.Step, index int) {
	values, shell := j.carryCellValues(s.Kind), j.shell(s)
	j.carry(values, s.Retry.Node, shell)
	if run := s.script(); s.Kind == plan.StepRun {
		shown.Script = run
		j.refuseSweep(run)
	} else if s.builtIn() {
		j.checkWritten(s)
		j.carry(values, s.settings.Node.Without("run"))
		if run != nil {
			shown.Script = j.script(run, shell.Str(), func(source string) string { return j.scriptVariable(s, run, source, values) })
		}
	}

	j.actions[index] = j.resolveActions(s)
	j.explain(s, shown)

	keys := tree.NewMap().Set("name", tree.String(stepName(s)))
	shown.Keys = tree.Merge(keys, shown.Keys.Without(string(s.Kind), "run", "shell", "retry"))
	if env := s.Env.Node; len(values.Pairs) > 0 && env.IsScalar() {
		j.problems.Errorf(env.Pos, "run-time-mapping", "specc must add variables to this step's env").Hint = "write its keys out"
	} else if len(values.Pairs) > 0 {
		j.readOwnEnv(values, env)
		shown.Keys.Set("env", tree.Merge(env, values))
	}
}

// markBaselines finds the steps for which some cell needs a second checkout.
func (j *jobCompiler) markBaselines(compiled *ir.Job, steps []step) {
	for index, s := range steps {
		compares := func(c *cell) bool { return c.plan.Baseline(s.Kind, index)+c.plan.Actions[index].BaselineTag() != "" }
		if (s.Measures || s.Kind == plan.StepFinish) && slices.ContainsFunc(j.cells, compares) {
			compiled.Steps[index].Baseline = true
			compiled.Steps[index].SearchesHistory = slices.ContainsFunc(j.cells, func(c *cell) bool {
				ref := string(c.plan.Baseline(s.Kind, index))
				return c.plan.Actions[index].BaselineTag() != "" || strings.Contains(ref, "${{") || facts.NeedsHistory(ref)
			})
			j.checkBothSides(s)
			j.checkRepeated(s, steps[:index])
		}
	}
}

// scriptVariable names the variable for an expression in the `run` of a built-in step.
func (j *jobCompiler) scriptVariable(s step, run *tree.Node, source string, values *tree.Node) string {
	if path, ok := expression.Path(j.parse(source), "sweep"); ok && len(path) == 1 && s.Measures {
		return j.sweepVariable(s, run, path[0])
	}
	if !j.checkExpression(run, source) || ofMatrixAlone(j.parse(source)) {
		return ""
	}
	values.Set(j.valueVariable(source), &tree.Node{Text: tree.Braces(source), Pos: run.Find(source)})
	return j.valueVariable(source)
}

func stepName(s step) string {
	if suite := s.Test.Suite.Literal; suite != "" {
		return s.Title + " " + suite
	}
	if s.Kind != plan.StepRun {
		return s.Title
	}
	const longest = 60
	line, _, _ := strings.Cut(strings.TrimSpace(s.Run.Node.Str()), "\n")
	// A name is shown in the open, and an expression may hold a secret.
	name, _, cut := strings.Cut(line, "${{")
	if runes := []rune(name); len(runes) > longest {
		name, cut = string(runes[:longest]), true
	}
	if cut {
		name += "…"
	}
	return "Run " + name
}
