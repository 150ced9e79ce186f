package buildsys

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/instrument/incident"
	"example.com/specc/runner/internal/instrument/sanitizer"
)

// attempted makes one attempt at the tests, and gives each its reports, crashes and hangs.
func (r *testRun) attempted(ctx context.Context, attempt func(context.Context, *testRun) error) error {
	origins, err := incident.WatchOrigins(r.w)
	if err != nil {
		return err
	}
	err = r.conclude(ctx, attempt(ctx, r))
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = afterTheEnd(ctx)
		defer cancel()
	}
	a := attribution{
		owners: owners{log: r.log, origins: origins, commands: sync.OnceValue(func() *commandIndex { return indexCommands(r.log, r.commands(ctx)) })},
		run:    r, causes: map[*testlog.Case][]cause{},
	}
	err = cmp.Or(err, sanitizer.Attribute(r.w, a.add))
	for _, crash := range r.crashes(ctx, a) {
		a.add(&crash)
	}
	for c := range r.log.With(testlog.Failed) {
		if len(a.causes[c]) > 0 {
			r.explainFailure(c, a.causes[c])
		}
	}
	return err
}

// cause is an incident of a failed test.
type cause struct {
	incident.Incident
	// direct says that it happened in the test's own process, and not in one that the test started.
	direct bool
}

type attribution struct {
	owners
	run    *testRun
	causes map[*testlog.Case][]cause
	last   struct {
		key    string
		cases  []*testlog.Case
		direct bool
	}
}

// add fills in an incident's tests.
func (a *attribution) add(happened *incident.Incident) {
	const mostCauses = 20
	// A program may repeat one report without end.
	key := fmt.Sprint(happened.Process, happened.Kind, happened.Frames)
	if a.last.key != key {
		a.last.key = key
		a.last.cases, a.last.direct = a.of(*happened)
	}
	cases, direct := a.last.cases, a.last.direct
	for _, c := range cases {
		if !c.StandIn && c.Name != a.run.uncounted {
			if happened.Tests = append(happened.Tests, c.Title()); happened.Again == "" {
				happened.Again = a.run.alone(c)
			}
		}
		if c.Status == testlog.Passed && happened.Tool != "" && happened.Excuse == "" {
			a.run.log.Attach(c, happened.Report)
		}
		known := a.causes[c]
		// Excused reports must not crowd out the one that matters.
		hasRoom := len(known) < mostCauses || happened.Excuse == "" && len(known) < 2*mostCauses
		if c.Status == testlog.Failed && hasRoom && !slices.ContainsFunc(known, func(other cause) bool { return other.Headline() == happened.Headline() }) {
			a.causes[c] = append(known, cause{*happened, direct && !happened.Caught || tellsOf(c, happened)})
		}
	}
}

// rank is lowest for the likeliest reason of a failure. One from `doubtful` on may be none.
func (c cause) rank() int {
	switch {
	case c.Kind == incident.Hang:
		return 0
	case c.Tool != "" && c.Excuse == "":
		return 1
	case c.Survived:
		return harmless
	case c.direct:
		return 2
	}
	return doubtful
}

// letsTestEnd holds for a report after which the test may still fail a check of its own.
func (c cause) letsTestEnd() bool {
	return c.Tool != "" && (c.Kind == "memory-leak" || c.Kind == "data-race" || !facts.SanitizerNamed(c.Tool).Compiled())
}

// A death test's child crashes on purpose, and its test may fail for another reason.
const doubtful, harmless = 3, 4

// explainFailure makes the likeliest cause the test's message and place.
func (r *testRun) explainFailure(c *testlog.Case, causes []cause) {
	slices.SortStableFunc(causes, func(a, b cause) int { return cmp.Compare(a.rank(), b.rank()) })
	first := causes[0]
	own := testlog.Case{Details: new(*c.Details)}
	own.Locate(func(printed string) (string, bool) { return r.resolve(printed, c.Suite) })
	if first.rank() == harmless || first.rank() == doubtful && own.File != "" {
		return
	}
	message, file, line := first.Headline(), first.File, first.Line
	switch {
	// A failed check often returns early, and so leaks.
	case first.letsTestEnd() && own.File != "" && !strings.Contains(own.Message, "runtime error: "):
		if first.Excuse != "" {
			return
		}
		file, line = own.File, own.Line
		message = fmt.Sprintf("%s:%d: %s; also %s", file, line, own.Message, message)
	case first.Excuse != "":
		message = fmt.Sprintf("it could not go on after the %s %s", first.Excuse, message)
	case first.Kind == incident.Hang && c.Message != "":
		message = c.Message + ": " + message
	case first.Tool == "" && first.Message != "":
		message += ": " + first.Message
	case first.Tool == "" && own.File != "" && own.File == first.File && own.Line == first.Line:
		message += ": " + strings.TrimPrefix(own.Message, first.Function+": ") // a failed assert has said what it is about
	}
	var reports []string
	for _, each := range causes[:min(len(causes), 3)] {
		if each.rank() < doubtful || len(reports) == 0 {
			reports = append(reports, each.Report)
		}
	}
	r.log.Blame(c, testlog.Details{Message: message, File: file, Line: line, Report: strings.Join(reports, "\n\n")})
	fmt.Fprintf(r.w.Log, "\n%s failed: %s\n", c.Title(), message)
	// The sanitizers' findings have been printed already.
	if first.Tool == "" || first.Excuse != "" {
		fmt.Fprintln(r.w.Log, first.Report)
	}
}
