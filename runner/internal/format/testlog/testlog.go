// Package testlog reads what test drivers say about their tests, and writes JUnit.
//
// Each format is a reader that fills a Log. Readers take their input as it
// comes and keep a bounded part of it, because a test may print without end.
package testlog

import (
	"iter"
	"strings"
)

// Reader is a format that comes line by line.
type Reader interface {
	Line(line []byte)
	End()
	// Running names the tests in progress, as far as the format tells.
	Running() []string
}

// Status is what became of a test.
type Status uint8

// The statuses. A Flaky test has both failed and passed.
const (
	Passed Status = iota
	Failed
	Skipped
	Flaky
)

// Case is one test. A log keeps tens of thousands, so its fields are ordered to fit 48 bytes.
type Case struct {
	Suite   string // the package, class or program; may be empty
	Name    string
	Seconds float32
	Status  Status
	// StandIn marks the failure of something that holds tests, such as a
	// program that crashed. It is not reported again once that passes.
	StandIn bool
	// Aborted marks a failure that may have kept other tests from running.
	Aborted bool
	// Details is nil for a test that simply passed.
	*Details
}

// Details explains a failure or a skip.
type Details struct {
	Message string
	Output  string
	File    string
	Line    int
	// Report is a checker's report or a stack. With one, the message and the place are final.
	Report string
	// Suspects names the tests that were running when a stand-in's program stopped.
	Suspects []string
}

// Title names the test for people.
func (c *Case) Title() string {
	if c.Suite == "" || c.Suite == c.Name {
		return c.Name
	}
	return c.Suite + ": " + c.Name
}

// Past these a Log only counts. Failures have room of their own, so that no
// number of passes crowds them out.
const (
	roomForPasses   = 5 << 20
	roomForFailures = 1 << 20
	roomForOutput   = 1 << 20
	caseOverhead    = 120
	longestName     = 1000
	longestMessage  = 500
)

// Log is the tests of one run, in the order in which they ended.
type Log struct {
	cases                             []*Case
	unlisted                          [Flaky + 1]int
	passes, failures, output, reports int // bytes used
}

// Add records a test. It returns the record, or nil when the test was only counted.
func (l *Log) Add(c Case) *Case {
	used, room := &l.passes, roomForPasses
	if c.Status == Failed {
		used, room = &l.failures, roomForFailures
	}
	if *used > room {
		l.unlisted[c.Status]++
		return nil
	}
	kept := new(c)
	kept.Suite, kept.Name, kept.Details = clip(c.Suite, longestName), clip(c.Name, longestName), nil
	if n := len(l.cases); n > 0 && l.cases[n-1].Suite == kept.Suite {
		kept.Suite = l.cases[n-1].Suite // one copy serves the whole suite
	}
	*used += caseOverhead + len(kept.Suite) + len(kept.Name)
	if c.Status == Failed || c.Details != nil && c.Message != "" {
		kept.Details = &Details{}
	}
	if c.Details != nil && kept.Details != nil {
		kept.Message, kept.File, kept.Line = clip(c.Message, longestMessage), clip(c.File, longestName), c.Line
		*used += caseOverhead + len(kept.Message) + len(kept.File)
		kept.Report, kept.Suspects = c.Report, c.Suspects
		l.Explain(kept, c.Output)
	}
	l.cases = append(l.cases, kept)
	return kept
}

// Explain gives a failed test the output that came after its verdict.
func (l *Log) Explain(c *Case, output string) {
	if c != nil && c.Status == Failed && l.output < roomForOutput {
		c.Output = strings.Clone(output)
		l.output += len(output)
	}
}

// Blame gives a failed test the cause that was found outside its output.
func (l *Log) Blame(c *Case, cause Details) {
	c.Message, c.File, c.Line, c.Report = clip(cause.Message, longestMessage), cause.File, cause.Line, cause.Report
	if l.reports += len(cause.Report); l.reports > roomForOutput {
		c.Report = c.Message
	}
}

// Attach gives a test that passed the report of a finding, which did not end it.
func (l *Log) Attach(c *Case, report string) {
	if c.Details == nil {
		c.Details = &Details{}
	}
	if l.reports < roomForOutput && !strings.Contains(c.Report, report) {
		c.Report, l.reports = c.Report+report+"\n\n", l.reports+len(report)
	}
}

// Count is the number of tests with a status, listed or not.
func (l *Log) Count(status Status) int {
	count := l.unlisted[status]
	for range l.With(status) {
		count++
	}
	return count
}

// Total is the number of tests, skipped ones included.
func (l *Log) Total() int { return len(l.cases) + l.Unlisted() }

// Unlisted is the number of tests that were only counted.
func (l *Log) Unlisted() int {
	return l.unlisted[Passed] + l.unlisted[Failed] + l.unlisted[Skipped] + l.unlisted[Flaky]
}

// All lists the tests. The caller must not change the list.
func (l *Log) All() []*Case { return l.cases }

// With lists the tests that have a status.
func (l *Log) With(status Status) iter.Seq[*Case] {
	return func(yield func(*Case) bool) {
		for _, c := range l.cases {
			if c.Status == status && !yield(c) {
				return
			}
		}
	}
}

// clip copies the start of a text, so that the rest can be freed.
func clip(text string, limit int) string {
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return strings.Clone(text)
}
