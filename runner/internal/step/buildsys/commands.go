package buildsys

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/instrument/incident"
	"example.com/specc/runner/internal/toolchain/launch"
)

// commandIndex finds a test by the command with which its driver has started it.
type commandIndex struct {
	all []testCommand
	// exact holds the same by their arguments, and byName by the base name of each word in those.
	exact, byName map[string][]testCommand
}

type testCommand struct {
	test *testlog.Case
	dir  string
	// words is the arguments, split also where a shell would.
	words []string
}

func indexCommands(log *testlog.Log, commands map[string]incident.Starter) *commandIndex {
	index := &commandIndex{exact: map[string][]testCommand{}, byName: map[string][]testCommand{}}
	for _, c := range log.All() {
		// Under Automake each result of a program is a case.
		command, listed := commands[c.Suite]
		if c.Suite == "" {
			command, listed = commands[c.Name]
		}
		if !listed || c.Status == testlog.Skipped {
			continue
		}
		key := commandKey(command.Args)
		entry := testCommand{c, command.Dir, strings.FieldsFunc(key, func(r rune) bool { return strings.ContainsRune("\x00 ;&\"'", r) })}
		index.all, index.exact[key] = append(index.all, entry), append(index.exact[key], entry)
		for _, word := range entry.words {
			index.byName[filepath.Base(word)] = append(index.byName[filepath.Base(word)], entry)
		}
	}
	return index
}

// commandKey is the same for a command and for what a process has recorded of it.
func commandKey(args []string) string {
	text := strings.NewReplacer(launch.Suffix+"\x00", "\x00", ".exe\x00", "\x00").Replace(strings.Join(args, "\x00") + "\x00")
	return text[:min(len(text), incident.LongestCommand-128)] // a launcher may take the rest
}

// find takes a process and its ancestors. direct says that only shells stand between the process and the test.
func (index *commandIndex) find(starters []incident.Starter) (cases []*testlog.Case, direct bool) {
	// A test may start what is also another test's command, so the outermost counts.
	for _, match := range []func(args []string) []testCommand{index.startedAs, index.madeWayFor} {
		for depth, starter := range slices.Backward(starters) {
			found := match(starter.Args)
			found = preferring(found, func(c testCommand) bool { return c.dir == starter.Dir })
			found = preferring(found, func(c testCommand) bool { return c.test.Status == testlog.Failed })
			for _, command := range found {
				if !slices.Contains(cases, command.test) {
					cases = append(cases, command.test)
				}
			}
			// Of several passed tests that look alike, any may be the one.
			if len(cases) > 1 && cases[0].Status != testlog.Failed {
				return nil, false
			} else if len(cases) > 0 {
				return cases, !slices.ContainsFunc(starters[1:depth+1], func(s incident.Starter) bool { return !isShell(s.Args[0]) })
			}
		}
	}
	return nil, false
}

// preferring keeps the items that meet a condition, if any does.
func preferring[T any](items []T, meets func(T) bool) []T {
	if !slices.ContainsFunc(items, meets) {
		return items
	}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !meets(item) })
}

// startedAs finds the tests whose very command a process runs, perhaps behind an interpreter or a launcher.
func (index *commandIndex) startedAs(args []string) []testCommand {
	for i, arg := range args {
		rest := args[i:]
		if arg == automakeName && len(rest) > 1 {
			rest = words(arg, path.Base(rest[1]))
		}
		if found := index.exact[commandKey(rest)]; found != nil {
			return found
		}
	}
	return nil
}

// madeWayFor finds the tests whose command, such as env or sh -c, has replaced itself with a program that it names.
func (index *commandIndex) madeWayFor(args []string) []testCommand {
	running := strings.Fields(strings.ReplaceAll(commandKey(args), "\x00", " "))
	if len(running) == 0 {
		return nil
	}
	name := strings.TrimPrefix(filepath.Base(running[0]), "lt-") // libtool's
	if isShell(name) || slices.Contains(words("python", "python3", "perl", "ctest", "make", "meson", "specc"), name) {
		return nil
	}
	return preferring(index.byName[name], func(c testCommand) bool {
		rest := c.words[slices.IndexFunc(c.words, func(word string) bool { return filepath.Base(word) == name })+1:]
		return slices.Equal(rest[:min(len(rest), max(len(running)-1, 1))], running[1:])
	})
}

func isShell(program string) bool {
	return slices.Contains(words("sh", "bash", "dash", "env", "cmake", "timeout"), filepath.Base(program))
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
		tests, _ := system.defined() // likewise
		byName := map[string]incident.Starter{}
		for _, test := range tests {
			byName[test.Name] = incident.Starter{Dir: test.Workdir, Args: test.Cmd}
		}
		for _, c := range r.log.All() {
			if name, found := nameInTitle(c.Name, func(name string) bool { return len(byName[name].Args) > 0 }); found {
				commands[c.Name] = byName[name]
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
