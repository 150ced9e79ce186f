package cell

import (
	"slices"
	"strings"

	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step/buildsys"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// Why a run of some tests leaves a cell out.
const (
	NoTestStep  = "it has no test step"
	CannotList  = "a make goal or a script cannot list its tests"
	OtherShard  = "the test falls to another shard"
	NoTestFound = "none of its tests matches"
	AllSkipped  = "the tests that match were skipped"
)

// WhyNoSelection says why none of a cell's tests can be chosen, where the plan alone tells.
func WhyNoSelection(job *plan.Job, c *plan.Cell) string {
	why := NoTestStep
	for _, planned := range job.Steps {
		// An expression may leave a script empty.
		scripted := planned.Script != "" && !strings.HasPrefix(string(planned.Script), "${{")
		if isTest(planned) && !scripted && c.Project.System != "make" {
			return ""
		} else if isTest(planned) {
			why = CannotList
		}
	}
	return why
}

func isTest(planned plan.Step) bool { return traitsOf(planned).Purpose == workspace.Testing }

// KnownTests lists the titles of the tests that a cell's local runs have seen.
func KnownTests(root string, c *plan.Cell) []string {
	return buildsys.KnownTests(Folder(root, c).Sub(keepFolder))
}

// whyUnmatched is not empty if the run asked for some tests, and the cell turned out to have none of them.
func (s *session) whyUnmatched(account buildsys.Account, failure say.Text) string {
	if !s.Only.Partial() || account.Matched || account.Unexplained || !slices.ContainsFunc(s.Job.Steps, isTest) {
		return ""
	}
	// A step after the tests may well fail for want of their files.
	tested := false
	for _, begun := range s.Steps {
		planned := s.Job.Steps[begun.Index]
		if begun.failed() && !failure.IsZero() && (!tested || isTest(planned) || slices.ContainsFunc(s.Job.Steps[begun.Index:], isTest)) {
			return ""
		}
		tested = tested || isTest(planned)
	}
	switch {
	case !tested && !failure.IsZero():
		return ""
	case account.Skipped:
		return AllSkipped
	case account.Elsewhere:
		return OtherShard
	case account.Unlisted && len(account.Offered) == 0:
		return CannotList
	}
	return NoTestFound
}

// failedTests names what must run again to repeat a red cell's failure. It is empty if that takes the whole cell.
func (s *session) failedTests(account buildsys.Account, final verdict) []string {
	if account.Unexplained || final.unproved || s.Fault != (say.Stored{}) {
		return nil
	}
	for _, begun := range s.Steps {
		if planned := s.Job.Steps[begun.Index]; begun.failed() && !isTest(planned) && planned.ContinueOnError != "true" {
			return nil
		}
	}
	const mostNamed = 20 // a finding with so many may have more
	names := slices.Clone(account.Failed)
	for _, finding := range s.Result.Findings {
		unknown := func(title string) bool { return !slices.Contains(account.Ran, title) }
		if len(finding.Tests) == 0 || len(finding.Tests) >= mostNamed || slices.ContainsFunc(finding.Tests, unknown) {
			return nil
		}
		names = append(names, finding.Tests...)
	}
	return names
}

func (s *session) missedTestStep() bool {
	for index, planned := range s.Job.Steps {
		if isTest(planned) && !slices.ContainsFunc(s.Steps, func(begun record) bool { return begun.Index == index }) {
			return true
		}
	}
	return false
}

// addAgain gives each finding the command that runs the first of its tests alone.
func addAgain(w workspace.Workspace, lists ...[]result.Finding) {
	again := buildsys.Again(w)
	for _, findings := range lists {
		for i, finding := range findings {
			if len(finding.Tests) > 0 {
				findings[i].Again = again(finding.Tests[0])
			}
		}
	}
}

func notePartial(c *result.Cell, only workspace.Selection) {
	if only.Pattern != "" {
		c.Note("a partial run: only the tests that match %s", only.Pattern)
	} else if only.Partial() {
		c.Note("a partial run: only the tests that failed last time")
	}
}
