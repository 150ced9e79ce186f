// Package buildsys configures, builds and tests a cell's project.
//
// A build system is an entry in the catalog, one file that implements system,
// and one line in systems.
// What they all share is here beside them: keeping the build folder fresh,
// reading compilers' errors, and choosing, retrying and recording tests.
package buildsys

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"example.com/specc/internal/base/argv"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// system is a build system. Embedding *project gives defaults for the first three methods.
type system interface {
	// outdatedBy reports whether a change to a file is one that an incremental build would miss.
	outdatedBy(file string) bool
	// overlooks is the same for a file that others include, which takes reading the project.
	overlooks(file string) bool
	// configure runs once in a cell, before the first build.
	configure(ctx context.Context) error

	needs() []string
	build(ctx context.Context, step buildStep) error
	// test makes one attempt at the tests, and adds them to the run's log.
	test(ctx context.Context, run *testRun) error

	// buildCommands and testCommand have no side effects.
	buildCommands(step buildStep) []proc.Command
	testCommand(step testStep) proc.Command
}

// implementation is what the catalog cannot say of a system.
type implementation struct {
	open func(*project) system
	// launches says that the test driver applies a launcher itself.
	launches bool
}

func systems() map[string]implementation {
	return map[string]implementation{
		"cmake":     {open: newCMake},
		"meson":     {open: newMeson},
		"make":      {open: newMake},
		"autotools": {open: newAutotools},
		"cargo":     {open: newCargo, launches: true},
		"go":        {open: newGo, launches: true},
	}
}

// Needs lists the programs that the project's system calls.
func Needs(w workspace.Workspace) []string {
	if p := open(w); p.system != nil {
		return p.system.needs()
	}
	return nil
}

// DescribeBuild lists the commands of a built-in build step.
func DescribeBuild(w workspace.Workspace, spec plan.Build) []string {
	if p := open(w); p.system != nil {
		return describe(w, p.system.buildCommands(p.buildStep(spec))...)
	}
	return nil
}

// DescribeTest lists the command of a built-in test step.
func DescribeTest(w workspace.Workspace, spec plan.Test) []string {
	if p := open(w); p.system != nil {
		return describe(w, p.system.testCommand(p.testStep(spec)))
	}
	return nil
}

func describe(w workspace.Workspace, commands ...proc.Command) []string {
	var lines []string
	for _, command := range commands {
		line := command.String()
		for _, name := range slices.Backward(slices.Sorted(maps.Keys(command.Env))) {
			if command.Env[name] != w.Env.Get(name) {
				line = fmt.Sprintf("%s=%s %s", name, argv.Quote(command.Env[name]), line)
			}
		}
		if command.Dir != w.Root {
			line = fmt.Sprintf("cd %s && %s", argv.Quote(command.Dir), line)
		}
		lines = append(lines, line)
	}
	return lines
}
