package buildsys

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/buildargs"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
)

// testCommand has -k, or the first folder with a failure would hide the tests of the rest.
func (a autotools) testCommand(step testStep) proc.Command {
	command := a.command(words("make", "-k"), step.args)
	if !buildargs.NamesGoal(step.args) {
		command.Args = append(command.Args, "check")
	}
	return command
}

func (a autotools) test(ctx context.Context, r *testRun) error {
	r.whyNone = say.Plain("no Makefile.am lists any in TESTS")
	suite := automakeSuite{tests: map[string]automakeTest{}}
	if err := suite.list(ctx, r, "."); err != nil {
		return err
	}
	if len(suite.tests) == 0 && (suite.custom || buildargs.NamesGoal(r.testStep.args)) {
		if r.filter != "" || r.exclude != "" {
			return say.Error("test.filter and test.exclude need Automake's TESTS, and this project has a check target of its own")
		}
		if r.cannotList() || r.leftToFirstShard() {
			return nil
		}
		return r.driveMake(ctx, a.testCommand(r.testStep))
	}
	inStep, mine, err := r.choose(slices.Collect(maps.Keys(suite.tests)))
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(inStep)), func(name string) bool {
		// The results of a TAP script have titles of their own, and only run together.
		wanted := r.only.wants(listedTest{name, path.Base(name), name}) || slices.ContainsFunc(r.only.below(name+": "), func(title string) bool {
			return r.only.wants(listed(name, title[len(name)+2:]))
		})
		return !r.only.offer(name, wanted, mine[name])
	})
	for name, test := range suite.tests {
		if _, runs := slices.BinarySearch(names, name); runs || !r.only.partial {
			err = errors.Join(err, a.w.Build.Remove(test.results+".trs"), a.w.Build.Remove(test.results+".log"))
		}
	}
	if len(r.again) > 0 {
		names = slices.DeleteFunc(names, func(name string) bool {
			return !slices.ContainsFunc(r.again, func(c *testlog.Case) bool { return c.Suite == name })
		})
	}
	if err != nil || len(names) == 0 {
		return err
	}
	if r.only.partial && suite.custom {
		r.w.Note("the project's own check rules were left out")
	}
	if len(r.again) == 0 && (r.only.partial || !suite.custom) {
		if err := a.buildChecks(ctx, r, suite); err != nil {
			return err
		}
	}
	// A TAP script runs whole, whatever its results are called now.
	for _, name := range names {
		r.only.Judged = append(r.only.Judged, r.only.below(name+": ")...)
	}
	begun := map[string]bool{}
	r.beforeStop = func() {
		for _, name := range names {
			begun[name] = disk.Exists(suite.tests[name].results + ".log")
		}
	}
	var serial testlog.Log
	if reader := (&testlog.Serial{Log: &serial}); len(names) == len(suite.tests) && !r.only.partial {
		err = r.drive(ctx, a.testCommand(r.testStep), reader)
	} else {
		err = a.checkNamed(ctx, r, suite, names, reader)
	}
	// With -k, make goes on past a test that does not compile.
	missing := a.readResults(r, suite, names, &serial, begun)
	r.broken = missing && r.log.Total() > 0
	return err
}

