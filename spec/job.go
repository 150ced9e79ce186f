package spec

import (
	"slices"
	"sync"

	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/shape"
	"example.com/specc/internal/syntax/tree"
)

var (
	managedKeys = sync.OnceValue(func() []string { return shape.Keys("ManagedKeys") })
	typedAxes   = []string{"toolchain", "sanitizer", "target"}
)

// CheckJob checks specc's keys of a managed job again, after the expressions of
// the matrix in them have been replaced by one cell's values.
func CheckJob(job *tree.Node) diag.List {
	_, faults := shape.Check("Job", tree.Pair{Key: &tree.Node{Pos: job.Pos, Text: "job"}, Value: job}, shape.Resolved)
	return faults
}

func (l *loader) loadJobs(section tree.Pair, templates *scope) (jobs []Job) {
	if len(section.Value.Pairs) == 0 {
		l.faults.Errorf(section.Key.Pos, "bad-value", "there are no jobs").Hint = "a workflow needs at least one"
	}
	for _, pair := range section.Value.Pairs {
		if _, faults := shape.Check("Identifier", tree.Pair{Key: section.Key, Value: tree.String(pair.Key.Text)}, shape.Whole); faults != nil {
			l.faults.Errorf(pair.Key.Pos, "bad-name", "%q is not a valid job id", pair.Key.Text).Hint = "use letters, digits, _ and -, and start with a letter or _"
		}
		merged, whole := templates.extend(pair.Value)
		if templates.exhausted {
			return nil
		}
		node, sound := l.check("Job", tree.Pair{Key: pair.Key, Value: merged}, shape.Whole)
		job := Job{ID: pair.Key, Node: spellOutSteps(node.Without()), Broken: !whole || !sound}
		job.Managed = node.Get("uses") == nil && (isManaged(merged) || isManaged(job.Node))

		if matrix := job.Node.Get("matrix"); len(matrix.Entries()) < len(merged.Get("matrix").Entries()) && matrix != nil {
			job.Node.Set("matrix", matrix.Without("exclude")) // it may name the axis that was refused
		}

		before := len(l.faults)
		if job.Managed {
			l.checkManaged(&job)
		} else {
			l.checkPlain(job)
		}
		if !whole || l.faults[before:].HasErrors() {
			// A missing template or a misspelt axis leaves the cells in doubt.
			job.Broken, job.Node.Refused = true, append(job.Node.Refused, "matrix")
		}
		jobs = append(jobs, job)
	}
	return jobs
}

// spellOutSteps turns `- build` and `- build:` into `build: {}`.
func spellOutSteps(job *tree.Node) *tree.Node {
	steps := job.Get("steps")
	if steps == nil {
		return job
	}
	spelt := *steps
	spelt.Items = slices.Clone(steps.Items)
	for i, step := range spelt.Items {
		if step.IsScalar() {
			step = &tree.Node{Kind: tree.Map, Pos: step.Pos, Pairs: []tree.Pair{{Key: step, Value: tree.Literal("")}}}
		}
		for _, kind := range typed.StepKinds {
			name := string(kind.Kind)
			if entry := step.Entry(name); entry.Key != nil && entry.Value.IsNull() {
				spelt.Items[i] = step.Without().Set(name, &tree.Node{Kind: tree.Map, Pos: entry.Key.Pos})
			}
		}
	}
	return job.Set("steps", &spelt)
}

func isManaged(job *tree.Node) bool {
	return slices.ContainsFunc(job.Entries(), func(pair tree.Pair) bool { return slices.Contains(managedKeys(), pair.Key.Text) }) ||
		slices.ContainsFunc(job.Get("steps").Each(), func(step *tree.Node) bool {
			return slices.ContainsFunc(typed.StepKinds, func(kind typed.StepKind) bool { return step.Get(string(kind.Kind)) != nil })
		})
}

func (l *loader) checkPlain(job Job) {
	if job.Broken || job.Node.Get("uses") != nil {
		return
	}
	const manage = "give the job a `project`, or another of specc's keys, to make it managed"
	if job.Node.Get("runs-on") == nil {
		l.faults.Errorf(job.ID.Pos, "missing-key", `the job %q needs the key "runs-on"`, job.ID.Text).Hint = "add it, or " + manage
	} else if len(job.Node.Get("steps").Each()) == 0 {
		l.faults.Warnf(job.ID.Pos, "no-steps", "the job %q has no steps", job.ID.Text).Hint = "add them, or " + manage
	}
	for _, step := range job.Node.Get("steps").Each() {
		if retry := step.Entry("retry").Key; retry != nil {
			l.faults.Errorf(retry.Pos, "conflicting-keys", `"retry" works only in a managed job`).Hint = manage
		}
	}
}

func (l *loader) checkManaged(job *Job) {
	node := job.Node
	if matrix := node.Get("strategy").Entry("matrix").Key; matrix != nil {
		l.faults.Errorf(matrix.Pos, "conflicting-keys", `a managed job takes "matrix" in place of "strategy.matrix"`).Hint = "move it up beside `strategy`"
		// Going on with it keeps its axes known.
		if moved, faults := shape.Check("Matrix", node.Get("strategy").Entry("matrix"), shape.Whole); node.Get("matrix") == nil && faults == nil {
			node.Set("matrix", moved)
		}
		node.Set("strategy", node.Get("strategy").Without("matrix"))
	}
	if project := node.Entry("project"); project.Value.IsMap() && project.Value.Get("system") == nil && !job.Broken {
		l.faults.Errorf(project.Key.Pos, "missing-key", `"project" needs the key "system"`).Hint = "name cmake, meson, make, autotools, cargo or go"
	}
	l.checkAxisNames(node)
}

// misplacedAxes are settings that are easily indented into the matrix.
var misplacedAxes = map[string]string{
	"combine":   `it belongs one level up, beside "matrix"`,
	"fail-fast": `it belongs under "strategy"`, "max-parallel": `it belongs under "strategy"`,
}

// checkAxisNames catches `sanitizers:`. As a free axis that nothing reads, it
// would give green cells that checked nothing.
func (l *loader) checkAxisNames(job *tree.Node) {
	matrix := job.Get("matrix")
	read := map[string]bool{} // thousands of rows may repeat a key
	for _, row := range append([]*tree.Node{matrix}, matrix.Get("include").Each()...) {
		for _, pair := range row.Entries() {
			name := pair.Key.Text
			nearest, near := diag.Nearest(name, append(typedAxes, "include", "exclude"))
			hint := misplacedAxes[name]
			if near && nearest != name {
				hint = diag.DidYouMean(nearest)
			}
			if _, asked := read[name]; hint != "" && !asked {
				read[name] = job.Search("matrix."+name, "matrix['"+name, "(matrix)") != nil
			}
			if hint != "" && !read[name] {
				l.faults.Errorf(pair.Key.Pos, "unknown-key", "nothing reads the axis %q", name).Hint = hint
			}
		}
	}
}
