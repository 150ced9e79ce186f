package lint

import (
	"cmp"
	"slices"
	"strings"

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
)

// auditRules each look for one way in which a job passes without having
// checked. A rule stays quiet where it cannot see enough to be sure.
var auditRules = []func(*auditedJob){
	auditUBSan,
	auditExclusiveSanitizers,
	auditCTest,
	auditCheckerExit,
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
	found   map[string]bool // what mentions and sets have answered
}

func audit(root *tree.Node, job spec.Job, faults *diag.List) {
	j := newAuditedJob(root, job, faults)
	for _, rule := range auditRules {
		rule(j)
	}
}

func newAuditedJob(root *tree.Node, job spec.Job, faults *diag.List) *auditedJob {
	j := &auditedJob{List: faults, Job: job, root: root, found: map[string]bool{}}
	j.rows, _ = strategy.Rows(job.Node.Get("strategy", "matrix"))
	for _, step := range job.Node.Get("steps").Each() {
		if run := step.Get("run"); run.IsScalar() && len(run.Text) <= maxScript {
			shell := cmp.Or(step.Get("shell"), job.Node.Get("defaults", "run", "shell"), root.Get("defaults", "run", "shell"))
			j.scripts = append(j.scripts, &script{step: step, node: run, shell: shell.Str()})
		}
	}
	return j
}

// mentions reports whether the job or the workflow's variables hold one of the parts.
func (j *auditedJob) mentions(parts ...string) bool {
	question := strings.Join(parts, "\n")
	if _, asked := j.found[question]; !asked {
		j.found[question] = j.Node.Search(parts...) != nil || j.root.Get("env").Search(parts...) != nil
	}
	return j.found[question]
}

// sets is mentions for what stands outside the scripts, and so may reach any command.
func (j *auditedJob) sets(step *tree.Node, parts ...string) bool {
	question := "sets\n" + strings.Join(parts, "\n")
	if _, asked := j.found[question]; !asked {
		j.found[question] = tree.NewList(j.root.Get("env"), j.Node.Get("env"), j.Node.Get("strategy")).Search(parts...) != nil
	}
	return j.found[question] || step.Get("env").Search(parts...) != nil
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
