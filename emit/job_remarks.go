package emit

import (
	"strings"

	"example.com/specc/internal/model/explain"
	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/tree"
)

// remark is the `run` of a step that has no script, since the runner knows
// what to do. It tells a reviewer what that is.
func remark(text string, settings *tree.Node, commands ...string) *tree.Node {
	if lines := explain.Lines(settings, strings.Join(commands, "\n")); len(lines) > 0 {
		return tree.String(explain.Comment(append([]string{text}, lines...)))
	}
	return tree.String("# " + text)
}

// runOf is the `run` of one of the plan's steps.
func runOf(step ir.Step) *tree.Node {
	switch {
	case step.Script == nil:
		return remark(step.Does, step.Settings, step.Commands)
	case step.Preface == "":
		return step.Script
	}
	return &tree.Node{Text: step.Preface + step.Script.Seen(), Pos: step.Script.Pos}
}

// withRemarks puts in a YAML comment what a long script has no room for.
func withRemarks(keys *tree.Node, step ir.Step) *tree.Node {
	if step.Script != nil && step.Preface == "" {
		keys.Entry("run").Key.Comment = strings.Join(explain.Lines(step.Settings, step.Commands), "\n")
	}
	return keys
}
