package cell

import (
	"cmp"
	"slices"
	"strings"

	"example.com/specc/internal/base/annotation"
	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/plan"
)

// GitHub drops a step's annotations past ten of a level.
const annotationsPerLevel = 10

// tally is how much the result held when a step began.
type tally struct{ problems, failures, warnings int }

func (s *session) seen() tally {
	return tally{len(s.Result.Problems), len(s.Result.Tests.Failures), len(s.Result.Warnings)}
}

// annotate shows what a step found at its line in the source. A failure that
// has no such line is shown at the step's line in the spec.
func (s *session) annotate(planned plan.Step, before tally, findings []result.Finding, err error) {
	if !s.CI {
		return
	}
	var problems []result.Problem
	add := func(file string, line int, message, again string) {
		if file == "" {
			file, line = planned.Source.File, planned.Source.Line
		}
		problems = append(problems, result.Problem{Level: annotation.Error, File: file, Line: line, Message: message + "\nagain: " + cmp.Or(again, s.Again)})
	}
	for _, finding := range findings {
		headline := strings.Join(append([]string{finding.Tool + ": " + finding.Kind}, finding.InTests()...), ", ")
		add(finding.File, finding.Line, strings.TrimSpace(headline+"\n"+finding.Message), finding.Again)
	}
	for _, warning := range s.Result.Warnings[before.warnings:] {
		problems = append(problems, result.Problem{Level: annotation.Warning, File: planned.Source.File, Line: planned.Source.Line, Message: warning.String()})
	}
	problems = append(problems, s.Result.Problems[min(before.problems, len(s.Result.Problems)):]...)
	for _, failure := range s.Result.Tests.Failures[min(before.failures, len(s.Result.Tests.Failures)):] {
		// A finding there has named its tests.
		told := slices.ContainsFunc(findings, func(f result.Finding) bool { return f.File == failure.File && f.Line == failure.Line })
		if failure.File != "" && (!told || failure.Report == "") {
			add(failure.File, failure.Line, strings.TrimSpace(failure.Name+" failed\n"+failure.Message), failure.Again)
		}
	}
	shown := map[annotation.Level]int{}
	for _, problem := range problems {
		if shown[problem.Level]++; shown[problem.Level] <= annotationsPerLevel {
			actions.Annotate(s.Log, s.Cell.ID, problem)
		}
	}
	if err != nil && shown[annotation.Error] == 0 {
		add("", 0, err.Error(), "")
		actions.Annotate(s.Log, s.Cell.ID, problems[len(problems)-1])
	}
}
