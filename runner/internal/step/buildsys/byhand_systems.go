package buildsys

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/buildargs"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/toolchain/launch"
)

func withArgs(command proc.Command, more ...string) proc.Command {
	command.Args = slices.Concat(command.Args, more)
	return command
}

// starts reports whether a test's command is a program with its arguments, behind nothing but a launcher or env.
func starts(command []string, program string, args []string) bool {
	at := len(command) - len(args) - 1
	return at >= 0 && slices.Equal(command[at+1:], args) && isProgramOf(command[at], program) &&
		(at == 0 || slices.Contains(words(launch.Command, "env", "cmake"), filepath.Base(command[0])) && !slices.Contains(command, "-P"))
}

func (c cmake) singles(ctx context.Context, r *testRun, _ string) (tests []Single, err error) {
	command, err := c.underPreset(r)
	if err != nil {
		return nil, err
	}
	entries, err := c.list(ctx, r, command)
	command.Args, _ = withoutOptions(command.Args, nil, words("-R", "--tests-regex", "-I", "--tests-information", "--repeat", "--repeat-until-fail"))
	for _, entry := range entries {
		test := Single{Title: entry.Name, Name: entry.Name, command: withArgs(command, "-R", exactly(entry.Name))}
		test.role = func(program string, args []string) Role {
			switch {
			case starts(entry.Command, program, args):
				return Own
			case slices.ContainsFunc(entries, func(other ctestEntry) bool { return len(other.fixtures()) > 0 && starts(other.Command, program, args) }):
				return Fixture
			}
			return Used
		}
		tests = append(tests, test)
	}
	return tests, err
}

func (m meson) singles(ctx context.Context, r *testRun, _ string) (tests []Single, err error) {
	command := m.testCommand(r.testStep)
	listed, err := m.list(ctx, command)
	var defined []struct {
		Name string
		Cmd  []string
	}
	data, _ := os.ReadFile(m.w.Build.Path("meson-info", "intro-tests.json")) // list has read it
	if err = errors.Join(err, json.Unmarshal(data, &defined)); err != nil {
		return nil, err
	}
	var names []string
	for _, test := range listed {
		names = append(names, test.name)
	}
	inStep, _, err := r.choose(names)
	step := r.testStep
	step.args = slices.DeleteFunc(slices.Clone(step.args), func(arg string) bool {
		return slices.Contains(names, arg) && arg != option(r.testStep.args, "--suite") && arg != option(r.testStep.args, "--no-suite")
	})
	namesakes := map[string][]mesonTest{}
	for _, test := range listed {
		namesakes[test.name] = append(namesakes[test.name], test)
	}
	for _, test := range listed {
		if !inStep[test.name] {
			continue
		}
		single := Single{Title: test.title, Name: test.name}
		for suite, name := range m.arguments([]mesonTest{test}, namesakes[test.name]) {
			if single.command = withArgs(m.testCommand(step), name...); suite != "" {
				single.command.Args, _ = withoutOptions(single.command.Args, nil, words("--suite"))
				single.command = withArgs(single.command, strings.Split(suite, "\n")...)
			}
		}
		single.prepare = func(ctx context.Context) error {
			_ = r.start(ctx, m.command(words("ninja", "-C", m.w.Build.Path(), "meson-test-prereq"))) // meson test reports a failure
			return ctx.Err()
		}
		single.role = func(program string, args []string) Role {
			for _, other := range defined {
				// The step may have added arguments.
				if other.Name == test.name && starts(other.Cmd, program, args[:min(len(args), len(other.Cmd)-1)]) {
					return Own
				}
			}
			return Used
		}
		tests = append(tests, single)
	}
	return tests, err
}

func (a autotools) singles(ctx context.Context, r *testRun, _ string) (tests []Single, err error) {
	suite := automakeSuite{tests: map[string]automakeTest{}}
	if err := suite.list(ctx, r, "."); err != nil || len(suite.tests) == 0 {
		return nil, cmp.Or(err, ErrUnnamed)
	}
	names, err := r.matching(slices.Collect(maps.Keys(suite.tests)))
	for _, name := range names {
		test := suite.tests[name]
		inFolder := a.command(words("make", "-C", test.folder), buildargs.MakeOverrides(r.testStep.args))
		program := filepath.Join(a.dir, test.folder, test.word)
		tests = append(tests, Single{
			Title: name, Name: path.Base(name), command: withArgs(inFolder, "check-TESTS", "TESTS="+test.word), role: ownIf(program),
			prepare: func(ctx context.Context) error {
				if err := a.buildChecks(ctx, r, suite); err != nil {
					return err
				}
				_ = r.start(ctx, withArgs(inFolder, test.word)) // a failure comes again with the test
				a.relink(ctx, program)
				return ctx.Err()
			},
		})
	}
	return tests, err
}

