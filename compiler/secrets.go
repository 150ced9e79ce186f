package compiler

import (
	"cmp"
	"slices"
	"strings"

	"example.com/specc/internal/syntax/expression"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
)

// hasSecrets reports whether anything in the job is given a secret. An action
// counts, since it may hand its input on to the tests, or trade it for another.
func (j *jobCompiler) hasSecrets() bool {
	parts := []*tree.Node{j.node, j.top.Env.Node, j.top.Defaults.Node}
	for _, c := range j.cells {
		parts = append(append(parts, c.traits.target.container), c.layers...)
	}
	permissions := cmp.Or(j.written.Permissions.Node, j.top.Permissions.Node)
	// With an identity token a step logs in to a cloud, and with add-mask it declares a secret of its own.
	found := permissions.Get("id-token").Str() == "write" || permissions.Str() == "write-all"
	found = found || j.written.Checkout.At("persist-credentials").Node.Str() == "true"
	for _, part := range parts {
		eachExpression(part, func(_ *tree.Node, source string) { found = found || readsSecret(j.parse(source)) })
		found = found || part.Search("::add-mask::") != nil
	}
	return found
}

// readsSecret also counts the whole `github` context, which holds the token.
func readsSecret(node *expr.Node) bool {
	if node == nil {
		return false
	}
	if path, isGitHub := expression.Path(node, "github"); isGitHub {
		return len(path) == 0 || strings.EqualFold(path[0], "token")
	}
	return node.Op == "context" && node.Name == "secrets" || slices.ContainsFunc(node.Args, readsSecret)
}
