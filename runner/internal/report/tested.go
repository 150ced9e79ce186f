package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
)

// mostCommits keeps the line short where each cell checks out a commit of its own.
const mostCommits = 3

// shortCommit gives nothing for what is no commit, since a result is only data.
func shortCommit(commit string) string {
	if len(commit) < 7 || strings.Trim(commit, "0123456789abcdef") != "" {
		return ""
	}
	return code(commit[:7])
}

// testedCommits names the commits that the cells ran on, and gives the one to link files in.
func testedCommits(env proc.Env, head string, cells []*cell) (shown, linked string) {
	var names []string
	linked = env["GITHUB_SHA"]
	for _, c := range cells {
		name := shortCommit(c.Commit)
		if name == "" {
			continue
		}
		if head != "" && c.Commit != head && !c.Unrelated {
			name = shortCommit(head) + " merged as " + name
		}
		if names = result.AppendNew(names, name); len(names) == 1 {
			linked = c.Commit
		} else {
			linked = env["GITHUB_SHA"]
		}
	}
	switch {
	case len(names) > mostCommits:
		return plural(len(names), "commit"), linked
	case len(names) > 0:
		return strings.Join(names, ", "), linked
	case env["GITHUB_EVENT_NAME"] == "pull_request_target":
		head = ""
	}
	return code(fmt.Sprintf("%.7s", cmp.Or(head, linked))), linked
}

func unrelatedCells(cells []*cell) []*cell {
	return slices.DeleteFunc(slices.Clone(cells), func(c *cell) bool { return !c.Unrelated })
}

// allUnrelated reports a run for a pull request of which no cell tested that pull request.
func allUnrelated(cells []*cell) bool {
	return len(unrelatedCells(cells)) > 0 && !slices.ContainsFunc(cells, func(c *cell) bool { return c.Commit != "" && !c.Unrelated })
}

func (p *page) unrelated(cells []*cell) {
	switch others := unrelatedCells(cells); {
	case allUnrelated(cells):
		p.block("**The pull request's code was not tested.** The checkout held %s, which lacks it.", shortCommit(others[0].Commit))
	case len(others) > 0:
		p.block("%s did not test the pull request's code: %s ran on %s.", plural(len(others), "cell"), code(others[0].name()), shortCommit(others[0].Commit))
	}
}
