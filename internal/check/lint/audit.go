package lint

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/specc/internal/matrix"
	"example.com/specc/internal/matrix/strategy"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/spec"
)

const (
	maxJobs = matrix.MaxJobs
	// maxScript is the longest script that is read. The shell's parser recurses as deep as one nests.
	maxScript = 32 << 10
	// maxNesting is how many shells may stand inside one another.
	maxNesting = 3
	// These stand for the shell of a script that no step starts itself: an action does, or another script.
	actionsShell, innerShell = "action", "inner"
)

// auditRules each look for one way in which a job passes without having
// checked. A rule stays quiet where it cannot see enough to be sure.
var auditRules = []func(*auditedJob){
	auditUBSan,
	auditExclusiveSanitizers,
	auditTests,
	auditCheckerExit,
	auditCheckerVariables,
	auditAnalyzer,
	auditIgnoredFailure,
	auditPipe,
	auditRetry,
	auditArtifacts,
	auditMatrixSize,
	auditRepeatedValues,
	auditExcludes,
}

// auditedJob is a plain job, as the rules see it.
type auditedJob struct {
	*diag.List
	spec.Job
	root    *tree.Node
	rows    []*strategy.Row // the matrix's; nil when there is none or it is computed
	scripts []*script
	repo    *Repository // nil when its files are not at hand
	text    string      // all scalars of the job and of the workflow's variables
}

func audit(root *tree.Node, job spec.Job, repo *Repository, faults *diag.List) *auditedJob {
	j := newAuditedJob(root, job, faults)
	j.repo = repo
	for _, rule := range auditRules {
		rule(j)
	}
	return j
}

func newAuditedJob(root *tree.Node, job spec.Job, faults *diag.List) *auditedJob {
	j := &auditedJob{List: faults, Job: job, root: root}
	j.rows, _ = strategy.Rows(job.Node.Get("strategy", "matrix"))
	for _, step := range job.Node.Get("steps").Each() {
		if s := j.scriptOf(step); s != nil {
			j.addScript(s, 0)
		}
	}
	j.text = textOf(tree.NewList(job.Node, root.Get("env")))
	return j
}

// textOf has each scalar of a node on a line of its own.
func textOf(n *tree.Node) string {
	var text strings.Builder
	for scalar := range n.Scalars() {
		text.WriteString(scalar.Text)
		text.WriteByte('\n')
	}
	return text.String()
}

// scriptOf also knows the input `run`, by which actions take a script for an emulator or a virtual machine.
func (j *auditedJob) scriptOf(step *tree.Node) *script {
	run, shell := step.Get("run"), j.runSetting(step, "shell")
	if run == nil {
		run, shell = step.Get("with", "run"), actionsShell
	}
	if !run.IsScalar() || len(run.Text) > maxScript {
		return nil
	}
	return &script{step: step, node: run, shell: shell, source: run.Text}
}

func (j *auditedJob) runSetting(step *tree.Node, key string) string {
	return cmp.Or(step.Get(key), j.Node.Get("defaults", "run", key), j.root.Get("defaults", "run", key)).Str()
}

func (j *auditedJob) addScript(s *script, depth int) {
	j.scripts = append(j.scripts, s)
	if depth == maxNesting || !containsAny(s.source, "sh -", "sh <<", "--entrypoint") {
		return
	}
	for stmt := range nodesOf[*syntax.Stmt](s.parsed()) {
		if inner := s.inner(stmt); inner != nil {
			j.addScript(inner, depth+1)
		}
	}
}

// mentions reports whether the job or the workflow's variables hold one of the parts.
func (j *auditedJob) mentions(parts ...string) bool { return containsAny(j.text, parts...) }

// settings are what stands outside the scripts, and may reach their commands.
func (j *auditedJob) settings() *tree.Node {
	all := tree.NewList(j.root.Get("env"), j.Node.Get("env"), j.Node.Get("strategy"))
	for _, step := range j.Node.Get("steps").Each() {
		all.Items = append(all.Items, step.Get("env"))
	}
	return all
}

// variants is a text as each row of the matrix has it, with other expressions left out.
func (j *auditedJob) variants(text string) (variants []string) {
	unknown := func(string) string { return "" }
	if len(j.rows) == 0 || !strings.Contains(text, "matrix.") {
		return []string{strategy.Fill(text, nil, unknown)}
	}
	for _, row := range j.rows[:min(len(j.rows), maxJobs)] {
		variants = append(variants, strategy.Fill(text, row, unknown))
	}
	slices.Sort(variants)
	return slices.Compact(variants)
}
