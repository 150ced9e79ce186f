package workspace

import (
	"slices"
	"time"

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/base/scalar"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/plan"
)

// Settings is what a step is to do, and with what.
type Settings struct {
	Cell *plan.Cell
	// Values is plan.Job.Values.
	Values map[string]string
	Env    Variables
	// On holds the cell's switches.
	On     Switches
	extras Extras

	// Only is the tests that a local run asks for.
	Only Selection
	// Again is the command that runs the whole cell, and Secrets says that its job has some.
	Again   string
	Secrets bool
	// Inputs is a digest of all that a local run has started from. It is empty in CI.
	Inputs string

	Purpose Purpose
	// FirstStep says that no step of the spec comes before this one.
	FirstStep bool
	// Scripted says that the job has a script or an action that may do anything with what is built.
	Scripted bool
	// Deadline is when a timeout-minutes will end the step. It is zero where that is not known.
	Deadline time.Time

	CI bool
	// MayChangeMachine is true in CI, and locally with --setup.
	MayChangeMachine bool
	// Parallel is how many processes a build or a test run should use.
	Parallel int
}

// Switches are the keys of a cell that are on or off.
type Switches struct {
	Coverage bool
	// TestCode is off where coverage leaves Rust's test code out.
	TestCode bool
	Cache    bool
	// Instrument is off where the project's own build passes the sanitizers' flags.
	Instrument bool
}

// Purpose is what a step means to the instruments.
type Purpose int

// The purposes.
const (
	// Running is any use of the project's programs that is not one of those below.
	Running Purpose = iota
	// Building may run programs too, such as generators, but they are not under test.
	Building
	// Testing starts its programs through the checker's launcher.
	Testing
	// Judging comes after the last step, and runs nothing of the project's.
	Judging
)

// Resolve reads a cell's switches from the variables that a step was given.
func Resolve(cell *plan.Cell, values map[string]string, env proc.Env) Settings {
	s := Settings{Cell: cell, Values: values, Env: Freeze(env)}
	// An expression that comes out empty is off. One that reads a later step has no value yet, and may turn out on.
	on := func(key plan.Text) bool { return key == "" || !s.Carries(key) || scalar.Switch(s.Text(key)) }
	s.On = Switches{
		Coverage:   cell.Coverage != nil && on(cell.Coverage.Enabled),
		TestCode:   cell.Coverage != nil && on(cell.Coverage.Tests),
		Cache:      on(cell.Cache.Enabled),
		Instrument: on(cell.Sanitize.Instrument),
	}
	return s
}

// Extras returns a copy of what the instruments have added.
func (s Settings) Extras() Extras { return s.extras.and(Extras{}) }

// Family is that of the C and C++ compiler which the toolchain names, if any.
func (s Settings) Family() facts.Family { return facts.Family(s.Cell.Toolchain.Family) }

// System is the project's build system. A job without one has the zero System.
func (s Settings) System() facts.System { return facts.SystemNamed(s.Cell.Project.System) }

// Languages lists all that the cell compiles.
func (s Settings) Languages() []facts.Language {
	return facts.LanguagesOf(s.Cell.Project.System, s.Family(), s.Cell.Toolchain.Rust, s.Cell.Toolchain.Go)
}

// Uses reports whether a language is among Languages.
func (s Settings) Uses(language facts.Language) bool { return slices.Contains(s.Languages(), language) }

// Emulator is the command that runs a cross target's programs, if there is one.
func (s Settings) Emulator() []string {
	if cross := s.Cell.Target.Cross; cross != nil {
		return s.Words(cross.Emulator)
	}
	return nil
}
