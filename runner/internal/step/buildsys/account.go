package buildsys

import (
	"encoding/json"
	"os"
	"slices"
	"strings"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/workspace"
)

// Account is what a cell's test steps have seen, for a run of some tests and for the run after this one.
type Account struct {
	// Offered is the titles from which a selection chose, and Matched says that it took one.
	Offered []string
	Matched bool
	// Elsewhere says that it would have taken a test of another shard, and Skipped that a step skipped all it took.
	Elsewhere, Skipped bool
	// Unlisted says that a step cannot list its tests.
	Unlisted bool

	// Ran is the titles of the tests that ran and can run alone.
	Ran []string
	// Judged is the names, as Failed has them, of all that has now passed or failed.
	Judged []string
	// Failed is the titles of the failed tests, and the suites that broke off.
	Failed []string
	// Unexplained says that a step has failed in a way that Failed does not cover.
	Unexplained bool
}

const accountRecord, knownFile = "test-account", "tests.json"

// AccountOf sums up the cell's test steps so far.
func AccountOf(w workspace.Workspace) (account Account, err error) {
	_, err = w.Load(accountRecord, &account)
	return account, err
}

// KnownTests lists the titles that earlier local runs have seen. keep is the cell's Keep.
func KnownTests(keep owned.Folder) (titles []string) {
	data, _ := os.ReadFile(keep.Path(knownFile)) // there is none before the first run
	_ = json.Unmarshal(data, &titles)
	return titles
}

// RememberTests keeps the titles for KnownTests. Only a whole run can tell that a test is gone.
func RememberTests(w workspace.Workspace, account Account) error {
	titles := slices.Concat(account.Ran, account.Offered)
	if w.Only.Partial() || account.Unexplained || len(titles) == 0 {
		titles = append(titles, KnownTests(w.Keep)...)
	}
	slices.Sort(titles)
	data, _ := json.Marshal(slices.Compact(titles)) // plain data
	return w.Keep.WriteFile(knownFile, data)
}

// account adds the step to the cell's. failure is what kept it from judging its tests, if anything.
func (r *testRun) account(failure error) error {
	s, named := r.only, 0
	for _, c := range r.log.All() {
		if s.listed {
			s.Ran, s.Judged = append(s.Ran, c.Title()), append(s.Judged, r.judgedWith(c)...)
		}
		if c.Status != testlog.Failed || !s.listed || c.Aborted && c.Suite == "" {
			continue
		}
		if named++; c.Aborted {
			s.Failed = append(s.Failed, c.Suite)
		} else {
			s.Failed = append(s.Failed, c.Title())
		}
	}
	s.Judged = slices.Compact(slices.Sorted(slices.Values(s.Judged)))
	s.Matched = s.Matched || s.took
	s.Unexplained = s.Unexplained || failure != nil || named < r.log.Count(testlog.Failed)
	return r.w.Save(accountRecord, s.Account)
}

// judgedWith names a test that was not skipped, and what holds it.
func (r *testRun) judgedWith(c *testlog.Case) (names []string) {
	if c.Status == testlog.Skipped {
		return nil
	}
	// A pattern may have left some of the suite out.
	if r.w.Only.Pattern == "" {
		names = words(c.Suite)
	}
	// A Go test that passes counts as its subtests.
	for name := c.Name; r.Name == "go" && strings.Contains(name, "/"); {
		name = name[:strings.LastIndexByte(name, '/')]
		names = append(names, listed(c.Suite, name).title)
	}
	return append(names, c.Title())
}
