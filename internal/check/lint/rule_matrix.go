package lint

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"example.com/specc/internal/matrix/strategy"
)

var (
	// Before version 4, uploads under one name were merged.
	mergingUpload = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(@|# )v[123]\b`) })
	// perJob are the contexts that may differ between a matrix's jobs.
	perJob = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(matrix|strategy|runner|env|steps|job|hashFiles)\b`)
	})
)

// auditArtifacts finds an upload whose name is the same in two jobs of a matrix.
func auditArtifacts(j *auditedJob) {
	for _, step := range j.Node.Get("steps").Each() {
		uses := step.Get("uses")
		if !strings.HasPrefix(uses.Str(), "actions/upload-artifact@") || mergingUpload().MatchString(uses.Text+" # "+uses.Comment) {
			continue
		}
		if perJob().MatchString(step.Get("if").Str()) || step.Get("with", "overwrite") != nil || step.Get("with", "archive") != nil {
			continue
		}
		name := step.Get("with", "name")
		if shared, ok := sharedName(cmp.Or(name.Str(), "artifact"), j.rows); ok {
			message := "several jobs of the matrix upload %q, and all but the first will fail"
			if strings.Contains(step.Get("if").Str(), "failure()") {
				message = "when several jobs of the matrix fail, each uploads %q, and only the first upload succeeds"
			}
			j.Warnf(cmp.Or(name, uses).Pos, "artifact-collision", message, shared).
				Hint = "put every axis in the name, or ${{ strategy.job-index }}"
		}
	}
}

func auditMatrixSize(j *auditedJob) {
	if len(j.rows) > maxJobs {
		j.Warnf(j.Node.Get("strategy").Entry("matrix").Key.Pos, "limit", "this matrix makes %d jobs, past GitHub's limit of 256", len(j.rows)).
			Hint = "exclude some, or manage the job and use `combine: pairwise`"
	}
}

func sharedName(template string, rows []*strategy.Row) (name string, shared bool) {
	seen, known := map[string]bool{}, true
	for _, row := range rows {
		name = strategy.Fill(template, row, func(source string) string {
			known = known && !perJob().MatchString(source)
			return "${{ " + source + " }}"
		})
		if seen[name] {
			return name, known
		}
		seen[name] = true
	}
	return "", false
}
