package testlog

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Libtest reads cargo test, with its standard error among its output.
type Libtest struct {
	log     *Log
	program libtestProgram
	// Unfinished names the tests that a program had started when it stopped.
	// libtest prints a name only with its verdict, unless it has one thread.
	Unfinished func(program string, ended map[string]*Case) []string
	// SkipCustom leaves out the passes of programs that have no libtest harness.
	SkipCustom bool
	afterBlank bool
	// cutOff is the programs that left tests without a verdict. One may only have been
	// waiting for a cargo test of its own, so they are judged at the end.
	cutOff []libtestProgram
}

// libtestProgram is the test program whose output is coming in.
type libtestProgram struct {
	suite, path string
	// A crate's doctests may come as several runs.
	harness, inRun, failed bool
	// genuine says that the run began as libtest's do, and so owes a summary.
	genuine   bool
	announced int // how many tests the run has
	counts    [Flaky]int
	ended     map[string]*Case
	pending   string // a test whose own output has come before its verdict
	explained *Case
	output    Excerpt
}

// NewLibtest reads into log.
func NewLibtest(log *Log) *Libtest {
	return &Libtest{log: log, Unfinished: func(string, map[string]*Case) []string { return nil }}
}

var libtestHeading = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("^     Running (?:unittests )?(\\S.*) \\((.+)\\)$|^   Doc-tests (\\S+)$|^     Running `(.*[/\\\\]deps[/\\\\][\\w-]+-[0-9a-f]{16}(?:\\.exe)?)(?: .*)?`$")
})

// headingIn finds cargo's line for a test program, which follows whatever the last one printed without an end of line.
func headingIn(line []byte) []string {
	for _, start := range []string{"     Running ", "   Doc-tests "} {
		if i := bytes.Index(line, []byte(start)); i >= 0 {
			return libtestHeading().FindStringSubmatch(string(line[i:]))
		}
	}
	return nil
}

// announced reads "running 3 tests".
func announced(line []byte) (count int, ok bool) {
	rest, ok := bytes.CutPrefix(line, []byte("running "))
	if !ok {
		return 0, false
	}
	number, noun, _ := strings.Cut(string(rest), " ")
	count, err := strconv.Atoi(number)
	return count, err == nil && (noun == "tests" || noun == "test")
}

// Line takes the next line of output.
func (l *Libtest) Line(line []byte) {
	line = Plain(line)
	has := func(prefix string) bool { return bytes.HasPrefix(line, []byte(prefix)) }
	p := &l.program
	afterBlank := l.afterBlank
	l.afterBlank = len(line) == 0
	switch count, announces := announced(line); {
	case l.heading(line):
	case announces && !p.inRun:
		p.announced, p.genuine = count, afterBlank
		p.harness, p.inRun, p.counts, p.ended = true, true, [Flaky]int{}, map[string]*Case{}
	case has("test result: ") && p.inRun:
		l.summary(string(line))
	case has("test result: ") && len(l.cutOff) > 0:
		l.endProgram()
		l.program, l.cutOff = l.cutOff[len(l.cutOff)-1], l.cutOff[:len(l.cutOff)-1]
		l.summary(string(line))
	case has("error: test failed, to rerun pass") || has("error: doctest failed, to rerun pass"):
		l.programFailed()
	case has("---- ") && bytes.HasSuffix(line, []byte(" stdout ----")):
		l.explain()
		p.explained = p.ended[testName(strings.TrimSuffix(string(line[len("---- "):]), " stdout ----"))]
	case string(line) == "failures:":
		l.explain()
	case has("test ") && p.inRun && p.explained == nil && bytes.Contains(line, []byte(" ... ")):
		name, verdict, _ := strings.Cut(string(line[len("test "):]), " ... ")
		p.pending = testName(name)
		l.verdict(verdict)
	case p.pending != "" && (string(line) == "ok" || string(line) == "FAILED"):
		l.verdict(string(line))
	default:
		p.output.Add(line)
	}
}

func testName(printed string) string {
	for _, mode := range []string{" - should panic", " - compile fail", " - compile"} {
		printed = strings.TrimSuffix(printed, mode)
	}
	return printed
}