// relink has libtool's wrappers link their programs, which on some systems they do when they first run.
// A test that is no such wrapper may start any of them.
func (a autotools) relink(ctx context.Context, test string) {
	relinks := func(file string) bool {
		return isExecutable(file) && bytes.Contains(disk.Head(file, 4096), []byte("\nrelink_command=\"("))
	}
	wrappers := words(test)
	if !relinks(test) {
		wrappers = each(a.w.Build.Path()+"/", a.builtFiles(".git", ".libs", ".deps"))
	}
	for _, wrapper := range wrappers {
		if command := a.command(words(wrapper)); relinks(wrapper) {
			// This is how libtool reads a wrapper, which then starts nothing.
			command.Env = command.Env.With("libtool_execute_magic", "%%%MAGIC variable%%%", "file", wrapper, "ECHO", `printf %s\n`)
			_ = command.Run(ctx) // the test will tell
		}
	}
}

func (c cargo) singles(ctx context.Context, r *testRun, _ string) (tests []Single, err error) {
	c, step, programs, err := c.listedPrograms(ctx, r)
	// The harness would keep a panic's message until the test has ended.
	var shown []string
	if !slices.Contains(step.args, "--nocapture") && !slices.Contains(step.args, "--no-capture") {
		shown = words("--nocapture")
	}
	for _, p := range programs {
		whole := Single{Title: p.suite, Name: p.suite, Whole: !p.custom, command: c.cargoTest(step, p.target)}
		whole.role = func(program string, _ []string) Role {
			if program == p.path {
				return Own
			}
			return Foreign
		}
		if p.path == "" {
			whole.Obstacle = "rustdoc keeps no program of a doctest; copy its code into a #[test]"
		}
		if tests = append(tests, whole); p.custom {
			continue
		}
		for _, name := range p.tests {
			test := whole
			test.Title, test.Name, test.Whole = listed(p.suite, name).title, name, false
			test.command = c.cargoTest(step, p.target, append(words("--exact", name), shown...)...)
			tests = append(tests, test)
		}
	}
	return tests, err
}

func (g golang) singles(ctx context.Context, r *testRun, wanted string) (tests []Single, err error) {
	args := g.arguments(r.testStep.args)
	add := func(pkg, name string) {
		packages := words(pkg)
		if pkg == "command-line-arguments" {
			packages = args.Packages
		}
		// Only a program that is to be kept gets debug information.
		own := words("-v", "-timeout=0", "-o", g.w.Scratch.Path("debugged.test"))
		// Otherwise most variables are optimised out. The flag would replace one of the project's own.
		if !strings.Contains(g.w.Env.Get("GOFLAGS")+strings.Join(args.Flags, " "), "-gcflags") {
			own = append(own, "-gcflags=-N -l")
		}
		test := Single{Title: pkg, Name: pkg, Whole: true, role: func(string, []string) Role { return Own }}
		if name != "" {
			test.Title, test.Name, test.Whole = listed(pkg, name).title, name, false
			own = append(own, "-run", strings.ReplaceAll(exactly(name), "/", "$/^"))
		}
		flags, _ := withoutOptions(args.Flags, words("-json"), words("-run", "-timeout"))
		test.command = g.command(words("go", "test"), packages, own, flags, args.Program)
		tests = append(tests, test)
	}
	tops, err := g.readTests(ctx, r, args, cmp.Or(r.filter, option(args.Flags, "-run")))
	known := KnownTests(g.w.Keep)
	for i, top := range tops {
		if i == 0 || top.suite != tops[i-1].suite {
			add(top.suite, "")
		}
		add(top.suite, top.name)
		subtests := map[string]bool{}
		for _, title := range append(known, wanted, top.suite+": "+wanted) {
			if below, is := strings.CutPrefix(title, top.title+"/"); is && below != "" && !subtests[below] {
				subtests[below] = true
				add(top.suite, top.name+"/"+below)
			}
		}
	}
	return tests, err
}
