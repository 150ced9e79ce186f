package compiler

import (
	"slices"
	"strings"

	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/plan"
	"example.com/specc/spec"
)

// cell is a row on its way into the plan.
type cell struct {
	*row
	resolver
	// keys is the job's keys, resolved.
	keys typed.CellKeys
	// keysVariant is the same for cells whose keys are.
	keysVariant int
	// layers is the definitions of the target and then of the toolchain.
	layers []*tree.Node
	// added is specc's own part of the row in GitHub's matrix.
	added *tree.Node
	plan  *plan.Cell
}

// makeCells resolves the job's keys for each row.
func (j *jobCompiler) makeCells(rows []*row) {
	j.plan.Cells = make([]plan.Cell, len(rows))
	for i, r := range rows {
		c := &cell{row: r, resolver: j.resolver(r.values), added: tree.NewMap(), plan: &j.plan.Cells[i]}
		c.layers = slices.Concat(r.traits.target.layers, r.traits.toolchain.layers)
		if id := r.id(); id != "" {
			c.added.Set(ir.CellKey, tree.String(id))
		}
		j.cells = append(j.cells, c)
	}

	written := tree.NewMap()
	written.Pairs = slices.DeleteFunc(slices.Clone(j.node.Pairs), func(pair tree.Pair) bool { return !slices.Contains(cellKeys(), pair.Key.Text) })
	variants := j.variantsOf(written)
	keys := make([]typed.CellKeys, len(variants.first))
	for i, c := range variants.first {
		resolved := c.resolve(written)
		keys[i] = j.readerFor(variants, resolved).CellKeys(typed.Of(resolved))
	}
	for i, c := range j.cells {
		c.keys, c.keysVariant = keys[variants.of[i]], variants.of[i]
		j.planCell(c)
	}
}

// readerFor has the schema check what the matrix put into a job. Past a fault, the reader stays silent.
func (j *jobCompiler) readerFor(v *variants, job *tree.Node) typed.Reader {
	if !v.readsMatrix {
		return j.resolved()
	}
	problems := spec.CheckJob(job)
	if !problems.HasErrors() {
		return j.resolved()
	}
	if !j.node.Lost("matrix") {
		*j.problems = append(*j.problems, problems...)
	}
	return typed.Reader{Resolved: true}
}

// planCell adds to the keys that go into the plan as they are those that need more.
func (j *jobCompiler) planCell(c *cell) {
	into := c.plan
	*into = c.keys.Plan()
	into.ID, into.Matrix, into.NotOn, into.Shard = j.cellID(c.row), fields(c.values), c.notOn, c.shard
	into.History = j.top.Report.History.Literal
	into.Toolchain, into.Target = c.traits.toolchain.Toolchain, c.traits.target.Target
	into.Project.System, into.Sanitize = c.traits.system, j.sanitize(c.keys.Sanitize, c.traits)
	if coverage := c.keys.Coverage; coverage.Given() && !typed.Off(coverage.Enabled) {
		into.Coverage = new(coverage.Plan())
	}
	for _, globs := range c.keys.Artifacts.Items {
		name := globs.Key.Text
		if name == "" || strings.ContainsAny(name, "\"\\/:<>|*?\r\n") || strings.Contains(name, "${{") {
			j.problems.Errorf(globs.Key.Pos, "bad-name", "%q cannot be an artifact's name", name).
				Hint = `leave out expressions and the characters " \ / : < > | * ?; specc adds the cell to the name`
		}
		into.Artifacts = append(into.Artifacts, plan.Artifact{Name: name, Globs: typed.Texts(globs)})
	}
	j.addLayers(c)
	c.chooseMSYS2()
}

// addLayers adds what the target's and the toolchain's definitions bring.
func (j *jobCompiler) addLayers(c *cell) {
	var path []plan.Text
	var packages plan.Packages
	for _, layer := range c.layers {
		// Of these keys a target has all but packages.
		definition := j.resolved().Toolchain(typed.Of(c.resolve(layer)))
		for _, variable := range typed.Variables(definition.Env) {
			if !j.setsVariable(variable.Name) {
				c.plan.Env = append(c.plan.Env, variable)
			}
		}
		path = slices.Concat(typed.Texts(definition.Path), path)
		packages = joinPackages(packages, definition.Packages.Plan())
	}
	c.plan.Path, c.plan.Packages = slices.Concat(c.plan.Path, path), joinPackages(packages, c.plan.Packages)
}

// setsVariable reports whether the job's or the workflow's own env has a variable.
func (j *jobCompiler) setsVariable(name string) bool {
	return j.written.Env.Node.Get(name) != nil || j.top.Env.Node.Get(name) != nil
}
