package compiler

import (
	"cmp"
	"slices"
	"strings"

	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
)

var defaultStepNames = map[plan.StepKind]string{
	plan.StepBuild: "Build", plan.StepTest: "Test", plan.StepBench: "Benchmark", plan.StepProfile: "Profile",
	plan.StepStart: "Start the cell", plan.StepPrepare: "Prepare the machine", plan.StepFinish: "Judge the cell",
}

// step is a step on its way into the plan.
type step struct {
	kind  plan.StepKind
	node  *tree.Node
	setup bool
	// only limits the step to some cells.
	only string
}

func stepOf(node *tree.Node, setup bool) step {
	// The runner keeps a cell's state for one step at a time.
	if background, _ := node.Get("background").Bool(); background {
		return step{kind: plan.StepUses, node: node, setup: setup}
	}
	for _, kind := range []plan.StepKind{plan.StepBuild, plan.StepTest, plan.StepBench, plan.StepProfile, plan.StepRun} {
		if node.Get(string(kind)) != nil {
			return step{kind: kind, node: node, setup: setup}
		}
	}
	// GitHub has other steps than `uses`, such as `wait`, which are equally its own business.
	return step{kind: plan.StepUses, node: node, setup: setup}
}

func (j *jobCompiler) ownStep(kind plan.StepKind, at *tree.Node) step {
	node := tree.NewMap()
	node.Pos = cmp.Or(at, j.id).Pos
	return step{kind: kind, node: node}
}

// steps lays out the job: its own checkout, setup, packages, steps, results.
func (j *jobCompiler) steps(compiled *ir.Job) {
	var setup, main []step
	for _, node := range j.node.Get("setup").Each() {
		setup = append(setup, stepOf(node, true))
	}
	for _, node := range j.node.Get("steps").Each() {
		main = append(main, stepOf(node, false))
	}
	if j.node.Get("steps") == nil {
		project := j.node.Entry("project").Key
		main = []step{j.ownStep(plan.StepBuild, project), j.ownStep(plan.StepTest, project)}
	}

	var all []step
	for _, list := range []*[]step{&setup, &main} {
		if len(*list) > 0 && checksOutOwnRepository((*list)[0].node) {
			all, *list = append(all, (*list)[0]), (*list)[1:]
		}
	}
	if setup = append(j.definitionSetup(), setup...); len(setup) > 0 {
		all = append(append(all, j.ownStep(plan.StepStart, nil)), setup...)
	}
	all = append(all, j.ownStep(plan.StepPrepare, j.node.Entry("packages").Key))
	all = append(append(all, main...), j.ownStep(plan.StepFinish, nil))
	for _, s := range all {
		j.laterSteps = append(j.laterSteps, s.node.Get("id").Str())
	}
	for _, s := range all {
		j.addStep(compiled, s)
		j.laterSteps = j.laterSteps[1:]
	}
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
		if layer.Get("setup") == nil || slices.Contains(layers[:i], layer) {
			continue
		}
		only, _ := j.only(func(c *cell) bool { return slices.Contains(c.layers, layer) })
		for _, node := range layer.Get("setup").Each() {
			s := stepOf(node, true)
			s.only = only
			steps = append(steps, s)
		}
	}
	return steps
}

func (j *jobCompiler) addStep(compiled *ir.Job, s step) {
	shown := ir.Step{Keys: j.withNumericTimeout(s.node.Without())}
	if s.only != "" {
		condition := expr.And(s.only, expr.Condition(s.node.Get("if").Str()))
		shown.Keys.Set("if", tree.String(condition))
	}
	planned := plan.Step{Kind: s.kind, Setup: s.setup, Source: source(s.node)}
	if s.kind == plan.StepUses {
		// Without its ref, a bump of the action leaves the plan as it is.
		action, _, _ := strings.Cut(s.node.Get("uses").Str(), "@")
		planned.Name = plan.Text(cmp.Or(action, s.node.Get("name").Str(), strings.Join(keys(s.node), " ")))
		if retry := s.node.Entry("retry").Key; retry != nil && !j.refused {
			j.problems.Errorf(retry.Pos, "conflicting-keys", `"retry" cannot stand beside "background"`)
		}
	} else {
		j.runnerStep(s, &shown, len(j.plan.Steps))
		planned.Name, planned.Script = j.githubText(shown.Keys.Get("name")), j.githubText(shown.Script)
		if name := s.node.Get("name"); !hasExpression(name) {
			planned.Label = name.Seen()
		}
		planned.Env = j.githubVariables(shown.Keys.Get("env"))
		planned.TimeoutMinutes = j.githubText(shown.Keys.Get("timeout-minutes"))
		planned.ContinueOnError = j.githubText(shown.Keys.Get("continue-on-error"))
		if shown.Script != nil {
			planned.WorkingDirectory = j.githubText(j.runDefault(s, "working-directory"))
		}
	}
	planned.ID, planned.If = shown.Keys.Get("id").Str(), j.condition(shown.Keys.Get("if"))
	j.plan.Steps, compiled.Steps = append(j.plan.Steps, planned), append(compiled.Steps, shown)
}

