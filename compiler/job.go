package compiler

import (
	"slices"
	"sync"

	"example.com/specc/internal/model/explain"
	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/shape"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
	"example.com/specc/spec"
)

// cellKeys are the keys of a managed job that are resolved for each cell.
var cellKeys = sync.OnceValue(func() []string { return shape.Keys("CellKeys") })

// decidingKeys are the keys of a job, misplaced ones too, that decide which cells can work.
var decidingKeys = []string{"matrix", "include", "exclude", toolchainAxis, sanitizerAxis, targetAxis, "project", "runs-on", "env"}

// jobCompiler compiles one managed job.
type jobCompiler struct {
	*compiler
	id, node *tree.Node
	// written is the node, typed.
	written typed.Job
	plan    *plan.Job
	// broken says that the cells are in doubt, so what they lack goes unreported.
	broken bool
	// refused says that the schema has already found fault with the job.
	refused bool
	cells   []*cell
	// laterSteps is the ids of the steps that are not laid out yet.
	laterSteps []string
	// lacksProject says that some cell has no build system.
	lacksProject bool
	// everyStepValues carries the run-time values that each of the runner's steps needs.
	everyStepValues *tree.Node
	// actions holds those of each step that the runner carries out, by its index.
	actions map[int]*actions
	// builds follows the steps that are laid out, to show the commands of the next.
	builds *explain.Builds

	// These keep the work linear in the steps and the cells.
	variants map[string]*variants
	cases    map[caseKey][][]*cell
}

// job fills in the job's plan, and returns nil when it has no cell.
func (c *compiler) job(job spec.Job, into *plan.Job) *ir.Job {
	j := &jobCompiler{
		compiler: c, id: job.ID, node: job.Node, written: c.asWritten().Job(typed.Of(job.Node)), plan: into,
		broken: job.Node.Lost(decidingKeys...), refused: job.Broken,
		variants: map[string]*variants{}, cases: map[caseKey][][]*cell{}, actions: map[int]*actions{},
	}
	into.Values = map[string]string{}
	rows := j.rows()
	if len(rows) == 0 {
		return nil
	}
	j.makeCells(rows)

	sanitized := func(c *cell) bool { return len(c.traits.sanitizers) > 0 }
	if key := j.written.Sanitize.Key; key != nil && !j.broken && !j.refused && !slices.ContainsFunc(j.cells, sanitized) && j.isOwn(key.Pos) {
		c.problems.Warnf(key.Pos, "no-sanitizer", "no cell of this job has a sanitizer, so `sanitize` has no effect").
			Hint = "add one: matrix: {sanitizer: asan+ubsan}"
	}

	compiled := &ir.Job{Plan: into, Keys: j.githubKeys()}
	into.If = c.condition(j.written.If.Node)
	into.Env, into.Outputs = c.githubVariables(j.written.Env.Node), c.githubVariables(j.written.Outputs.Node)
	into.TimeoutMinutes = c.githubText(compiled.Keys.Get("timeout-minutes"))
	into.ContinueOnError = c.githubText(j.written.ContinueOnError.Node)
	j.machines(compiled)
	j.checkout(compiled)
	j.steps(compiled)
	j.checkCells()
	into.Secrets = j.hasSecrets()
	for _, cell := range j.cells {
		cell.plan.Row = fields(cell.added)
		if len(cell.added.Pairs) > 0 {
			compiled.Rows = append(compiled.Rows, asTyped(tree.Merge(cell.added, cell.values)))
		}
	}
	return compiled
}

// checkCells reports the job's keys that cannot work in a cell.
func (j *jobCompiler) checkCells() {
	driven := slices.ContainsFunc(j.plan.Steps, func(s plan.Step) bool {
		return drives(s.Kind) && mayBeEmpty(string(s.Script))
	})
	for _, c := range j.cells {
		j.checkProject(c, driven)
		j.checkMachine(c)
		j.checkMSYS2(c)
	}
	j.checkPackages()
	j.checkName()
}

// failf reports an error after which the job's other faults may be mere consequences.
func (j *jobCompiler) failf(at *tree.Node, code, format string, args ...any) *diag.Diagnostic {
	j.broken = true
	if at == nil {
		at = j.id
	}
	return j.problems.Errorf(at.Pos, code, format, args...)
}

// isOwn reports whether a place is in the job itself. What a template holds may be meant for other jobs.
func (j *jobCompiler) isOwn(at diag.Pos) bool {
	past := slices.ContainsFunc(j.spec.Jobs, func(other spec.Job) bool {
		return other.ID.Pos.Line > j.id.Pos.Line && other.ID.Pos.Line <= at.Line
	})
	return at.File == j.id.Pos.File && at.Line >= j.id.Pos.Line && !past
}

// githubKeys is the job without specc's keys, and with the default time limit.
func (j *jobCompiler) githubKeys() *tree.Node {
	own := j.node.Without(append(shape.Keys("ManagedKeys"), "steps", "runs-on", "container")...)
	if own.Get("timeout-minutes") == nil {
		own.Set("timeout-minutes", tree.Literal("60"))
	}
	return j.withNumericTimeout(own)
}

// withNumericTimeout turns a time limit from the matrix, where scalars are text, into the number that GitHub demands.
func (c *compiler) withNumericTimeout(keys *tree.Node) *tree.Node {
	timeout := keys.Get("timeout-minutes")
	if source, whole := expr.Whole(timeout.Str()); whole && reads(c.parse(source), "matrix") && c.parse(source).Name != "fromjson" {
		keys.Set("timeout-minutes", &tree.Node{Text: tree.Braces("fromJSON(" + source + ")"), Pos: timeout.Pos})
	}
	return keys
}

// machines settles where each cell runs.
func (j *jobCompiler) machines(compiled *ir.Job) {
	compiled.RunsOn = j.perCell("runs-on", func(c *cell) *tree.Node { return c.traits.target.runsOn })
	compiled.Container = j.perCell("container", func(c *cell) *tree.Node { return c.traits.target.container })
	for _, cell := range j.cells {
		compiled.Platforms = append(compiled.Platforms, j.needPlatforms(cell.traits.target.machine))
		compiled.OS = append(compiled.OS, cell.traits.target.possibleOS()...)
	}
	slices.Sort(compiled.OS)
	compiled.OS = slices.Compact(compiled.OS)
	j.provideGo(compiled)
}
