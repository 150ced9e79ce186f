// Package step is what a cell and its kinds of step say to each other.
//
// A kind is a key of the spec, such as build or bench, that the runner carries
// out. Each has a package below this one with a type Kind, which package cell lists.
package step

import (
	"context"
	"strings"
	"time"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/checkout/baseline"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// Traits are the facts about a kind that a cell and its drivers act on.
type Traits struct {
	// Name is the kind's key in a spec.
	Name plan.StepKind
	// Purpose tells the instruments what the step does. One that builds is repeated for a baseline.
	Purpose workspace.Purpose
	// RetriesItself says that Run applies Call.Retry. Any other kind is run again whole.
	RetriesItself bool
	// Alone says that it times something, and so must have the machine to itself.
	Alone bool
}

// Call is one step, in one checkout.
type Call struct {
	// Workspace has all that the instruments add.
	Workspace workspace.Workspace
	Action    plan.Action
	Script    proc.Script
	// Label is the name that the spec gave the step, if any.
	Label string
	Retry Retry
	// Withheld says that the result leaves a job that has secrets.
	Withheld bool
	// Baseline builds the commit that plan.Cell.Baseline names, and returns the
	// same step there. It returns nil when the step has no baseline.
	Baseline func(context.Context) (*Call, error)
	// Commit is that of a baseline, and Tag the tag by which it was chosen, if it was.
	Commit, Tag string
	// Earlier says when each side has been built so far, and when the plain steps ran.
	Earlier func() []baseline.Turn
}

// Retry is how often a step is tried in all, and the pause between tries.
type Retry struct {
	Attempts int
	Wait     time.Duration
}

// Scripted is false also for a `run` that the matrix leaves empty in this cell.
func (c Call) Scripted() bool { return strings.TrimSpace(c.Script.Text) != "" }

// Command prepares the step's script, with its output going to the log.
func (c Call) Command() (proc.Command, error) {
	w := c.Workspace
	c.Script.Strict = c.Action.Build != nil || c.Action.Test != nil
	command, err := c.Script.Command(scriptEnv(w), w.Scratch)
	command.Stdout, command.Stderr = w.Log, w.Log
	return command, err
}

// scriptEnv lets a script say $CC in a cell for C that names no toolchain.
func scriptEnv(w workspace.Workspace) proc.Env {
	c, env := w.Cell, w.Env.Copy()
	_, sanitized := c.Matrix["sanitizer"]
	if !sanitized && c.Coverage == nil && c.Project.System == "" || w.Uses(facts.Rust) || w.Uses(facts.Go) {
		return env
	}
	for variable, program := range map[string]string{"CC": "cc", "CXX": "c++"} {
		if env[variable] == "" && env.Has(program) {
			env[variable] = program
		}
	}
	return env
}

// Fault is a failure that no continue-on-error forgives, since it means that nothing was checked.
type Fault struct{ Err error }

func (f Fault) Error() string { return f.Err.Error() }
func (f Fault) Unwrap() error { return f.Err }

// Text is the message, for package say.
func (f Fault) Text() say.Text { return say.Of(f.Err) }