func (l *Libtest) heading(line []byte) bool {
	match := headingIn(line)
	if match == nil {
		return false
	}
	if start, _, named := bytes.Cut(line, []byte(" ... ")); named && l.program.inRun && bytes.HasPrefix(start, []byte("test ")) {
		l.program.pending = testName(string(start[len("test "):]))
	}
	l.endProgram()
	l.program = libtestProgram{suite: match[3] + " (doc)"}
	if path := cmp.Or(match[2], match[4]); path != "" {
		file := path[strings.LastIndexAny(path, `/\`)+1:]
		l.program.suite, l.program.path = file[:max(0, strings.LastIndexByte(file, '-'))], path
		if strings.HasSuffix(match[1], "main.rs") { // it may share its name with a library
			l.program.suite += " (bin)"
		}
	}
	return true
}

func (l *Libtest) verdict(text string) {
	p := &l.program
	c := Case{Suite: p.suite, Name: p.pending}
	switch word, reason, _ := strings.Cut(text, " "); word {
	case "ok", "bench:":
	case "FAILED":
		c.Status, p.failed = Failed, true
	case "ignored", "ignored,":
		c.Status, c.Details = Skipped, &Details{Message: reason}
	case "error:": // cargo's, after a crash
		l.Line([]byte(text))
		return
	default:
		p.output.Add([]byte(text))
		return
	}
	p.pending = ""
	p.counts[c.Status]++
	if kept := l.log.Add(c); kept != nil {
		p.ended[kept.Name] = kept
	}
}

// summary adds the tests whose lines were garbled by other output, or left out by --quiet.
func (l *Libtest) summary(line string) {
	l.explain()
	p := &l.program
	var word string
	var counts [Flaky]int
	var measured int
	read, _ := fmt.Sscanf(line, "test result: %s %d passed; %d failed; %d ignored; %d measured", &word, &counts[Passed], &counts[Failed], &counts[Skipped], &measured)
	if read < 4 {
		p.genuine = false
		return
	}
	// This is the summary of a program that a test has started, or under --quiet of the next one.
	if p.genuine && word == "ok." && counts[Passed]+counts[Skipped]+measured != p.announced {
		return
	}
	for status, count := range counts {
		missing := max(0, count-p.counts[status])
		if Status(status) == Failed && missing > 0 {
			l.log.Add(Case{Suite: p.suite, Name: cmp.Or(p.pending, "a test"), Status: Failed, StandIn: true, Aborted: true})
			p.failed = true
			missing--
		}
		l.log.unlisted[status] += missing
	}
	p.inRun, p.pending = false, ""
}

func (l *Libtest) explain() {
	if p := &l.program; p.explained != nil {
		l.log.Explain(p.explained, p.output.String())
		p.explained = nil
	}
	l.program.output = Excerpt{}
}

// programFailed takes cargo's word for a program that crashed, or failed after its tests.
func (l *Libtest) programFailed() {
	p := &l.program
	if !p.failed || p.inRun {
		l.blame("crashed")
	}
}

// blame fails the test in which the program stopped, or the program if that is not known.
func (l *Libtest) blame(how string) {
	p := &l.program
	c := Case{Suite: p.suite, Name: cmp.Or(p.suite, "cargo test"), Status: Failed, StandIn: true, Aborted: true, Details: &Details{Output: p.output.String()}}
	if running := l.Running(); p.inRun && len(running) == 1 {
		c.Name, c.StandIn, c.Message = running[0], false, "the test program "+how
	} else if p.inRun && len(running) > 1 {
		c.Message, c.Suspects = how+" in one of "+strings.Join(running, ", "), running
	} else if p.inRun {
		c.Message = "a test program " + how
	}
	l.log.Add(c)
	p.failed, p.inRun, p.pending = true, false, ""
}

// endProgram counts a program without a harness as one test.
func (l *Libtest) endProgram() {
	p := &l.program
	if done := p.counts[Passed] + p.counts[Failed] + p.counts[Skipped]; p.inRun && p.genuine && done < p.announced {
		l.cutOff = append(l.cutOff[max(0, len(l.cutOff)-mostRunning):], *p)
	} else if p.path != "" && !p.harness && !p.failed && !l.SkipCustom {
		l.log.Add(Case{Suite: p.suite, Name: p.suite})
	}
	l.program = libtestProgram{}
}

// End says that cargo has run to its end. It takes any program for passed whose status is 0.
func (l *Libtest) End() {
	l.endProgram()
	for _, l.program = range l.cutOff {
		l.blame("exited early with status 0")
	}
	l.cutOff = nil
}

// Running names the tests that started and did not end.
func (l *Libtest) Running() []string {
	p := &l.program
	if p.pending != "" {
		return []string{p.pending}
	}
	if p.inRun && p.path != "" {
		if names := l.Unfinished(p.path, p.ended); len(names) > 0 {
			return names
		}
	}
	if p.suite == "" {
		return nil
	}
	return []string{p.suite}
}
