package compiler

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"example.com/specc/internal/syntax/tree"
)

// variants sorts a job's cells by what some node resolves to in them, so that
// each result is worked out, checked and stored once.
type variants struct {
	readsMatrix bool
	// of gives each cell's variant, by the cell's index.
	of []int
	// first is each variant's first cell.
	first []*cell
}

func (j *jobCompiler) variantsOf(nodes ...*tree.Node) *variants {
	var sources []string
	eachExpression(tree.NewList(nodes...), func(_ *tree.Node, source string) {
		if reads(j.parse(source), "matrix") {
			sources = append(sources, source)
		}
	})
	slices.Sort(sources)
	sources = slices.Compact(sources)
	key := strings.Join(sources, "}}")
	if known := j.variants[key]; known != nil {
		return known
	}
	v := &variants{readsMatrix: sources != nil}
	sources = slices.DeleteFunc(sources, func(source string) bool { return !ofMatrixAlone(j.parse(source)) })
	bySignature := map[string]int{}
	for _, c := range j.cells {
		signature := c.signature(sources)
		variant, seen := bySignature[signature]
		if !seen {
			variant, bySignature[signature], v.first = len(v.first), len(v.first), append(v.first, c)
		}
		v.of = append(v.of, variant)
	}
	j.variants[key] = v
	return v
}

// signature is the same for two rows in which the expressions come to the same.
func (r resolver) signature(sources []string) string {
	var signature []byte
	for _, source := range sources {
		switch node := r.find(source); {
		case node == nil:
			value, err := r.parse(source).Eval(r.scope)
			encoded, _ := json.Marshal(value) // what cannot be encoded is told apart by its text
			signature = fmt.Appendf(signature, "%s %v %v\n", encoded, value, err)
		case node.Kind == tree.Scalar:
			signature = fmt.Appendf(signature, "%t %q\n", node.Plain, node.Text)
		default:
			signature = fmt.Appendf(signature, "%p\n", node)
		}
	}
	return string(signature)
}
