package compiler

import (
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/model/knownfile"
	"example.com/specc/internal/model/typed"
	"example.com/specc/runner/plan"
)

// addKnown gives the known findings to each plan that has a sanitizer.
func addKnown(workflows []*Workflow, known []plan.Known) {
	if known == nil {
		return
	}
	tools := map[string][]string{}
	for _, w := range workflows {
		if w.Plan == nil {
			continue
		}
		for _, job := range w.Plan.Jobs {
			for i := range job.Cells {
				for _, tool := range job.Cells[i].Sanitize.Tools {
					job.Cells[i].Sanitize.Known, w.Plan.Known = known, known
					tools[w.Plan.Spec] = slices.Concat(tools[w.Plan.Spec], []string{tool.Name}, facts.SanitizerNamed(tool.Name).Implies)
					tools[w.Plan.Spec] = slices.Compact(slices.Sorted(slices.Values(tools[w.Plan.Spec])))
				}
			}
		}
	}
	for _, w := range workflows {
		if w.Plan != nil && w.Plan.Known != nil {
			w.Plan.Peers = maps.Clone(tools)
			delete(w.Plan.Peers, w.Plan.Spec)
			w.Plan.Digest = ""
			w.Plan.Digest = digest(w.Plan)
		}
	}
}

// checkExpected refuses a file that no report can point at.
func (c *compiler) checkExpected(expected typed.Expected) {
	file := expected.File.Node
	if strings.Contains(file.Str(), "${{") || knownfile.CheckSourceFile(c.problems, file) != nil {
		return
	}
	if _, malformed := path.Match(file.Str(), ""); malformed != nil {
		c.problems.Errorf(file.Pos, "bad-file", "%q is no glob", file.Str()).Hint = `close the bracket, or write \[ for the character`
	} else if open := strings.Index(file.Str(), "{"); open >= 0 && strings.Contains(file.Str()[open:], ",") {
		c.problems.Errorf(file.Pos, "bad-file", "no finding can be in the file %q", file.Str()).Hint = "globs have no braces; write an entry for each file"
	}
}
