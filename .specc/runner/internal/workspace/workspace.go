// Package workspace is a step's view of its cell, in three parts.
//
//   - Paths are the cell's folders. They are the same for every step.
//   - Settings say what the step is to do: the plan's cell, its resolved
//     switches, the variables, and the flags and launcher that instruments add.
//   - The Recorder takes what happens: output, progress, notes and results.
//
// A Workspace is passed by value, and its variables and flags cannot be written
// to, so the Recorder is the only way in which a function can affect its caller's.
// Whatever wants a variable, a flag or a launcher returns Additions. With merges
// them into a new Workspace, in the order that package cell lists.
//
// In CI every step is a process of its own, so whatever must outlive a step
// is kept with Save, or in the result.
package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"example.com/specc/runner/internal/proc"
)

// Workspace is one checkout of the project, as one step of one cell sees it.
type Workspace struct {
	Paths
	Settings
	Recorder
}

// Command prepares a program to run in the checkout with the step's variables and log.
func (w Workspace) Command(args ...string) proc.Command {
	return proc.Command{Args: args, Dir: w.Root, Env: w.Env.Copy(), Stdout: w.Log, Stderr: w.Log}
}

// Run shows a command in the log and runs it.
func (w Workspace) Run(ctx context.Context, command proc.Command) error {
	fmt.Fprintln(w.Log, "$", command)
	return command.Run(ctx)
}

// Save keeps a value in Scratch for the cell's later steps.
func (w Workspace) Save(name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return w.Scratch.WriteFile(name+".json", data)
}

// Load reads what Save kept. It leaves value as it is when there is nothing.
func (w Workspace) Load(name string, value any) (found bool, err error) {
	data, err := os.ReadFile(w.Scratch.Path(name + ".json"))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, json.Unmarshal(data, value)
}
