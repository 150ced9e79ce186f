package buildsys

import (
	"path"
	"slices"
	"strings"

	"example.com/specc/runner/internal/format/finding"
	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/instrument/incident"
)

// owners finds the tests in which an incident happened.
type owners struct {
	log      *testlog.Log
	origins  *incident.Origins
	commands func() *commandIndex
}

// of also says whether the incident was in the test's own process.
func (o owners) of(happened incident.Incident) (cases []*testlog.Case, direct bool) {
	starters := o.origins.Of(happened.Process)
	if len(starters) == 0 && happened.Program != "" {
		starters = []incident.Starter{{Args: words(happened.Program)}}
	}
	if cases, direct = o.commands().find(starters); len(cases) > 0 {
		return cases, direct
	}
	// A child that was forked, as a death test is, has its parent's command line.
	direct = len(starters) < 2 || starters[0].Args[0] != starters[1].Args[0]
	cases = o.byStack(happened)
	failed := slices.Collect(o.log.With(testlog.Failed))
	stopped := slices.DeleteFunc(slices.Clone(failed), func(c *testlog.Case) bool { return !c.StandIn && !c.Aborted || !mayBeIn(c, happened) })
	running := slices.DeleteFunc(slices.Clone(failed), func(c *testlog.Case) bool { return !strings.HasPrefix(c.Message, stillRunning) })
	switch {
	case len(cases) > 0 && cases[0].Status == testlog.Failed:
		return cases, direct
	// At the step's end, cargo's and Go's tests are known by their names alone.
	case happened.Kind == incident.Hang && len(running) > 0:
		return preferring(running, func(c *testlog.Case) bool {
			top, _, _ := strings.Cut(c.Name, "/")
			return slices.ContainsFunc(happened.Frames, func(frame finding.Frame) bool { return strings.HasSuffix(frame.Function, top) })
		}), direct
	case len(stopped) == 1:
		return append(cases, stopped...), direct
	// A script has made way for a program that its command does not name.
	case len(cases) == 0 && len(failed) == 1 && (o.log.Total() == 1 || len(o.commands().all) > 0 && !happened.Survived):
		return failed, direct && o.log.Total() == 1
	}
	return cases, direct
}

// mayBeIn holds unless a test belongs to another of cargo's programs or of Go's packages.
func mayBeIn(c *testlog.Case, happened incident.Incident) bool {
	suite, _, _ := strings.Cut(path.Base(c.Suite), " (")
	program := strings.TrimSuffix(happened.Program, ".exe")
	if name, isGo := strings.CutSuffix(program, ".test"); isGo && c.Suite != "" {
		return name == suite
	}
	if name, hash, _ := strings.Cut(program, "-"); len(hash) == 16 && c.Suite != "" {
		return name == suite
	}
	return true
}

// byStack finds the tests whose functions are in the incident's stacks.
func (o owners) byStack(happened incident.Incident) (cases []*testlog.Case) {
	for _, c := range o.log.All() {
		if c.Status == testlog.Skipped || !mayBeIn(c, happened) {
			continue
		}
		inStack := func(name string) bool {
			top, _, _ := strings.Cut(name, "/")
			return slices.ContainsFunc(happened.Frames, func(frame finding.Frame) bool { return isTestFunction(frame.Function, c.Suite, top) })
		}
		if c.StandIn && c.Details != nil && !happened.Survived {
			if at := slices.IndexFunc(c.Suspects, inStack); at >= 0 {
				c.Name, c.StandIn = c.Suspects[at], false
			}
		}
		if inStack(c.Name) {
			cases = append(cases, c)
		}
	}
	// A stack does not tell Go's subtests apart.
	cases = preferring(cases, func(c *testlog.Case) bool { return c.Status == testlog.Failed })
	if len(cases) > 0 && cases[0].Status != testlog.Failed {
		return cases[:1]
	}
	return preferring(cases, func(c *testlog.Case) bool { return strings.Contains(c.Output, "race detected during") })
}

// isTestFunction knows how Go, Rust and GoogleTest name a test's function, and those inside it.
func isTestFunction(function, suite, name string) bool {
	if !strings.Contains(function, name) {
		return false
	}
	crate, _, _ := strings.Cut(suite, " (")
	return strings.HasPrefix(function+".", suite+"."+name+".") || strings.HasPrefix(function+".", suite+"_test."+name+".") ||
		strings.HasPrefix(function+"::", crate+"::"+name+"::") || strings.Contains(function, suite+"_"+name+"_Test::")
}
