package buildsys

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/internal/base/buildargs"
	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
)

// testCommand runs in the build folder. "ctest --preset" would test the preset's own folder instead.
// Tests run one at a time unless the user asks otherwise, since many share ports and files.
func (c cmake) testCommand(step testStep) proc.Command {
	args := words("ctest", "-C", c.configuration(), "--output-on-failure")
	for _, choice := range [][2]string{{"-R", step.filter}, {"-E", step.exclude}, {"-L", strings.Join(step.labels, "|")}, {"-LE", strings.Join(step.excludeLabels, "|")}} {
		if choice[1] != "" {
			args = append(args, choice[:]...)
		}
	}
	command := c.command(args, step.args)
	command.Dir = c.w.Build.Path()
	return command
}

func (c cmake) test(ctx context.Context, r *testRun) error {
	r.whyNone = say.Plain("ctest found none; the project needs enable_testing() and add_test(), which an option may switch on")
	if buildargs.Mentions(r.testStep.args, "--preset") {
		return say.Error("test.args: ctest --preset would test the preset's folder, not this cell's; use filter and labels")
	}
	command := c.withPreset(c.testCommand(r.testStep))
	switch {
	case len(r.again) > 0:
		command.Args = append(command.Args, "--rerun-failed")
	case r.sharded():
		positions, err := c.shard(ctx, r, command)
		if err != nil || len(positions) == 0 {
			return err
		}
		list := c.w.Scratch.Path("ctest-shard.txt")
		if err := c.w.Scratch.WriteFile(list, []byte("0,0,0,"+strings.Join(positions, ",")+"\n")); err != nil {
			return err
		}
		command.Args = append(command.Args, "-I", list)
	}
	return r.drive(ctx, command, testlog.CTest(r.log))
}

type ctestEntry struct {
	Name       string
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

// shard returns this shard's tests, by their positions among those that the filters leave.
func (c cmake) shard(ctx context.Context, r *testRun, list proc.Command) ([]string, error) {
	list.Args = append(slices.Clone(list.Args), "--show-only=json-v1", "-FA", ".*")
	text, err := r.launched(list).Output(ctx)
	if err != nil {
		return nil, err
	}
	var listing struct{ Tests []ctestEntry }
	// The discovery of tests may print before the list.
	if err := json.Unmarshal([]byte(text[strings.Index(text, "\n{")+1:]), &listing); err != nil {
		return nil, say.Errorf("reading the list of tests, which needs CMake 3.14: %w", err)
	}
	var positions []string
	for _, group := range share(r, dependentGroups(listing.Tests)) {
		for _, index := range group {
			positions = append(positions, strconv.Itoa(index+1))
		}
	}
	return positions, nil
}

// dependentGroups keeps a test with those that it DEPENDS on, whose files it may read.
// Fixtures join nothing: ctest adds them to every shard that needs them.
func dependentGroups(tests []ctestEntry) [][]int {
	leader, byName, required := make([]int, len(tests)), map[any]int{}, map[any]bool{}
	for i, test := range tests {
		leader[i] = i
		for _, fixture := range test.property("FIXTURES_REQUIRED") {
			required[fixture] = true
		}
	}
	isFixture := func(test ctestEntry) bool {
		return slices.ContainsFunc(slices.Concat(test.property("FIXTURES_SETUP"), test.property("FIXTURES_CLEANUP")), func(name any) bool { return required[name] })
	}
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
