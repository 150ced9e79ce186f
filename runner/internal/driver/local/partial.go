package local

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/near"
	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/cell"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/plan"
)

// KnownTests lists the titles of the tests that earlier runs of the selected cells have seen.
func KnownTests(r Request) (titles []string) {
	picks, _ := r.picks() // a wrong pattern has no tests
	for _, p := range picks {
		titles = append(titles, cell.KnownTests(r.Root, p.cell)...)
	}
	slices.Sort(titles)
	return slices.Compact(titles)
}

func (r Request) checkTest() error {
	_, err := regexp.Compile(r.Test)
	if wrong, ok := errors.AsType[*syntax.Error](err); ok {
		return fmt.Errorf("--test takes a regular expression, and %s has an error: %s: `%s`; for this very text, write --test %s",
			argv.Quote(r.Test), wrong.Code, wrong.Expr, argv.Quote(regexp.QuoteMeta(r.Test)))
	}
	return err
}

// whyLeftOut says why --test need not even build a cell. One that others need runs for their sake.
func (r Request) whyLeftOut(t *task, tasks []*task) string {
	why := cell.WhyNoSelection(t.job, t.cell)
	needed := slices.ContainsFunc(tasks, func(other *task) bool { return other.plan == t.plan && slices.Contains(other.job.Needs, t.job.ID) })
	if r.Test == "" || needed && why == cell.NoTestStep {
		return ""
	}
	return why
}

// setAside keeps a cell's results until it is known that this run has any of its own.
func setAside(root string, c *plan.Cell, out owned.Folder) (end func(restore bool) error, err error) {
	folder := cell.Folder(root, c)
	aside, had := folder.Sub("results-before"), disk.Exists(out.Path())
	if err = aside.Discard(); err == nil && had {
		err = folder.Rename(out.Path(), aside.Path())
	}
	return func(restore bool) error {
		if !restore {
			return aside.Discard()
		}
		if err := out.Discard(); err != nil || !had {
			return err
		}
		return folder.Rename(aside.Path(), out.Path())
	}, err
}

// noTest is the error of a run in which no cell had a test that --test asks for.
func (r Request) noTest(tasks []*task) error {
	var titles []string
	with := map[string]string{}
	for _, t := range tasks {
		if t.status() == result.Failed || t.status() == result.Passed && !t.outcome.Result.Tests.BuildOnly {
			return nil
		}
		if reason := t.outcome.Result.Reason.String(); with[reason] == "" {
			with[reason] = t.cell.ID
		}
		if r.Failed && !t.failed.Whole {
			titles = append(titles, t.failed.Tests...)
		} else if t.outcome.Result.Reason.String() == cell.NoTestFound {
			titles = append(titles, cell.KnownTests(r.Root, t.cell)...)
		}
	}
	pattern := argv.Quote(r.Test)
	switch {
	case with[cell.AllSkipped] != "":
		return fmt.Errorf("no test ran: %s skips those that match %s", with[cell.AllSkipped], pattern)
	case with[cell.OtherShard] != "":
		return fmt.Errorf("%s has no test that matches %s, but another shard has; leave the shard out of the id", with[cell.OtherShard], pattern)
	case with[cell.NoTestFound] != "" && r.Failed:
		return fmt.Errorf("no test that failed last time matches %s%s", pattern, nearestTests(r.Test, titles))
	case with[cell.NoTestFound] != "":
		return fmt.Errorf("no test matches %s%s", pattern, nearestTests(r.Test, titles))
	case with[cell.CannotList] != "":
		return fmt.Errorf("--test cannot choose among the tests of %s: %s; to start one by hand, use `specc shell %[1]s`", argv.Quote(with[cell.CannotList]), cell.CannotList)
	case with[cell.NoTestStep] != "":
		return fmt.Errorf("--test chooses among the tests of a `test` step, and %s has none; to start a program by hand, use `specc shell %[1]s`", argv.Quote(with[cell.NoTestStep]))
	}
	// The cells that passed were only needed by those that have the tests.
	if i := slices.IndexFunc(tasks, func(t *task) bool { return t.status() == result.Skipped }); i >= 0 {
		return fmt.Errorf("no test ran: %s was skipped: %s", tasks[i].cell.ID, tasks[i].outcome.Result.Reason)
	}
	return nil
}

func nearestTests(pattern string, titles []string) string {
	slices.Sort(titles)
	titles = slices.Compact(titles)
	// A title that the pattern matches is one that an earlier run had, and this one has not.
	if matcher, err := regexp.Compile(pattern); err == nil {
		titles = slices.DeleteFunc(titles, matcher.MatchString)
	}
	if slices.ContainsFunc(titles, func(title string) bool { return strings.Contains(title, pattern) }) {
		return "; it is a regular expression, so for this very text write --test " + argv.Quote(regexp.QuoteMeta(pattern))
	}
	word := strings.NewReplacer(`\`, "", "^", "", "$", "", ".*", "", "*", "").Replace(pattern)
	if nearest := near.Names(word, titles); len(nearest) > 0 {
		return "; did you mean " + quoted(nearest, " or ") + "?"
	}
	const most = 5
	switch {
	case len(titles) == 0:
		return ""
	case len(titles) > most:
		return fmt.Sprintf("; the tests are %s and %d more", quoted(titles[:most], ", "), len(titles)-most)
	}
	return "; the tests are " + quoted(titles, ", ")
}

func quoted(names []string, separator string) string {
	return `"` + result.Printable(strings.Join(names, `"`+separator+`"`)) + `"`
}
