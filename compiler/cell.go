package compiler

import (
	"cmp"
	"slices"
	"strings"

	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/plan"
	"example.com/specc/spec"
)

// cell resolves the job's keys for one row.
func (j *jobCompiler) cell(r *row, into *plan.Cell) *cell {
	c := &cell{row: r, resolver: j.resolver(r.values), added: tree.NewMap(), plan: into}
	c.layers = slices.Concat(r.traits.target.layers, r.traits.toolchain.layers)
	if id := r.id(); id != "" {
		c.added.Set(ir.CellKey, tree.String(id))
	}
	c.keys = j.resolveKeys(c.resolver)

	*into = plan.Cell{
		ID: j.cellID(r), Matrix: fields(r.values), NotOn: r.notOn, Shard: r.shard,
		Toolchain: r.traits.toolchain.Toolchain, Target: r.traits.target.Target,
		Sanitize: j.sanitize(c.keys.Get("sanitize"), r.traits),
		Project:  j.project(c.keys.Get("project"), r.traits.system),
		Cache:    cache(c.keys.Get("cache")), Coverage: coverage(c.keys.Get("coverage")),
		Sysctl: j.variables(c.keys.Get("sysctl")), Logs: texts(c.keys.Get("logs")),
		Actions: map[int]plan.Action{},
	}
	for _, layer := range c.layers {
		layer = c.resolve(layer)
		for _, variable := range j.variables(layer.Get("env")) {
			// The job's and the workflow's own env win.
			if j.node.Get("env", variable.Name) == nil && j.spec.Root.Get("env", variable.Name) == nil {
				into.Env = append(into.Env, variable)
			}
		}
		into.Path = slices.Concat(texts(layer.Get("path")), into.Path)
		into.Packages = joinPackages(into.Packages, j.packages(layer.Get("packages")))
	}
	into.Path = slices.Concat(texts(c.keys.Get("path")), into.Path)
	into.Packages = joinPackages(into.Packages, j.packages(c.keys.Get("packages")))
	for _, pair := range j.entries(c.keys.Get("filesystems")) {
		into.Filesystems = append(into.Filesystems, plan.Filesystem{
			Name: pair.Key.Text, Type: text(cmp.Or(pair.Value.Get("type"), pair.Value)), Size: text(pair.Value.Get("size")),
		})
	}
	for _, pair := range j.entries(c.keys.Get("artifacts")) {
		if name := pair.Key.Text; name == "" || strings.ContainsAny(name, "\"\\/:<>|*?\r\n") || strings.Contains(name, "${{") {
			j.problems.Errorf(pair.Key.Pos, "bad-name", "%q cannot be an artifact's name", name).
				Hint = `leave out expressions and the characters " \ / : < > | * ?; specc adds the cell to the name`
		}
		into.Artifacts = append(into.Artifacts, plan.Artifact{Name: pair.Key.Text, Globs: texts(pair.Value)})
	}
	return c
}

// resolveKeys resolves specc's keys, and has the schema check what the matrix put there.
func (j *jobCompiler) resolveKeys(r resolver) *tree.Node {
	written := tree.NewMap()
	for _, pair := range j.node.Pairs {
		if slices.Contains(cellKeys, pair.Key.Text) {
			written.Pairs = append(written.Pairs, pair)
		}
	}
	resolved := r.resolve(written)
	if len(j.matrixKeysIn(written)) > 0 {
		j.checkResolved(resolved)
	}
	return resolved
}

func (j *jobCompiler) checkResolved(job *tree.Node) {
	if problems := spec.CheckJob(job); problems.HasErrors() && !j.node.Lost("matrix") {
		*j.problems = append(*j.problems, problems...)
	}
}

func (c *compiler) project(node *tree.Node, system string) plan.Project {
	if written := cmp.Or(node.Get("system"), node); written.IsScalar() && hasExpression(written) {
		c.problems.Errorf(written.Pos, "no-expression", "the project's system must be known when compiling")
	} else if preset := node.Entry("preset"); preset.Value.Str() != "" && system != "" && system != "cmake" {
		c.problems.Errorf(preset.Key.Pos, "conflicting-keys", `"preset" is for cmake, and this project's system is %s`, system)
	}
	return plan.Project{
		System: system, Dir: text(node.Get("dir")), Preset: text(node.Get("preset")), Type: text(node.Get("type")),
		Defines: c.variables(node.Get("defines")), Args: c.words(node.Get("args")),
	}
}

func (c *compiler) packages(node *tree.Node) plan.Packages {
	if !node.IsMap() {
		return plan.Packages{Apt: c.words(node)}
	}
	return plan.Packages{
		Apt: c.words(node.Get("apt")), Brew: c.words(node.Get("brew")),
		Choco: c.words(node.Get("choco")), Pip: c.words(node.Get("pip")),
	}
}

func cache(node *tree.Node) plan.Cache {
	if isFalse(node) {
		return plan.Cache{Enabled: "false"}
	}
	return plan.Cache{Enabled: text(node), Size: text(node.Get("size")), Paths: texts(node.Get("paths"))}
}

func coverage(node *tree.Node) *plan.Coverage {
	if node.IsNull() || isFalse(node) {
		return nil
	}
	return &plan.Coverage{
		Enabled: text(node), Include: texts(node.Get("include")), Exclude: texts(node.Get("exclude")),
		Min: text(node.Get("min")), MinPatch: text(node.Get("min-patch")),
	}
}
