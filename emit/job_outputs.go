package emit

import (
	"strings"

	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
)

// GitHub drops a job's output that contains the value of any secret, be it only "1" or "{".
// So the first job has few outputs, and writes those that it can in characters that no secret has.

func (w workflow) runnerOutputs() *tree.Node {
	outputs := tree.NewMap()
	add := func(name string) { outputs.Set(name, tree.String(tree.Braces(stepOutput("choose", name)))) }
	if w.runner.isBuilt() {
		add("sha256")
	}
	if w.filtersInside() {
		add("irrelevant")
	}
	for _, name := range w.droppableOutputs() {
		add(name)
	}
	return outputs
}

// droppableOutputs are those that must be ASCII.
func (w workflow) droppableOutputs() (names []string) {
	if w.callable() {
		names = append(names, "prefix")
	}
	for _, job := range w.Plan.Jobs {
		if w.firstJobChooses(job) {
			names = append(names, "cells-"+job.ID)
		}
	}
	return names
}

// firstJobChooses holds where the workflow has no room to choose a job's cells by an expression.
func (w workflow) firstJobChooses(job plan.Job) bool {
	return job.Selective() && w.terse || !choiceFits(job)
}

const explainDropped = `echo "::error::GitHub dropped an output of ` + ir.RunnerJob + `, because it contains the value of a secret, or a line of one. That job's warning names the output. Make that value a variable, or store it as base64."
exit 1
`

// requireOutputs fails the report with the cause, where GitHub would only show a broken matrix or a missing artifact.
func (w workflow) requireOutputs() []*tree.Node {
	var outputs []string
	for _, name := range w.droppableOutputs() {
		outputs = append(outputs, runnerOutput(name))
	}
	if outputs == nil {
		return nil
	}
	step := mapping("name", "Fail if a secret hid an output", "if", expr.And("needs."+ir.RunnerJob+".result == 'success'", "!("+strings.Join(outputs, " && ")+")"))
	return []*tree.Node{w.inWorkspace(step, nil).Set("shell", tree.String("sh")).Set("run", tree.String(explainDropped))}
}

// artifactPrefix starts the names of specc's artifacts. Only a called workflow shares its run with another.
func (w workflow) artifactPrefix() string { return w.prefixFrom(runnerOutput("prefix")) }

func (w workflow) prefixFrom(output string) string {
	if w.callable() {
		return "specc-" + tree.Braces(output)
	}
	return "specc"
}
