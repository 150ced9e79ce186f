package spec

import (
	"strings"

	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
)

const (
	// The least that the compiler writes around a managed job, and around each of its scripts.
	managedJobBytes    = 700
	managedScriptBytes = 64
	remarkLine         = "          # \n"
)

// fitsGitHub refuses a spec whose workflow is sure to be too large, which takes
// far less time and memory than compiling it to find out.
func (l *loader) fitsGitHub(s *Spec) bool {
	least := leastBytes(s.Root.Without("jobs", "toolchains", "targets", "report"), 0)
	for _, job := range s.Jobs {
		if !job.Managed {
			least += leastBytes(job.Node, 4)
			continue
		}
		least += managedJobBytes
		project := leastRemark(tree.NewMap().Set("project", job.Node.Get("project")))
		for _, step := range job.Node.Get("steps").Each() {
			if step.Get("uses") != nil {
				least += leastBytes(step, 6)
			} else {
				least += managedScriptBytes + len(step.Get("run").Str()) + leastOfBuiltIn(step, project)
			}
		}
	}
	if least > ir.MaxWorkflowBytes {
		l.faults.Errorf(start(s.Path), "limit", "the workflow would be at least %d KB, past GitHub's limit of 500 KB", least>>10).
			Hint = "split the spec, or move long scripts into files of their own"
	}
	return least <= ir.MaxWorkflowBytes
}

// leastOfBuiltIn is a lower bound on a built-in step's name and script, or on the remark that quotes its
// settings. A build also quotes the project, whose bound is given.
func leastOfBuiltIn(step *tree.Node, project int) (least int) {
	for _, kind := range typed.StepKinds {
		settings := step.Get(string(kind.Kind))
		if settings == nil {
			continue
		}
		if step.Get("name") == nil {
			least += len(kind.Title) - 1
		}
		if run := settings.Get("run"); run != nil {
			return least + len(literalPart(run.Text))
		}
		remark := leastRemark(settings)
		if kind.Kind == plan.StepBuild {
			remark += project
		}
		if remark > 0 {
			remark += len(remarkLine) // the first line no longer stands beside `run`
		}
		least += len(kind.Does) + remark
	}
	return least
}

func leastRemark(settings *tree.Node) (least int) {
	for _, pair := range settings.Entries() {
		least += len(remarkLine) + len("  :") + len(pair.Key.Text) + leastRemark(pair.Value)
		for _, value := range pair.Value.Each() {
			for _, part := range expr.Split(value.Str()) {
				least += len(strings.Join(strings.Fields(part.Text), " "))
			}
		}
	}
	return least
}

// literalPart leaves out the expressions of a script, which may become shorter names.
func literalPart(script string) string {
	var literal strings.Builder
	for _, part := range expr.Split(script) {
		if !part.Expression {
			literal.WriteString(part.Text)
		}
	}
	return literal.String()
}

// leastBytes is a lower bound on a node's size as YAML, at some indentation.
func leastBytes(n *tree.Node, indent int) int {
	if n.Flow {
		indent = 0
	}
	least := len(n.Text)
	for _, item := range n.Items {
		least += len(", ") + leastBytes(item, indent)
	}
	for _, pair := range n.Pairs {
		least += indent + len(pair.Key.Text) + len(": \n") + leastBytes(pair.Value, indent)
	}
	return least
}
