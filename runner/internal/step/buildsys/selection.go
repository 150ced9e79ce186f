package buildsys

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"example.com/specc/internal/base/argv"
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

// selection applies workspace.Selection to one step, and keeps the step's account.
type selection struct {
	Account
	partial bool
	pattern *regexp.Regexp
	names   map[string]bool
	// known is titles that no listing shows, such as those of subtests.
	known []string
	// took and listed say that this step has a test to run, and that it can tell its tests apart.
	took, listed bool
}

func newSelection(w workspace.Workspace) (*selection, error) {
	account, err := AccountOf(w)
	pattern, patternErr := regexp.Compile(w.Only.Pattern)
	s := &selection{Account: account, partial: w.Only.Partial(), pattern: pattern, names: map[string]bool{}, known: w.Only.Names, listed: true}
	for _, name := range w.Only.Names {
		s.names[name] = true
	}
	if s.partial && len(s.names) == 0 && patternErr == nil {
		s.known = KnownTests(w.Keep)
		if title, whole := pattern.LiteralPrefix(); whole {
			s.known = append(s.known, title)
		}
		slices.Sort(s.known)
	}
	return s, errors.Join(err, patternErr)
}

// listedTest is a test as a listing shows it.
type listedTest struct{ suite, name, title string }

func listed(suite, name string) listedTest {
	return listedTest{suite, name, (&testlog.Case{Suite: suite, Name: name}).Title()}
}

func (s *selection) named(test listedTest) bool {
	return len(s.names) == 0 || s.names[test.title] || s.names[test.suite]
}

func (s *selection) wants(test listedTest) bool {
	return s.named(test) && (s.pattern.MatchString(test.title) || s.pattern.MatchString(test.name))
}

// below lists the known titles that start with a prefix. They are sorted.
func (s *selection) below(prefix string) []string {
	from, _ := slices.BinarySearch(s.known, prefix)
	to := from
	for to < len(s.known) && strings.HasPrefix(s.known[to], prefix) {
		to++
	}
	return s.known[from:to]
}

// offer records a test that the step has, and reports whether it is to run. mine is false for another shard's.
func (s *selection) offer(title string, wanted, mine bool) bool {
	if !s.partial {
		return mine
	}
	// A new test deals the others out anew, and the shard in which one has failed still owes it.
	if mine = mine || len(s.names) > 0 && (s.names[title] || len(s.below(title+"/")) > 0); mine {
		s.Offered = append(s.Offered, title)
	}
	s.took, s.Elsewhere = s.took || wanted && mine, s.Elsewhere || wanted && !mine
	return wanted && mine
}

// triesAgain holds in a first attempt, and in a later one for a test that has failed or that a crash has kept from running.
func (r *testRun) triesAgain(test listedTest) bool {
	return len(r.again) == 0 || slices.ContainsFunc(r.again, func(c *testlog.Case) bool {
		return c.Suite == test.suite && (c.Aborted || c.Name == test.name || strings.HasPrefix(c.Name, test.name+"/"))
	})
}

// cannotList is for a step whose tests only run all together. It reports whether the run leaves the step out.
func (r *testRun) cannotList() bool {
	r.only.listed, r.only.Unlisted = false, true
	if r.only.partial {
		r.w.Note("a test step that cannot list its tests was left out")
	}
	return r.only.partial
}

// passedOver says that the step has none of the tests that the run asks for, or
// has skipped them. Another step or cell may have run some, so that is no failure yet.
func (r *testRun) passedOver() bool {
	s, skipped := r.only, r.log.Count(testlog.Skipped)
	if s.partial && skipped > 0 && skipped+len(r.passedFixtures()) == r.log.Total() {
		s.took, s.Skipped = false, true
	}
	return s.partial && !s.took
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

// alone is the command that runs a failed test alone, or all that a stand-in stands for.
func (r *testRun) alone(c *testlog.Case) string {
	switch {
	case !r.only.listed || c.StandIn && c.Suite == "":
		return ""
	case c.StandIn && c.Aborted:
		return again(r.w, c.Suite, "(: |$)")
	}
	return again(r.w, c.Title(), "$")
}

// Again returns a function for the command that runs one of the cell's tests alone.
// That is empty for a test that has not run, or that only runs with the others of its script.
func Again(w workspace.Workspace) func(title string) string {
	ran := sync.OnceValue(func() map[string]bool {
		account, _ := AccountOf(w) // without one, the cell's own command serves
		return setOf(account.Ran)
	})
	return func(title string) string {
		if !ran()[title] {
			return ""
		}
		return again(w, title, "$")
	}
}

func again(w workspace.Workspace, title, end string) string {
	if start, clipped := strings.CutSuffix(title, "…"); clipped {
		title, end = start, ""
	}
	var pattern strings.Builder
	for _, char := range regexp.QuoteMeta(title) {
		if unicode.IsControl(char) {
			fmt.Fprintf(&pattern, `\x{%x}`, char)
		} else {
			pattern.WriteRune(char)
		}
	}
	// GitHub would not mask a secret that the escapes have changed.
	if w.Again == "" || w.Secrets && (pattern.String() != title || strings.Contains(title, "'")) {
		return ""
	}
	return w.Again + " --test " + argv.Quote("^"+pattern.String()+end)
}
