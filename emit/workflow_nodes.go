package emit

import (
	"regexp"
	"slices"
	"sync"

	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/tree"
)

var checksStatus = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(success|failure|cancelled|always)\s*\(`)
})

// mapping makes a map of strings from keys and values, which alternate. An empty value leaves its key out.
func mapping(keysAndValues ...string) *tree.Node {
	node := tree.NewMap()
	for pair := range slices.Chunk(keysAndValues, 2) {
		if pair[1] != "" {
			node.Set(pair[0], tree.String(pair[1]))
		}
	}
	return node
}

// inOrder moves the named keys to the front, where readers look for them.
func inOrder(node *tree.Node, keys ...string) *tree.Node {
	ordered := node.Without(keys...)
	var first []tree.Pair
	for _, key := range keys {
		if pair := node.Entry(key); pair.Key != nil {
			first = append(first, pair)
		}
	}
	ordered.Pairs, ordered.Flow = append(first, ordered.Pairs...), false
	return ordered
}

func yes() *tree.Node { return tree.Literal("true") }

func no() *tree.Node { return tree.Literal("false") }

func readContents() *tree.Node { return mapping("contents", "read") }

func runnerOutput(name string) string { return "needs." + ir.RunnerJob + ".outputs." + name }

// upload is an upload step. A re-run of one job must be able to replace its artifact.
func upload(stepName, condition, name, path string) *tree.Node {
	with := mapping("name", name, "path", path).Set("include-hidden-files", yes()).Set("overwrite", yes())
	return mapping("name", stepName, "if", condition, "uses", "actions/upload-artifact").Set("with", with)
}
