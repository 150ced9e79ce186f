package testlog

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// TAP reads the Test Anything Protocol. Subtests are indented, and are left
// to the line that sums them up.
type TAP struct {
	log     *Log
	planned int // -1 without a plan
	points  int // since the last plan was met
	faults  Excerpt
	failed  *Case
	output  Excerpt
	last    string
}

// NewTAP reads into log.
func NewTAP(log *Log) *TAP { return &TAP{log: log, planned: -1} }

// Line takes the next line of output.
func (t *TAP) Line(line []byte) {
	line = Plain(line)
	rest, negated := bytes.CutPrefix(line, []byte("not "))
	switch {
	case bytes.HasPrefix(rest, []byte("ok ")) || string(rest) == "ok":
		t.point(string(rest[len("ok"):]), !negated)
	case bytes.HasPrefix(line, []byte("1..")):
		t.plan(string(line[len("1.."):]))
	case bytes.HasPrefix(line, []byte("Bail out!")):
		t.faults.Add(line)
	case t.failed != nil:
		t.diagnostic(line)
	}
}

func (t *TAP) point(text string, ok bool) {
	t.explain()
	t.points++
	number, description, _ := strings.Cut(strings.TrimSpace(text), " ")
	if strings.Trim(number, "0123456789") != "" {
		description = text
	}
	name, directive := cutDirective(description)
	name = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(name), "-"))
	c := Case{Name: cmp.Or(strings.ReplaceAll(name, `\#`, "#"), "test "+strconv.Itoa(t.log.Total()+1))}
	switch word := strings.ToUpper(directive[:min(len(directive), 4)]); {
	case word == "SKIP" && ok, word == "TODO" && !ok:
		c.Status, c.Details = Skipped, &Details{Message: directive}
	case !ok:
		c.Status = Failed
	}
	t.last = c.Name
	if kept := t.log.Add(c); c.Status == Failed {
		t.failed = kept
	}
}

// cutDirective splits at the first # that is not escaped and starts SKIP or TODO.
func cutDirective(description string) (name, directive string) {
	for i := range len(description) {
		if description[i] != '#' || i > 0 && description[i-1] == '\\' {
			continue
		}
		rest := strings.TrimSpace(description[i+1:])
		if word := strings.ToUpper(rest[:min(len(rest), 4)]); word == "SKIP" || word == "TODO" {
			return description[:i], rest
		}
	}
	return description, ""
}

// plan allows for several programs in a row, each with its plan first or last.
func (t *TAP) plan(text string) {
	number, _, _ := strings.Cut(text, "#")
	count, err := strconv.Atoi(strings.TrimSpace(number))
	if err != nil || count < 0 {
		return
	}
	if t.planned >= 0 && t.points != t.planned+count {
		t.checkPlan()
	} else if t.planned >= 0 {
		t.points -= t.planned
	}
	if t.planned = count; t.points > 0 {
		t.checkPlan()
	}
}

func (t *TAP) checkPlan() {
	if t.planned >= 0 && t.planned != t.points {
		t.faults.Add(fmt.Appendf(nil, "%d tests were planned, and %d ran", t.planned, t.points))
	}
	t.planned, t.points = -1, 0
}

// diagnostic takes a comment or a line of YAML that follows a failure.
func (t *TAP) diagnostic(line []byte) {
	t.output.Add(line)
	if !bytes.HasPrefix(line, []byte(" ")) {
		return
	}
	key, value, _ := strings.Cut(strings.TrimSpace(string(line)), ": ")
	switch value = clip(strings.Trim(value, ` "'`), longestMessage); key {
	case "message":
		t.failed.Message = value
	case "file":
		t.failed.File = value
	case "line":
		t.failed.Line, _ = strconv.Atoi(value) // anything else is no line
	}
}

func (t *TAP) explain() {
	if t.failed != nil {
		t.log.Explain(t.failed, t.output.String())
		t.failed, t.output = nil, Excerpt{}
	}
}

// End says that the output is over. A broken plan is a failure, because the
// missing tests may be the ones that crashed.
func (t *TAP) End() {
	t.explain()
	t.checkPlan()
	if faults := t.faults.String(); faults != "" {
		first, _, _ := strings.Cut(faults, "\n")
		t.log.Add(Case{Name: "TAP stream", Status: Failed, StandIn: true, Details: &Details{Message: first, Output: faults}})
	}
}

// Running describes the test in progress. TAP names a test only when it ends.
func (t *TAP) Running() []string {
	if t.last == "" {
		return nil
	}
	return []string{"the test after " + t.last}
}
