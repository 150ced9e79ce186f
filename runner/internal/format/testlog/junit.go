package testlog

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"html"
	"io"
	"strconv"
	"strings"
)

func isJUnit(element string) bool {
	switch element {
	case "testsuites", "testsuite", "testcase", "failure", "error", "skipped", "flakyFailure", "flakyError", "property":
		return true
	}
	return false
}

// ReadJUnit adds the tests of a JUnit report, which other output may surround.
// A report that breaks off is a failure, because the rest may hold one.
func ReadJUnit(log *Log, report io.Reader) error {
	r := junitReader{log: log, scanner: newScanner(report)}
	for {
		t, err := r.next()
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			break
		}
		if err != nil {
			return err
		}
		if t.opens {
			r.open(t)
		}
		if t.closes {
			r.close(t.name)
		}
	}
	if r.depth > 0 || r.current != nil {
		log.Add(Case{Name: "JUnit report", Status: Failed, StandIn: true, Details: &Details{Message: "the report breaks off before its end"}})
	}
	return nil
}

type junitReader struct {
	scanner
	log     *Log
	depth   int
	suite   string
	current *Case
	output  Excerpt
	// Each test is read into these, and the log copies what it keeps.
	test    Case
	details Details
}

func (r *junitReader) open(t tag) {
	c, get := r.current, t.attributes
	switch {
	case t.name == "testsuites":
		r.depth++
	case t.name == "testsuite":
		r.depth++
		r.suite = get["name"]
	case t.name == "testcase":
		r.close(t.name)
		line, _ := strconv.Atoi(cmp.Or(get["line"], "0")) // anything else is no line
		r.test = Case{
			Suite: cmp.Or(get["classname"], r.suite), Name: get["name"], Seconds: seconds(cmp.Or(get["time"], "0")),
			Status: statusAttribute(get), Details: &r.details,
		}
		r.current, r.details, r.output = &r.test, Details{File: get["file"], Line: line}, Excerpt{}
	case c == nil && t.name == "error" && r.depth > 0:
		r.log.Add(Case{Name: r.suite, Status: Failed, StandIn: true, Details: &Details{Message: get["message"]}})
	case c == nil:
	case t.name == "failure" || t.name == "error":
		c.Status, c.Message = Failed, cmp.Or(c.Message, get["message"])
		r.text = &r.output
	case t.name == "skipped" && c.Status != Failed:
		c.Status, c.Message = Skipped, get["message"]
		// CTest writes a test that it could not start as skipped.
		if c.Message == "Unable to find executable" || c.Message == "Fixture dependency failed" || c.Message == "Required Files Missing" {
			c.Status = Failed
		}
	case (t.name == "flakyFailure" || t.name == "flakyError") && c.Status == Passed:
		c.Status, c.Message = Flaky, get["message"]
	case (t.name == "system-out" || t.name == "system-err") && c.Status == Failed:
		r.text = &r.output
	}
}

// statusAttribute reads the attributes that GoogleTest and CTest add.
func statusAttribute(attributes map[string]string) Status {
	switch status := attributes["status"]; {
	case status == "fail" || status == "failed":
		return Failed
	case status == "notrun" || status == "disabled" || attributes["result"] == "skipped":
		return Skipped
	}
	return Passed
}

func (r *junitReader) close(element string) {
	r.text = nil
	switch {
	case element == "testsuites" || element == "testsuite":
		r.depth = max(0, r.depth-1)
	case element == "testcase" && r.current != nil:
		r.current.Output = r.output.String()
		r.log.Add(*r.current)
		r.current = nil
	}
}

// WriteSuite writes the log as one testsuite element.
func (l *Log) WriteSuite(to io.Writer, name string, elapsed float64) error {
	out := bufio.NewWriter(to)
	fmt.Fprintf(out, `  <testsuite name="%s" tests="%d" failures="%d" errors="0" skipped="%d" time="%.3f">`+"\n",
		escape(name), l.Total(), l.Count(Failed), l.Count(Skipped), elapsed)
	for _, c := range l.cases {
		c.writeJUnit(out, name)
	}
	fmt.Fprintln(out, "  </testsuite>")
	return out.Flush()
}

func (c *Case) writeJUnit(out io.Writer, suite string) {
	details := cmp.Or(c.Details, &Details{})
	fmt.Fprintf(out, `    <testcase classname="%s" name="%s" time="%.3f"`, escape(cmp.Or(c.Suite, suite)), escape(c.Name), c.Seconds)
	if details.File != "" {
		fmt.Fprintf(out, ` file="%s" line="%d"`, escape(details.File), details.Line)
	}
	if c.Status == Passed && details.Report == "" {
		fmt.Fprintln(out, "/>")
		return
	} else if c.Status == Passed {
		fmt.Fprintf(out, ">\n      <system-err>%s</system-err>\n    </testcase>\n", escape(details.Report))
		return
	}
	text := details.Output
	if details.Report != "" {
		text = strings.TrimSpace(details.Report + "\n\n" + text)
	}
	// flakyFailure is Maven Surefire's, which most viewers know.
	element := [...]string{Failed: "failure", Skipped: "skipped", Flaky: "flakyFailure"}[c.Status]
	fmt.Fprintf(out, ">\n      <%s message=\"%s\">%s</%[1]s>\n    </testcase>\n", element, escape(details.Message), escape(text))
}

// escape also replaces the characters that XML has no way to write.
func escape(text string) string {
	return html.EscapeString(strings.Map(func(r rune) rune {
		if r < ' ' && r != '\t' && r != '\n' || r == 0xFFFE || r == 0xFFFF {
			return '\uFFFD'
		}
		return r
	}, text))
}
