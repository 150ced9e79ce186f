package buildsys

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/workspace"
)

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
