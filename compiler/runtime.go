package compiler

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/expression"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
)

// The contexts that a step's env can read, where specc's run-time values are evaluated.
var stepContexts = []string{"github", "inputs", "vars", "needs", "strategy", "matrix", "secrets", "steps", "job", "runner", "env"}

// valueVariable names the variable that carries a run-time expression to the runner as data.
func (j *jobCompiler) valueVariable(source string) string {
	if j.plan.Values[source] == "" {
		j.plan.Values[source] = fmt.Sprintf("SPECC_VALUE_%d", len(j.plan.Values)+1)
	}
	return j.plan.Values[source]
}

// carry adds to a step's env the run-time expressions under the nodes.
func (j *jobCompiler) carry(env *tree.Node, nodes ...*tree.Node) {
	for _, node := range nodes {
		eachExpression(node, func(at *tree.Node, source string) {
			if j.checkExpression(at, source) && !ofMatrixAlone(j.parse(source)) {
				env.Set(j.valueVariable(source), &tree.Node{Text: tree.Braces(source), Pos: at.Pos})
			}
		})
	}
}

// checkExpression reports an expression of specc's keys that could not be evaluated.
func (j *jobCompiler) checkExpression(at *tree.Node, source string) bool {
	node, place := j.parse(source), at.Find(source)
	if node == nil {
		_, err := expression.Parse(source)
		// The rest of the parser's message lists every token that it would have taken.
		cause, _, _ := strings.Cut(err.Message, " while ")
		j.problems.Errorf(place, "bad-expression", "cannot read %s: %s", tree.Braces(source), cause)
		return false
	}
	if reads(node, "sweep") {
		j.problems.Errorf(place, "misplaced-sweep", "sweep is known only in the `run` of bench or profile, alone in its braces").
			Hint = "write it as ${{ sweep.NAME }}"
		return false
	}
	for _, name := range matrixKeysOf(node) {
		if !containsFold(j.plan.Axes, name) && !j.node.Lost("matrix") {
			j.unknownAxis(place, name)
		}
	}
	return !node.Any(func(n *expr.Node) bool {
		unknown := n.Op == "context" && !slices.Contains(stepContexts, n.Name)
		if unknown {
			j.problems.Errorf(place, "bad-expression", "unknown context %q", n.Name).Suggest(n.Name, stepContexts)
		}
		return unknown
	})
}

// unknownAxis is an error only for a near miss: a template may read a key that only some of its jobs have.
func (j *jobCompiler) unknownAxis(at diag.Pos, name string) {
	if _, near := diag.Nearest(name, j.plan.Axes); near {
		j.problems.Errorf(at, "unknown-axis", "the matrix has no key %q", name).Suggest(name, j.plan.Axes)
	} else if j.isOwn(at) {
		j.problems.Warnf(at, "unknown-axis", "the matrix has no key %q, so this is empty", name)
	}
}

func matrixKeysOf(node *expr.Node) []string {
	var names []string
	node.Any(func(n *expr.Node) bool {
		if path, ok := expression.Path(n, "matrix"); ok && len(path) == 1 {
			names = append(names, path[0])
		}
		return false
	})
	return names
}

// matrixKeysIn lists the matrix keys that the expressions under a node read.
func (c *compiler) matrixKeysIn(node *tree.Node) []string {
	var names []string
	eachExpression(node, func(_ *tree.Node, source string) {
		if parsed := c.parse(source); parsed != nil {
			names = append(names, matrixKeysOf(parsed)...)
		}
	})
	return names
}

// stepValues lists the keys of a job and its definitions that only one of specc's steps reads.
var stepValues = map[plan.StepKind][]string{
	plan.StepPrepare: {"env", "path", "packages", "sysctl", "filesystems"},
	plan.StepFinish:  {"artifacts", "logs"},
}

// everyStepKeys lists the keys that any step may read: all but those, and the checkout, which is GitHub's to do.
var everyStepKeys = sync.OnceValue(func() []string {
	// Variables are numbered in this order.
	names := []string{"project", "sanitize", "coverage", "cache", "root", "cc", "cxx", "cuda", "hip", "emulator"}
	placed := slices.Concat(names, stepValues[plan.StepPrepare], stepValues[plan.StepFinish], []string{"checkout"})
	return append(names, slices.DeleteFunc(slices.Clone(cellKeys()), func(name string) bool { return slices.Contains(placed, name) })...)
})

// carryCellValues makes an env of the run-time values of the job's keys that the runner reads in a step.
func (j *jobCompiler) carryCellValues(kind plan.StepKind) *tree.Node {
	if j.everyStepValues == nil {
		j.everyStepValues = tree.NewMap()
		j.carry(j.everyStepValues, j.cellValues(everyStepKeys()...)...)
	}
	env := j.everyStepValues.Without()
	switch kind {
	case plan.StepRun:
		env = j.withoutLaterOutputs(env)
	case plan.StepStart:
		j.carry(env, j.cellValues("path")...)
		env = j.withoutLaterOutputs(env)
		j.carry(env, j.cellValues("env")...)
	case plan.StepPrepare:
		env = j.withoutLaterOutputs(env)
	}
	if names := stepValues[kind]; names != nil {
		j.carry(env, j.cellValues(names...)...)
	}
	return env
}

// withoutLaterOutputs leaves out the values that read a step which is still to come.
func (j *jobCompiler) withoutLaterOutputs(env *tree.Node) *tree.Node {
	later := func(n *expr.Node) bool {
		path, ok := expression.Path(n, "steps")
		return ok && len(path) == 1 && containsFold(j.laterSteps, path[0])
	}
	kept := env.Without()
	kept.Pairs = slices.DeleteFunc(kept.Pairs, func(pair tree.Pair) bool {
		source, _ := expr.Whole(pair.Value.Text)
		return j.parse(source).Any(later)
	})
	return kept
}

// readOwnEnv mends the values that read the step's own env. They are carried
// in that env, where GitHub shows them only the job's.
func (j *jobCompiler) readOwnEnv(values, own *tree.Node) {
	isOwn := func(n *expr.Node) bool {
		path, ok := expression.Path(n, "env")
		return ok && len(path) == 1 && getFold(own, path[0]) != nil
	}
	for i, pair := range values.Pairs {
		source, _ := expr.Whole(pair.Value.Text)
		if node := j.parse(source); isOwn(node) {
			path, _ := expression.Path(node, "env")
			values.Pairs[i].Value = getFold(own, path[0])
		} else if node.Any(isOwn) {
			j.problems.Errorf(pair.Value.Pos, "bad-expression", "%s cannot see the step's own env", tree.Braces(source)).
				Hint = "move the variable to the job's env, or read it alone: ${{ env.NAME }}"
		}
	}
}

// cellValues lists the named keys of the job and of its cells' definitions.
func (j *jobCompiler) cellValues(names ...string) []*tree.Node {
	sources := []*tree.Node{j.node.Without("env")}
	var nodes []*tree.Node
	for _, c := range j.cells {
		for _, layer := range c.layers {
			if !slices.Contains(sources, layer) {
				sources = append(sources, layer)
			}
		}
		if strings.Contains(string(c.plan.Checkout), "${{") {
			nodes = append(nodes, tree.String(string(c.plan.Checkout)))
		}
	}
	for _, source := range sources {
		for _, name := range names {
			nodes = append(nodes, source.Get(name))
		}
	}
	return nodes
}
