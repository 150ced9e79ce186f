package pipeline

import (
	"example.com/specc/compiler"
	"example.com/specc/emit"
	"example.com/specc/internal/check/lint"
	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/spec"
)

const (
	// maxNodes is the limit of GitHub's parser, which counts what an alias stands for each time.
	maxNodes = 50_000
	// These are so far below GitHub's limits that a workflow within them need not be written out and measured.
	fewNodes, littleText = 8_000, 64 << 10
)

// isOwnWorkflow holds for a small spec that needs no runner, and so says what its workflow would.
func isOwnWorkflow(c *compiler.Workflow) bool {
	if c.Plan != nil || tree.Events(c.Spec.Root) > fewNodes {
		return false
	}
	text := 0
	for scalar := range c.Spec.Root.Scalars() {
		text += len(scalar.Text)
	}
	return text <= littleText
}

func checkWorkflow(s *spec.Spec, w *emit.Workflow, repo *lint.Repository) (faults diag.List) {
	if len(w.Text) <= ir.MaxWorkflowBytes {
		if nodes := tree.Events(w.Tree); nodes > maxNodes {
			faults.Warnf(start(s), "limit", "the workflow has %d YAML nodes, and GitHub's parser stops at %d", nodes, maxNodes).Hint = "split the spec"
		}
		return append(faults, lint.Workflow(s, w.Tree, repo)...)
	}
	faults.Errorf(start(s), "limit", "the workflow would be %d KB, past GitHub's limit of 500 KB", len(w.Text)>>10).
		Hint = "split the spec, or move long scripts into files of their own"
	return faults
}
