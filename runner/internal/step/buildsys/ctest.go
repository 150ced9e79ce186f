package buildsys

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/internal/base/buildargs"
	"example.com/specc/internal/base/cmakepresets"
	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
)

func (c cmake) testCommand(step testStep) proc.Command {
	preset, _ := c.testPreset(step) // the run reports one that cannot be read
	return c.ctest(step, preset)
}

// ctest runs in the build folder. "ctest --preset" would test the preset's own folder instead.
// Tests run one at a time unless the user asks otherwise, since many share ports and files.
func (c cmake) ctest(step testStep, preset cmakepresets.Test) proc.Command {
	args := words("ctest", "-C", c.configuration(), "--output-on-failure")
	for _, arg := range preset.Args() {
		args = append(args, c.inCellsFolder(arg, preset))
	}
	// The step's choice replaces the preset's, and what either leaves out stays out.
	include, exclude := preset.Filter.Include, preset.Filter.Exclude
	for _, choice := range [][2]string{
		{"-R", cmp.Or(step.filter, include.Name)}, {"-E", either(exclude.Name, step.exclude)},
		{"-L", cmp.Or(either(step.labels...), include.Label)}, {"-LE", either(exclude.Label, either(step.excludeLabels...))},
	} {
		if choice[1] != "" {
			args = append(args, choice[:]...)
		}
	}
	own, _ := buildargs.ForCTest(step.args)
	command := c.command(args, own)
	command.Dir = c.w.Build.Path()
	return command
}

func either(patterns ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool { return pattern == "" }), "|")
}

// underPreset is the step's ctest, with the variables of its presets.
func (c cmake) underPreset(r *testRun) (proc.Command, error) {
	preset, err := c.testPreset(r.testStep)
	if err = errors.Join(err, c.checkTestPreset(r, preset)); err != nil {
		return proc.Command{}, err
	}
	r.whyNone = say.Plain("ctest found none")
	if preset.Filter != (cmakepresets.Filter{}) {
		r.whyNone = say.Plain("ctest found none that the test preset's filter leaves")
	}
	command := c.ctest(r.testStep, preset)
	// A test preset's variables hold those of its own configure preset.
	if preset.Name == "" || preset.Configure != c.preset {
		command = c.withPreset(command)
	}
	for name, value := range preset.Environment {
		preset.Environment[name] = c.inCellsFolder(value, preset)
	}
	return withVariables(command, preset.Environment), nil
}

func (c cmake) test(ctx context.Context, r *testRun) error {
	command, err := c.underPreset(r)
	if err != nil {
		return err
	}
	if len(r.again) == 0 {
		r.fixtures, r.askedFor = c.findFixtures(ctx, r, command), cmp.Or(option(command.Args, "--tests-regex"), option(command.Args, "-R"))
	}
	defer c.failHiddenCrashes(ctx, r, command)()
	switch {
	case len(r.again) > 0:
		command.Args = append(command.Args, "--rerun-failed")
	case r.sharded() || r.only.partial:
		positions, err := c.positions(ctx, r, &command)
		if err != nil || len(positions) == 0 {
			return err
		}
		list := c.w.Scratch.Path("ctest-shard.txt")
		if err := c.w.Scratch.WriteFile(list, []byte("0,0,0,"+strings.Join(positions, ",")+"\n")); err != nil {
			return err
		}
		command.Args = append(command.Args, "-I", list)
	}
	absent := absentPrograms{Reader: testlog.CTest(r.log)}
	err = r.drive(ctx, command, &absent)
	c.noteUnbuilt(absent.names)
	if ctx.Err() == nil && r.log.Total() == 0 && strings.Contains(r.output.String(), "No tests were found") {
		return nil // --no-tests=error has failed ctest, and the step says more
	}
	return err
}

type ctestEntry struct {
	Name       string
	Command    []string
	Properties []struct {
		Name  string
		Value any
	}
}

func (e ctestEntry) property(name string) []any {
	for _, property := range e.Properties {
		if list, _ := property.Value.([]any); property.Name == name {
			return list
		}
	}
	return nil
}

// list asks for the tests that a command would run.
func (c cmake) list(ctx context.Context, r *testRun, command proc.Command) ([]ctestEntry, error) {
	command.Args = append(slices.Clone(command.Args), "--show-only=json-v1", "-FA", ".*")
	text, err := r.launched(command).Output(ctx)
	if err != nil {
		return nil, err
	}
	var listing struct{ Tests []ctestEntry }
	// The discovery of tests may print before the list.
	if err := json.Unmarshal([]byte(text[strings.Index(text, "\n{")+1:]), &listing); err != nil {
		return nil, say.Errorf("reading the list of tests, which needs CMake 3.14: %w", err)
	}
	return listing.Tests, nil
}

// positions returns the tests of this shard that the run asks for, by their places among those that the command's filters leave.
func (c cmake) positions(ctx context.Context, r *testRun, command *proc.Command) (positions []string, err error) {
	tests, err := c.list(ctx, r, *command)
	if err != nil {
		return nil, err
	}
	mine, required, chosen := setOf(slices.Concat(share(r, dependentGroups(tests))...)), requiredFixtures(tests), map[string]bool{}
	for i, test := range tests {
		if r.only.offer(test.Name, r.only.wants(listed("", test.Name)), mine[i] || r.only.partial && test.serves(required)) {
			positions, chosen[test.Name] = append(positions, strconv.Itoa(i+1)), true
		}
	}
	if !r.only.partial {
		return positions, nil
	}
	maps.DeleteFunc(r.fixtures, func(name string, _ bool) bool { return chosen[name] }) // one that is asked for is a test
	// There is only one -I, so the step's own has to go.
	rest, taken := withoutOptions(command.Args, words("-U", "--union", "--rerun-failed"), words("-I", "--tests-information"))
	if len(taken) == 0 {
		return positions, nil
	}
	command.Args, _ = withoutOptions(rest, nil, words("-R", "--tests-regex"))
	positions = nil
	tests, err = c.list(ctx, r, *command)
	for i, test := range tests {
		if chosen[test.Name] {
			positions = append(positions, strconv.Itoa(i+1))
		}
	}
	return positions, err
}

// dependentGroups keeps a test with those that it DEPENDS on, whose files it may read.
// Fixtures join nothing: ctest adds them to every shard that needs them.
func dependentGroups(tests []ctestEntry) [][]int {
	leader, byName, required := make([]int, len(tests)), map[any]int{}, requiredFixtures(tests)
	for i := range tests {
		leader[i] = i
	}
	isFixture := func(test ctestEntry) bool { return test.serves(required) }
	find := func(i int) int {
		for leader[i] != i {
			i = leader[i]
		}
		return i
	}
	for i, test := range tests {
		if !isFixture(test) {
			byName[test.Name] = i
		}
	}
	for i, test := range tests {
		for _, name := range test.property("DEPENDS") {
			if other, ok := byName[name]; ok && !isFixture(test) {
				leader[max(find(i), find(other))] = min(find(i), find(other))
			}
		}
	}
	groups := make([][]int, len(tests))
	for i, test := range tests {
		if !isFixture(test) {
			groups[find(i)] = append(groups[find(i)], i)
		}
	}
	return slices.DeleteFunc(groups, func(group []int) bool { return len(group) == 0 })
}
