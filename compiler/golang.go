package compiler

import (
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/plan"
)

// provideGo settles how each cell gets its Go: by the toolchain's version, or else by what go.mod asks for when the cell runs.
func (j *jobCompiler) provideGo(compiled *ir.Job) {
	version := func(c *cell) *tree.Node {
		if version := c.plan.Toolchain.Go; version != "" && version != plan.Installed {
			return tree.String(version)
		}
		return nil
	}
	if condition, some := j.only(func(c *cell) bool { return version(c) != nil }); some {
		compiled.SetupGo = &ir.Action{If: condition, With: tree.NewMap().Set("go-version", j.perCell("go", version))}
	}

	if setsUpGo(j.written.Setup.Node) || setsUpGo(j.written.Steps.Node) {
		return
	}
	condition, some := j.only(func(c *cell) bool {
		usesGo := c.plan.Toolchain.Go == plan.Installed || facts.SystemNamed(c.traits.system).Language == facts.Go
		return usesGo && version(c) == nil && !slices.ContainsFunc(c.layers, func(layer *tree.Node) bool { return setsUpGo(layer.Get("setup")) })
	})
	if some {
		compiled.FindGo = &ir.Action{If: condition}
	}
}

func setsUpGo(steps *tree.Node) bool {
	return slices.ContainsFunc(steps.Each(), func(step *tree.Node) bool {
		action, _, _ := strings.Cut(strings.ToLower(step.Get("uses").Str()), "@")
		return strings.Contains(action, "/setup-go")
	})
}
