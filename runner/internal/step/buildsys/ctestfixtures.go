package buildsys

import (
	"bytes"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
)

// ctestFiles lists the scripts in the build folder that ctest may read.
func (p *project) ctestFiles() []string {
	return slices.DeleteFunc(p.builtFiles("CMakeFiles"), func(name string) bool { return path.Ext(name) != ".cmake" })
}

// mayHaveFixtures spares most projects a listing, which starts the discovery of their tests once more.
func (c cmake) mayHaveFixtures() (found bool) {
	return slices.ContainsFunc(c.ctestFiles(), func(name string) bool {
		_ = readLines(c.w.Build.Path(name), func(line []byte) { found = found || bytes.Contains(line, []byte("FIXTURES_")) }) // ctest will complain
		return found
	})
}

// findFixtures names the tests that only prepare for others, or clean up after them.
func (c cmake) findFixtures(ctx context.Context, r *testRun, command proc.Command) map[string]bool {
	if !c.mayHaveFixtures() {
		return nil
	}
	// The list is of all tests: a filter may have left out those that need a fixture.
	list := words("ctest", "-C", c.configuration())
	if folder := option(command.Args, "--test-dir"); folder != "" {
		list = append(list, "--test-dir", folder)
	}
	command.Args = list
	tests, _ := c.list(ctx, r, command) // the run itself will say what is wrong
	required, fixtures := requiredFixtures(tests), map[string]bool{}
	for _, test := range tests {
		// Some projects make a fixture of each test, in case another should need it.
		if test.serves(required) || len(test.fixtures()) > 0 && test.isChore() {
			fixtures[test.Name] = true
		}
	}
	return fixtures
}

func requiredFixtures(tests []ctestEntry) map[any]bool {
	required := map[any]bool{}
	for _, test := range tests {
		for _, fixture := range test.property("FIXTURES_REQUIRED") {
			required[fixture] = true
		}
	}
	return required
}

func (e ctestEntry) fixtures() []any {
	return slices.Concat(e.property("FIXTURES_SETUP"), e.property("FIXTURES_CLEANUP"))
}

func (e ctestEntry) serves(required map[any]bool) bool {
	return slices.ContainsFunc(e.fixtures(), func(name any) bool { return required[name] })
}

// isChore holds for a command that only moves files about.
func (e ctestEntry) isChore() bool {
	if len(e.Command) == 0 {
		return false
	}
	program := strings.TrimSuffix(path.Base(e.Command[0]), ".exe")
	if program == "cmake" && len(e.Command) > 2 && e.Command[1] == "-E" {
		return !slices.Contains(words("env", "chdir", "time", "compare_files"), e.Command[2])
	}
	return slices.Contains(words("mkdir", "rm", "cp", "ln", "touch", "true", "echo"), program)
}

// passedFixtures names the fixtures among the tests that passed, which prove nothing.
// One that the step's filter asks for is a test, unless others were skipped.
func (r *testRun) passedFixtures() (names []string) {
	if len(r.fixtures) == 0 {
		return nil
	}
	asked, err := regexp.Compile(r.askedFor)
	mayAsk := err == nil && r.askedFor != "" && r.log.Count(testlog.Skipped) == 0
	for _, c := range r.log.All() {
		if (c.Status == testlog.Passed || c.Status == testlog.Flaky) && r.fixtures[c.Name] && (!mayAsk || !asked.MatchString(c.Name)) {
			names = append(names, c.Name)
		}
	}
	return names
}

func (r *testRun) onlyFixtures(names []string) error {
	if skipped := r.log.Count(testlog.Skipped); skipped > 0 {
		return say.Errorf("%w: %d skipped, and only fixtures passed: %s", ErrNoTests, skipped, some(names))
	}
	return say.Errorf("%w: only fixtures passed: %s%s", ErrNoTests, some(names), r.remedy())
}
