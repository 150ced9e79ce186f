package testlog

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"
)

// GoTest reads go test -json. A test with subtests counts as those.
type GoTest struct {
	log  *Log
	text io.Writer
	open map[goName]*goProgress
	// Broken says that a package's tests did not compile.
	Broken bool
}

// goName is a test, or with an empty test its package.
type goName struct{ pkg, test string }

type goProgress struct {
	output                         Excerpt
	hasChild, childFailed, waiting bool
	// Of a package: crashed says that its program did, and finished that it got to its last line.
	crashed, finished bool
	// Of a test: reported says that it has printed its verdict, and cutOff that go test's own line came instead.
	reported, cutOff bool
}

// NewGoTest reads into log, and writes the events to text as people know them.
func NewGoTest(log *Log, text io.Writer) *GoTest {
	return &GoTest{log: log, text: text, open: map[goName]*goProgress{}}
}

// Line takes the next line of output.
func (g *GoTest) Line(line []byte) {
	var event struct {
		Action, Package, Test, Output, FailedBuild string
		Elapsed                                    float32
	}
	if !bytes.HasPrefix(line, []byte("{")) || json.Unmarshal(line, &event) != nil {
		_, _ = g.text.Write(append(slices.Clip(line), '\n')) // the verdicts do not depend on the log
		return
	}
	name := goName{event.Package, event.Test}
	switch event.Action {
	case "output", "build-output":
		g.output(name, event.Output)
	case "run", "cont", "pause":
		g.progress(name).waiting = event.Action == "pause"
		g.parent(name).hasChild = true
		g.progress(goName{pkg: name.pkg}).finished = false
	case "pass":
		// go test gives the package's verdict to the test that was running.
		if g.progress(name).cutOff {
			name.test = ""
		}
		g.end(name, Passed, event.Elapsed)
	case "skip":
		g.end(name, Skipped, event.Elapsed)
	case "fail":
		if event.FailedBuild != "" || g.progress(name).output.says("[build failed]") {
			g.Broken = true
			delete(g.open, name)
			return
		}
		g.end(name, Failed, event.Elapsed)
	}
}

func (e *Excerpt) says(text string) bool { return bytes.Contains(e.tail, []byte(text)) }

func (g *GoTest) progress(name goName) *goProgress {
	progress := g.open[name]
	if progress == nil {
		progress = &goProgress{}
		// Parallel tests all start before any ends, but those that wait hold little.
		if len(g.open) < 64*mostRunning {
			g.open[name] = progress
		}
	}
	return progress
}

// parent is the nearest open test above, or the package. A subtest's own name may hold slashes.
func (g *GoTest) parent(name goName) *goProgress {
	for name.test != "" {
		name.test = name.test[:max(0, strings.LastIndexByte(name.test, '/'))]
		if progress := g.open[name]; progress != nil {
			return progress
		}
	}
	return g.progress(name)
}

func (g *GoTest) output(name goName, text string) {
	if strings.HasSuffix(text, "PASS\n") || text == "FAIL\n" {
		g.progress(goName{pkg: name.pkg}).finished = true
	}
	if strings.Contains(text, "--- PASS: ") {
		progress := g.progress(name)
		progress.reported, progress.cutOff = true, false
	}
	if trimmed := strings.TrimLeft(text, " "); strings.HasPrefix(text, "=== ") || strings.HasPrefix(trimmed, "--- PASS: ") || text == "PASS\n" {
		return
	}
	_, _ = io.WriteString(g.text, text)
	if progress := g.progress(name); strings.Contains(text, "ok  \t"+name.pkg+"\t") && !progress.reported {
		progress.cutOff = true
	}
	if strings.HasPrefix(text, "panic: ") || strings.HasPrefix(text, "fatal error: ") {
		g.progress(goName{pkg: name.pkg}).crashed = true
	}
	g.progress(name).output.Add([]byte(strings.TrimSuffix(text, "\n")))
}

func (g *GoTest) end(name goName, status Status, elapsed float32) {
	progress := g.progress(name)
	if name.test == "" {
		g.endPackage(name.pkg, status, progress)
		return
	}
	delete(g.open, name)
	c := Case{Suite: name.pkg, Name: name.test, Status: status, Seconds: elapsed, StandIn: progress.hasChild}
	if status == Failed {
		g.parent(name).childFailed = true
		c.Details = &Details{Output: progress.output.String()}
	}
	if !progress.hasChild || status == Failed && !progress.childFailed {
		g.log.Add(c)
	}
}

// endPackage blames a crash on the tests that were running, or else on the package.
func (g *GoTest) endPackage(pkg string, status Status, progress *goProgress) {
	for _, name := range g.running() {
		// go test guards against os.Exit(0), but not against C's exit or the system call.
		if name.pkg == pkg && status == Passed && !progress.finished && !strings.HasPrefix(name.test, "Benchmark") {
			g.log.Add(Case{Suite: pkg, Name: name.test, Status: Failed, Aborted: true, Details: &Details{
				Message: "the test program exited early with status 0", Output: g.progress(name).output.String(),
			}})
		} else if name.pkg == pkg && status == Failed {
			progress.crashed, progress.childFailed = true, true
			g.end(name, Failed, 0)
		}
	}
	for name := range g.open {
		if name.pkg == pkg {
			delete(g.open, name)
		}
	}
	if status != Failed {
		return
	}
	if !progress.childFailed {
		g.log.Add(Case{Suite: pkg, Name: pkg, Status: Failed, StandIn: true, Details: &Details{Output: progress.output.String()}})
	}
	for c := range g.log.With(Failed) {
		c.Aborted = c.Aborted || c.Suite == pkg && (progress.crashed || !progress.childFailed)
	}
}

func (g *GoTest) running() []goName {
	var names []goName
	for name, progress := range g.open {
		if name.test != "" && !progress.waiting && !g.hasOpenChild(name, progress) {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b goName) int { return strings.Compare(a.pkg+a.test, b.pkg+b.test) })
	return names
}

func (g *GoTest) hasOpenChild(name goName, progress *goProgress) bool {
	if progress.hasChild {
		for other := range g.open {
			if other.pkg == name.pkg && strings.HasPrefix(other.test, name.test+"/") {
				return true
			}
		}
	}
	return false
}

// End says that the output is over.
func (g *GoTest) End() {}

// Running names the tests that started and did not end.
func (g *GoTest) Running() []string {
	var tests []string
	for _, name := range g.running() {
		tests = append(tests, name.test)
	}
	return tests
}
