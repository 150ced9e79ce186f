package buildsys

import (
	"context"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/instrument/incident"
	"example.com/specc/runner/internal/toolchain/launch"
)

// owners finds the tests in which an incident happened.
type owners struct {
	log     *testlog.Log
	origins *incident.Origins
	// commands is how the driver starts each test that is a program of its own, by the test's name.
	commands func() map[string]incident.Starter
}

// of also says whether the incident was in the test's own process.
func (o owners) of(happened incident.Incident) (cases []*testlog.Case, direct bool) {
	starters := o.origins.Of(happened.Process)
	if len(o.commands()) > 0 {
		if cases, direct = o.byCommand(starters, happened.Program); len(cases) > 0 {
			return cases, direct
		}
	}
	// A child that was forked, as a death test is, has its parent's command line.
	direct = len(starters) < 2 || starters[0].Args[0] != starters[1].Args[0]
	cases = o.byStack(happened)
	failed := slices.Collect(o.log.With(testlog.Failed))
	stopped := slices.DeleteFunc(slices.Clone(failed), func(c *testlog.Case) bool { return !c.StandIn && !c.Aborted || !mayBeIn(c, happened) })
	switch {
	case len(cases) > 0 && cases[0].Status == testlog.Failed:
		return cases, direct
	case len(stopped) == 1:
		return append(cases, stopped...), direct
	case len(cases) == 0 && len(failed) == 1 && (o.log.Total() == 1 || len(o.commands()) > 0):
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

// byCommand finds the test whose command is most like that of the process or an ancestor.
func (o owners) byCommand(starters []incident.Starter, program string) (cases []*testlog.Case, direct bool) {
	if len(starters) == 0 && program != "" {
		starters = []incident.Starter{{Args: []string{program}}}
	}
	best := 0
	for _, c := range o.log.All() {
		command, listed := o.commands()[programOf(c)]
		if !listed || c.Status == testlog.Skipped {
			continue
		}
		for depth, starter := range starters {
			score := 4 * likeness(command.Args, starter.Args)
			if score > 0 && starter.Dir == command.Dir {
				score += 2
			}
			if score > 0 && c.Status == testlog.Failed {
				score++
			}
			if score > best {
				best, cases, direct = score, nil, depth == 0 || isScript(starters[1:depth+1])
			}
			if score == best && score > 0 && !slices.Contains(cases, c) {
				cases = append(cases, c)
			}
		}
	}
	// Of several passed tests that look alike, any may be the one. The cases of one program's TAP are that program.
	if len(cases) > 1 && cases[0].Status != testlog.Failed && programOf(cases[0]) != programOf(cases[len(cases)-1]) {
		return nil, false
	}
	return cases, direct
}

// programOf is the name of the program's test: under Automake each of its results is a case.
func programOf(c *testlog.Case) string {
	if c.Suite != "" {
		return c.Suite
	}
	return c.Name
}

// isScript reports whether only shells and their like stand between a test and its program.
func isScript(starters []incident.Starter) bool {
	return !slices.ContainsFunc(starters, func(s incident.Starter) bool {
		return !slices.Contains(words("sh", "bash", "dash", "env", "cmake", "timeout"), filepath.Base(s.Args[0]))
	})
}

// likeness is highest where a process runs a test's very command, and 0 where it has nothing to do with it.
func likeness(command, running []string) int {
	plain := func(args []string) []string {
		var plain []string
		for _, arg := range args {
			plain = append(plain, strings.TrimSuffix(strings.TrimSuffix(arg, launch.Suffix), ".exe"))
		}
		return plain
	}
	command, running = plain(command), plain(running)
	// An interpreter or a launcher may stand in front, and the end of a long command is lost.
	want, have := "\x00"+strings.Join(command, "\x00"), "\x00"+strings.Join(running, "\x00")
	if strings.HasSuffix(have, want) || len(have) > incident.LongestCommand-20 && strings.HasPrefix(want, have) {
		return 4
	}
	if command[0] == automakeName && strings.Contains(have, want+"\x00") {
		return 4
	}
	// A shell or env has made way for the program.
	mentioned := strings.FieldsFunc(want, func(r rune) bool { return strings.ContainsRune("\x00 ;&\"'", r) })
	name := strings.TrimPrefix(filepath.Base(running[0]), "lt-")
	at := slices.IndexFunc(mentioned, func(word string) bool { return filepath.Base(word) == name })
	switch {
	case at < 0 || isScript([]incident.Starter{{Args: running}}) || slices.Contains(words("python", "python3", "perl", "ctest", "make", "meson"), name):
		return 0
	case slices.Equal(mentioned[at+1:], running[1:]):
		return 3
	case !slices.ContainsFunc(running[1:], func(arg string) bool { return !strings.Contains(want, arg) }):
		return 2
	}
	return 1
}

// byStack finds the tests whose functions are in the incident's stacks.
func (o owners) byStack(happened incident.Incident) (cases []*testlog.Case) {
	for _, c := range o.log.All() {
		if c.Status == testlog.Skipped || !mayBeIn(c, happened) {
			continue
		}
		top, _, _ := strings.Cut(c.Name, "/")
		for _, frame := range happened.Frames {
			if isTestFunction(frame.Function, c.Suite, top) {
				cases = append(cases, c)
				break
			}
		}
	}
	if failed := slices.DeleteFunc(slices.Clone(cases), func(c *testlog.Case) bool { return c.Status != testlog.Failed }); len(failed) > 0 {
		return failed
	}
	return cases[:min(len(cases), 1)]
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

// automakeName is the option with which Automake tells its driver the test.
const automakeName = "--test-name"

// commands lists what the system's driver starts. It is empty for a script, and where one program holds many tests.
func (r *testRun) commands(ctx context.Context) map[string]incident.Starter {
	commands := map[string]incident.Starter{}
	switch system := r.system.(type) {
	case cmake:
		tests, _ := system.list(ctx, r, system.testCommand(r.testStep)) // the tests stay as they are
		for _, test := range tests {
			if len(test.Command) > 0 {
				commands[test.Name] = incident.Starter{Dir: test.folder(), Args: test.Command}
			}
		}
	case meson:
		var tests []struct {
			Name, Workdir string
			Cmd           []string
		}
		data, _ := os.ReadFile(r.w.Build.Path("meson-info", "intro-tests.json"))
		_ = json.Unmarshal(data, &tests) // likewise
		byName := map[string]incident.Starter{}
		for _, test := range tests {
			byName[test.Name] = incident.Starter{Dir: test.Workdir, Args: test.Cmd}
		}
		for _, c := range r.log.All() {
			// Meson's title puts the project and the suites in front of the name.
			for i := range c.Name {
				if command := byName[c.Name[i:]]; len(command.Args) > 0 && (i == 0 || c.Name[i-1] == ':' || strings.HasSuffix(c.Name[:i], " / ")) {
					commands[c.Name] = command
					break
				}
			}
		}
	case autotools:
		for _, c := range r.log.All() {
			if c.Suite != "" {
				commands[c.Suite] = incident.Starter{Dir: filepath.Join(r.dir, path.Dir(c.Suite)), Args: words(automakeName, path.Base(c.Suite))}
			}
		}
	}
	return commands
}

func (e ctestEntry) folder() string {
	for _, property := range e.Properties {
		if folder, _ := property.Value.(string); property.Name == "WORKING_DIRECTORY" {
			return folder
		}
	}
	return ""
}
