package buildsys

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/workspace"
)

const junitFileName, reportsRecord = "junit.xml", "test-reports"

// Reports names the files in $SPECC_OUT that list tests: junit.xml, and those of scripts that a test step has read.
func Reports(w workspace.Workspace) ([]string, error) {
	files := []string{junitFileName}
	_, err := w.Load(reportsRecord, &files)
	return files, err
}

func (r *testRun) rememberReport(file string) error {
	files, err := Reports(r.w)
	if err != nil || !disk.Within(r.w.Out.Path(), file) {
		return err
	}
	return r.w.Save(reportsRecord, append(files, file))
}

// mostNamed bounds the failed and the flaky tests that a result names. junit.xml has the rest.
const mostNamed = 100

// record adds the step's tests to the cell's result and to junit.xml.
func (r *testRun) record(elapsed time.Duration) error {
	tests := &r.w.Result.Tests
	tests.Failed += r.log.Count(testlog.Failed)
	tests.Skipped += r.log.Count(testlog.Skipped)
	tests.Flaky += r.log.Count(testlog.Flaky)
	if r.uncounted == "" {
		tests.Passed += r.log.Count(testlog.Passed)
	} else {
		tests.Unknown = true
	}
	for c := range r.log.With(testlog.Failed) {
		if len(tests.Failures) < mostNamed {
			c.Locate(func(printed string) (string, bool) { return r.resolve(printed, c.Suite) })
			tests.Failures = append(tests.Failures, result.TestFailure{Name: c.Title(), Message: c.Message, File: c.File, Line: c.Line, Report: c.Report, Again: r.alone(c)})
		}
	}
	for c := range r.log.With(testlog.Flaky) {
		if len(tests.FlakyNames) < mostNamed {
			tests.FlakyNames = append(tests.FlakyNames, c.Title())
		}
	}
	if unlisted := r.log.Unlisted(); unlisted > 0 {
		r.w.Note("%d tests are counted, but not listed in junit.xml", unlisted)
	}
	return r.writeJUnit(elapsed)
}

// junitTotals are the counts of all steps so far. Unlike the result's, they
// take a run that could not be counted for one test.
type junitTotals struct{ Tests, Failures, Skipped int }

// writeJUnit keeps each step's suite in Scratch, so that a later step need not read it back.
func (r *testRun) writeJUnit(elapsed time.Duration) error {
	const suitesFile = "junit-suites.xml"
	w := r.w
	var totals junitTotals
	if _, err := w.Load("junit-totals", &totals); err != nil {
		return err
	}
	totals.Tests += r.log.Total()
	totals.Failures += r.log.Count(testlog.Failed)
	totals.Skipped += r.log.Count(testlog.Skipped)

	suites, err := w.Scratch.OpenLog(suitesFile)
	if err != nil {
		return err
	}
	if err := errors.Join(r.log.WriteSuite(suites, cmp.Or(r.suite, w.Cell.ID), elapsed.Seconds()), suites.Close()); err != nil {
		return err
	}
	if suites, err = os.Open(w.Scratch.Path(suitesFile)); err != nil {
		return err
	}
	defer suites.Close()
	junit, err := w.Out.Create(junitFileName, 0o666)
	if err != nil {
		return err
	}
	_, headErr := fmt.Fprintf(junit, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites tests=\"%d\" failures=\"%d\" errors=\"0\" skipped=\"%d\">\n", totals.Tests, totals.Failures, totals.Skipped)
	_, bodyErr := io.Copy(junit, suites)
	_, endErr := io.WriteString(junit, "</testsuites>\n")
	return errors.Join(headErr, bodyErr, endErr, junit.Close(), w.Save("junit-totals", totals))
}