// runDefault finds a key of a `run` on the step, the job or the workflow.
func (j *jobCompiler) runDefault(s step, key string) *tree.Node {
	return cmp.Or(s.node.Get(key), j.node.Get("defaults", "run", key), j.spec.Root.Get("defaults", "run", key))
}

// runnerStep compiles a step that the runner carries out.
func (j *jobCompiler) runnerStep(s step, shown *ir.Step, index int) {
	values, shell := j.carryCellValues(tree.NewMap(), s.kind), j.runDefault(s, "shell")
	j.carry(values, s.node.Get("retry"), shell)
	if s.kind == plan.StepRun {
		shown.Script = s.node.Get("run")
		j.refuseSweep(shown.Script)
	} else if settings := s.node.Get(string(s.kind)); settings.IsMap() {
		j.checkSettings(s, settings)
		shown.Settings = settings.Without("run")
		j.carry(values, shown.Settings)
		if run := settings.Get("run"); run.IsScalar() {
			shown.Script = j.script(run, shell.Str(), func(source string) string { return j.scriptVariable(s, run, source, values) })
		}
	} else {
		j.carry(values, settings)
	}

	for _, c := range j.cells {
		action := j.action(c, s, shown.Script != nil)
		if shown.Script != nil {
			action.Shell = text(c.resolve(shell))
		}
		if action != (plan.Action{}) {
			c.plan.Actions[index] = action
		}
		shown.Baseline = shown.Baseline || c.plan.Baseline(s.kind, index) != ""
	}

	keys := tree.NewMap().Set("name", tree.String(stepName(s, shown)))
	shown.Settings = tree.Merge(j.jobSettings(s.kind), shown.Settings)
	shown.Keys = tree.Merge(keys, shown.Keys.Without(string(s.kind), "run", "shell", "retry"))
	if env := shown.Keys.Get("env"); len(values.Pairs) > 0 && env.IsScalar() {
		j.problems.Errorf(env.Pos, "run-time-mapping", "specc must add variables to this step's env").Hint = "write its keys out"
	} else if len(values.Pairs) > 0 {
		j.readOwnEnv(values, env)
		shown.Keys.Set("env", tree.Merge(env, values))
	}
}

// jobSettings is the job's keys that a step of the given kind acts on.
func (j *jobCompiler) jobSettings(kind plan.StepKind) *tree.Node {
	settings := tree.NewMap()
	for _, key := range map[plan.StepKind][]string{
		plan.StepPrepare: {"packages", "sysctl", "filesystems"},
		plan.StepBuild:   {"project"},
		plan.StepFinish:  {"coverage", "logs", "artifacts"},
	}[kind] {
		settings.Set(key, j.node.Get(key))
	}
	return settings
}

// scriptVariable names the variable for an expression in the `run` of a built-in step.
func (j *jobCompiler) scriptVariable(s step, run *tree.Node, source string, values *tree.Node) string {
	if path, ok := propertyPath(j.parse(source), "sweep"); ok && len(path) == 1 && s.measures() {
		return j.sweepVariable(s, run, path[0])
	}
	if !j.checkExpression(run, source) || ofMatrixAlone(j.parse(source)) {
		return ""
	}
	values.Set(j.valueVariable(source), &tree.Node{Text: braces(source), Pos: run.Find(source)})
	return j.valueVariable(source)
}

func stepName(s step, shown *ir.Step) string {
	if suite := shown.Settings.Get("suite"); suite.Str() != "" && !hasExpression(suite) {
		return defaultStepNames[s.kind] + " " + suite.Text
	}
	if s.kind != plan.StepRun {
		return defaultStepNames[s.kind]
	}
	const longest = 60
	line, _, _ := strings.Cut(strings.TrimSpace(shown.Script.Str()), "\n")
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
