package compiler

import (
	"slices"

	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
)

// checksOutOwnRepository reports whether a step is the job's own checkout.
func checksOutOwnRepository(step *tree.Node) bool {
	repository := step.Get("with", "repository").Str()
	source, _ := expr.Whole(repository)
	own := repository == "" || source == "github.repository" || source == "github.event.pull_request.head.repo.full_name"
	return ir.ChecksOut(step) && own
}

// ownCheckout finds the step that fetches the code under test. Of several, one
// with a `ref` fetches something else, such as a branch of web pages.
func ownCheckout(steps []*tree.Node) (found *tree.Node) {
	for _, step := range steps {
		if checksOutOwnRepository(step) && (found == nil || found.Get("with", "ref") != nil && step.Get("with", "ref") == nil) {
			found = step
		}
	}
	return found
}

// checkout adds a checkout to the cells that want one, and tells all where the repository lands.
func (j *jobCompiler) checkout(compiled *ir.Job) {
	steps := slices.Concat(j.written.Setup.Node.Each(), j.written.Steps.Node.Each())
	if own := ownCheckout(steps); own != nil {
		if written := j.written.Checkout; written.Node.IsMap() {
			j.problems.Warnf(written.Key.Pos, "unused-checkout", "a step checks the repository out, so `checkout` has no effect").
				Hint = "take one of the two out"
		}
		for _, c := range j.cells {
			c.plan.Checkout = text(c.resolve(own.Get("with", "path")))
		}
		return
	}

	condition, some := j.only(func(c *cell) bool { return !typed.Off(j.resolved().Switch(c.keys.Checkout.Place)) })
	if !some {
		return
	}
	for _, c := range j.cells {
		c.plan.Checkout = text(c.keys.Checkout.At("path").Node)
	}
	with := j.written.Checkout.Node
	if !with.IsMap() {
		with = j.perKey("checkout", func(c *cell) *tree.Node { return c.keys.Checkout.Node.Without() })
	}
	inputs := tree.NewMap().Set("persist-credentials", tree.Literal("false"))
	for _, pair := range with.Pairs {
		inputs.Set(pair.Key.Text, asTyped(pair.Value))
	}
	compiled.Checkout = &ir.Action{If: condition, With: inputs, Env: j.checkoutEnv()}
}

// checkoutEnv keeps Git for Windows from ending lines with CR, which MSYS2's autoconf takes for part of a file's name.
func (j *jobCompiler) checkoutEnv() *tree.Node {
	const variable = "GIT_CONFIG_PARAMETERS"
	setting := j.perCell("git", func(c *cell) *tree.Node {
		if c.plan.Toolchain.MSYS2 == "" {
			return nil
		}
		return tree.String("'core.autocrlf=input'")
	})
	if setting == nil || j.setsVariable(variable) {
		return nil
	}
	return tree.NewMap().Set(variable, setting)
}