// buildChecks builds what the tests need. They run one at a time, but their programs need not be built so.
func (a autotools) buildChecks(ctx context.Context, r *testRun, suite automakeSuite) error {
	goals, overrides := [][]string{words("check", "TESTS=")}, buildargs.MakeOverrides(r.testStep.args)
	// `make check` would run the project's own rules.
	if suite.custom {
		goals = suite.needs
	}
	copied, _ := os.ReadFile(a.w.Keep.Path(stampFile)) // it also covers the ignored files that a step has written
	for _, goal := range goals {
		build := a.command(words("make", "-j", a.jobs()), overrides, goal)
		_, err := r.recall(build, copied, func() (string, error) { return "", r.start(ctx, build) })
		switch {
		case ctx.Err() != nil:
			return err
		// A whole run fails with `make check`, and a step with a filter may not need what is broken.
		case err != nil && r.only.partial && r.filter+r.exclude == "":
			// A test in another folder would get the old program. The Makefile may only be unfit for -j.
			if err := r.run(ctx, a.command(words("make"), overrides, goal)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a autotools) checkNamed(ctx context.Context, r *testRun, suite automakeSuite, names []string, reader testlog.Reader) (err error) {
	// This runs the check-local rules, also in a retry: they may have failed too.
	if suite.custom && !r.only.partial {
		command := a.testCommand(r.testStep)
		command.Args = append(command.Args, "TESTS=")
		if err := r.drive(ctx, command, reader); err != nil {
			return err
		}
	}
	byFolder := map[string][]string{}
	for _, name := range names {
		test := suite.tests[name]
		byFolder[test.folder] = append(byFolder[test.folder], test.word)
	}
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		failure := inBatches(ctx, byFolder[folder], func(batch []string) error {
			return r.drive(ctx, a.command(words("make", "-k", "-C", folder), buildargs.MakeOverrides(r.testStep.args), words("check-TESTS", "TESTS="+strings.Join(batch, " "))), reader)
		})
		if err == nil {
			err = failure
		}
	}
	return err
}

// readResults takes a test's printed verdict when it has left no file. It also
// finds the tests that hung: the harness opens a test's log when it starts, and removes it at a signal.
func (a autotools) readResults(r *testRun, suite automakeSuite, names []string, serial *testlog.Log, begun map[string]bool) (missing bool) {
	printed := map[string][]*testlog.Case{}
	for _, c := range serial.All() {
		printed[c.Name] = append(printed[c.Name], c)
	}
	for _, name := range names {
		file := suite.tests[name].results
		results := &testlog.TRS{Log: r.log, Name: name, Output: func() string {
			var output testlog.Excerpt
			_ = readLines(file+".log", output.Add) // the verdict stands without it
			return output.String()
		}}
		before := r.log.Total()
		if err := readLines(file+".trs", results.Line); !errors.Is(err, fs.ErrNotExist) {
			results.End()
		}
		switch word := suite.tests[name].word; {
		case r.log.Total() > before:
		case begun[name] || disk.Exists(file+".log"):
			r.hung = append(r.hung, name)
		case len(printed[word]) > 0 && suite.tests[name].serial:
			c := *printed[word][0]
			c.Suite, c.Name, printed[word] = name, name, printed[word][1:]
			r.log.Add(c)
		default:
			missing = true
		}
	}
	return missing
}

// automakeSuite is the tests of a project's Makefiles.
type automakeSuite struct {
	tests map[string]automakeTest // by their paths in the project
	// custom says that "make check" does something of the project's own.
	custom bool
	// needs has make's arguments for each folder's check_PROGRAMS and their like, in the order in which they are built.
	needs [][]string
}

type automakeTest struct {
	folder, word string // a Makefile's folder, and a word of its TESTS
	results      string // the path of the test's .log and .trs, without that ending
	serial       bool   // its harness writes no files
}

// list asks make for a folder's tests, and those of the folders below it.
func (s *automakeSuite) list(ctx context.Context, r *testRun, folder string) error {
	const rule = "specc-list:\n\t@for word in $(TESTS); do echo test $$word; done; for word in $(TEST_EXTENSIONS); do echo extension $$word; done; for word in $(SUBDIRS); do echo folder $$word; done; " +
		"for word in $(check_LIBRARIES) $(check_LTLIBRARIES) $(check_PROGRAMS) $(check_SCRIPTS) $(check_DATA); do echo need $$word; done\n"
	isAutomake, parallel := false, false
	err := readLines(filepath.Join(r.dir, folder, "Makefile"), func(line []byte) {
		isAutomake = isAutomake || bytes.HasPrefix(line, []byte("check-am:"))
		parallel = parallel || bytes.HasPrefix(line, []byte("TEST_SUITE_LOG ="))
		s.custom = s.custom || bytes.HasPrefix(line, []byte("check-local:"))
	})
	if err != nil || !isAutomake {
		s.custom = true
		return nil
	}
	listed := map[string][]string{}
	command := r.command(words("make", "-s", "-C", folder, "-f", "Makefile", "-f", "-", "specc-list"), buildargs.MakeOverrides(r.testStep.args))
	command.Stdin = strings.NewReader(rule)
	err = r.queryOrRecall(ctx, command, disk.Modified(filepath.Join(r.dir, folder, "Makefile")), func(line string) {
		kind, word, _ := strings.Cut(line, " ")
		listed[kind] = append(listed[kind], word)
	})
	for _, test := range listed["test"] {
		log := strings.TrimSuffix(test, ".exe")
		if slices.Contains(listed["extension"], path.Ext(log)) {
			log = strings.TrimSuffix(log, path.Ext(log))
		}
		s.tests[path.Join(folder, test)] = automakeTest{folder, test, filepath.Join(r.dir, folder, log), !parallel}
	}
	for _, below := range listed["folder"] {
		if below != "." && err == nil {
			err = s.list(ctx, r, path.Join(folder, below))
		}
	}
	if len(listed["need"]) > 0 {
		s.needs = append(s.needs, append(words("-k", "-C", folder), listed["need"]...))
	}
	return err
}
