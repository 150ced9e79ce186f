package compiler

import (
	"cmp"
	"slices"

	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/tree"
)

// A key may stand in every cell, so the rows can be hundreds of times the size of the spec.
const (
	// maxAddedValues bounds what include adds to all combinations together.
	maxAddedValues = 1_000_000

	// rowFrame is the least that stands around a row's values.
	rowFrame = "          - {" + ir.CellKey + ": }\n"

	tooManyValues = "move what is the same in every cell into `env`, or split the spec"
)

// rowsFit refuses rows that are sure to make the workflow too large, which takes far less time than writing it.
func (j *jobCompiler) rowsFit(rows []*row) bool {
	least := 0
	for i := 0; i < len(rows) && least <= ir.MaxWorkflowBytes; i++ {
		least += flowBytes(rows[i].values)
	}
	if least <= ir.MaxWorkflowBytes || j.runnerChooses(rows) {
		return true
	}
	j.refuseRows()
	return false
}

// cellsFit is rowsFit for the finished rows, with those of the jobs before.
func (j *jobCompiler) cellsFit(rows []*row) bool {
	commented := slices.ContainsFunc(rows, func(r *row) bool { return len(r.notOn) > 0 || r.traits.target.NoForks })
	for i := 0; i < len(rows) && j.rowBytes <= ir.MaxWorkflowBytes; i++ {
		if id := rows[i].id(); commented {
			j.rowBytes += len(id)
		} else if id != "" {
			j.rowBytes += len(rowFrame) + len(id) + flowBytes(rows[i].values)
		}
	}
	if j.rowBytes > ir.MaxWorkflowBytes {
		j.refuseRows()
	}
	return j.rowBytes <= ir.MaxWorkflowBytes
}

func (j *jobCompiler) refuseRows() {
	j.failf(cmp.Or(j.written.Matrix.Key, j.written.Shards.Key), "limit", "the cells of this matrix would take the workflow past GitHub's limit of 500 KB").Hint = tooManyValues
}

// runnerChooses reports whether some run leaves a row out. The workflow then does not hold the rows.
func (j *jobCompiler) runnerChooses(rows []*row) bool {
	// Resolving a row costs as much as it is wide, so each is cut down to what its traits can read.
	reads := newMatrixReads(j.compiler)
	reads.holder(j.node.Without("matrix", "steps", "env"))
	reads.expressions(tree.NewList(j.definitions(toolchainAxis), j.definitions(targetAxis)), &reads.used)
	return slices.ContainsFunc(rows, func(r *row) bool {
		narrow := tree.NewMap()
		for _, pair := range r.values.Pairs {
			if reads.used.has(pair.Key.Text) {
				narrow.Pairs = append(narrow.Pairs, pair)
			}
		}
		t, _ := j.traits(narrow)
		return len(r.notOn) > 0 || t.target.NoForks
	})
}

// flowBytes is a lower bound on a node's size as YAML on one line.
func flowBytes(node *tree.Node) int {
	least := len(node.Text)
	for _, item := range node.Items {
		least += flowBytes(item) + len(", ")
	}
	for _, pair := range node.Pairs {
		least += len(pair.Key.Text) + len(": ") + flowBytes(pair.Value) + len(", ")
	}
	return least
}
