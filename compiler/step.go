package compiler

import (
	"cmp"

	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/plan"
)

// The steps that specc puts around a spec's.
var (
	startStep   = typed.StepKind{Kind: plan.StepStart, Title: "Start the cell", Does: "exports the variables of the cell"}
	prepareStep = typed.StepKind{Kind: plan.StepPrepare, Title: "Prepare the machine", Does: "installs what is missing"}
	finishStep  = typed.StepKind{Kind: plan.StepFinish, Title: "Judge the cell", Does: "cleans up, and fails unless every check is proved to have run"}
)

// step is a step on its way into the plan.
type step struct {
	typed.StepKind
	// Step is as written.
	*typed.Step
	// settings is the mapping under a built-in step's key.
	settings typed.Place
	setup    bool
	// only limits the step to some cells.
	only string
}

func stepOf(written typed.Step, setup bool) step {
	// GitHub has other steps than `uses`, such as `wait`, which are equally its own business.
	s := step{StepKind: typed.StepKind{Kind: plan.StepUses}, Step: &written, setup: setup}
	// The runner keeps a cell's state for one step at a time.
	if written.Background.Literal {
		return s
	}
	for _, kind := range typed.StepKinds {
		if settings := written.At(string(kind.Kind)); settings.Node != nil {
			s.StepKind, s.settings = kind, settings
			return s
		}
	}
	if written.Run.Node != nil {
		s.Kind = plan.StepRun
	}
	return s
}

// ownStep is a step that the spec does not have. Its errors belong at a key of the job.
func (j *jobCompiler) ownStep(kind typed.StepKind, key *tree.Node) step {
	return step{StepKind: kind, Step: &typed.Step{Place: typed.Of(&tree.Node{Kind: tree.Map, Pos: cmp.Or(key, j.id).Pos})}}
}

// defaultSteps build and then test the project.
func (j *jobCompiler) defaultSteps() (steps []step) {
	at := cmp.Or(j.written.Project.Key, j.id).Pos
	for _, kind := range []plan.StepKind{plan.StepBuild, plan.StepTest} {
		node := (&tree.Node{Kind: tree.Map, Pos: at}).Set(string(kind), &tree.Node{Kind: tree.Map, Pos: at})
		steps = append(steps, stepOf(j.asWritten().Step(typed.Of(node)), false))
	}
	return steps
}

// drives holds for the kinds of step that call the build system, unless they have a `run`.
func drives(kind plan.StepKind) bool { return kind == plan.StepBuild || kind == plan.StepTest }

func (s step) builtIn() bool { return s.settings.Node != nil }

// script is the step's `run`, which a built-in step may lack.
func (s step) script() *tree.Node {
	if s.Kind == plan.StepRun {
		return s.Run.Node
	}
	if run := s.settings.At("run").Node; run.IsScalar() {
		return run
	}
	return nil
}

func (j *jobCompiler) shell(s step) *tree.Node { return j.runDefault(s.Shell, "shell") }

// runDefault finds a key of a `run` on the step, the job or the workflow.
func (j *jobCompiler) runDefault(own typed.Raw, key string) *tree.Node {
	return cmp.Or(own.Node, j.written.Defaults.Node.Get("run", key), j.top.Defaults.Node.Get("run", key))
}
