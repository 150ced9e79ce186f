package debugger

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"example.com/specc/internal/base/argv"
	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/workspace"
)

// tool is a debugger.
type tool interface {
	command(s Session, cell setup, program start, remote stub) (proc.Command, error)
	// asks reports whether it can ask setup.Question.
	asks(ctx context.Context, w workspace.Workspace) bool
}

// Check says, before anything is built, why a cell's programs cannot be debugged here.
func Check(ctx context.Context, w workspace.Workspace) error {
	_, err := Session{Workspace: w, Launcher: w.Emulator()}.choose(ctx)
	return err
}

func (s Session) choose(ctx context.Context) (tool, error) {
	w, names := s.Workspace, []string{"gdb", "lldb"}
	switch {
	case runtime.GOOS == "windows":
		return nil, errors.New("specc starts no debugger on Windows; start yours in `specc shell`")
	case w.Cell.Sanitize.Has("miri"):
		return nil, errors.New("miri interprets the tests, so there is no program to debug; its report has the stack")
	case s.underQemu():
		names = []string{"gdb-multiarch"}
		// Only Debian and its kin build gdb for one machine.
		if !w.Env.Has("dpkg") {
			names = []string{"gdb"}
		}
	case w.ForWindows():
		return nil, errors.New("specc starts no debugger under Wine; in `specc shell`, type: WINEDLLOVERRIDES=mscoree= $SPECC_LAUNCHER winedbg PROGRAM.exe")
	case len(w.Emulator()) > 0:
		return nil, fmt.Errorf("specc knows no debugger for %s; start yours in `specc shell`, where $SPECC_LAUNCHER runs a program", w.Emulator()[0])
	case s.underValgrind():
		names = []string{"gdb"}
	case w.Cell.Toolchain.CUDA != "":
		names = []string{"gdb", "lldb"}
		if w.Env.Has("cuda-gdb") {
			names = []string{"cuda-gdb"}
		}
	case runtime.GOOS == "darwin":
		names = []string{"lldb"}
	}
	name := names[max(0, slices.IndexFunc(names, w.Env.Has))]
	if err := host.Ensure(ctx, w, name); err != nil {
		return nil, err
	}
	path, err := w.Env.LookPath(name)
	if name == "lldb" {
		return lldb(path), err
	}
	return gdb(path), err
}

// steersDebugger holds for a variable that the debugger must have as the user has it, and not as the test does.
func steersDebugger(name string) bool {
	return slices.Contains([]string{"HOME", "PATH", "TERM", "SHELL", "LINES", "COLUMNS", "EDITOR"}, name) ||
		slices.ContainsFunc([]string{"LD_", "DYLD_", "PYTHON", "XDG_", "MALLOC_", "Malloc"}, func(start string) bool { return strings.HasPrefix(name, start) })
}

// divide gives the debugger the test's variables, which the program inherits just as they are.
// It names those that the debugger must set or unset for the program.
func divide(users, tests proc.Env) (env proc.Env, differing []string) {
	env = tests.With()
	maps.DeleteFunc(env, func(name, _ string) bool { return steersDebugger(name) })
	for name, value := range users {
		if steersDebugger(name) {
			env[name] = value
		}
	}
	// The debugger starts the program through this, and bash keeps variables of any name.
	env["SHELL"] = "/bin/sh"
	if bash, err := users.LookPath("bash"); err == nil {
		env["SHELL"] = bash
	}
	differing = []string{"LINES", "COLUMNS"} // gdb sets these
	for _, either := range []proc.Env{env, tests} {
		for name := range either {
			if env[name] != tests[name] {
				differing = append(differing, name)
			}
		}
	}
	slices.Sort(differing)
	return env, slices.Compact(differing)
}

//go:embed assets/frames.py
var framesScript string

// writeScript gives a debugger's Python script the setup, and what both scripts share.
func writeScript(w workspace.Workspace, name, script string, cell setup) (path string, err error) {
	data, _ := json.Marshal(cell)            // plain data
	literal, _ := json.Marshal(string(data)) // Python reads JSON's strings
	return w.Scratch.Path(name), w.Scratch.WriteFile(name, fmt.Appendf(nil, "import json\nspecc = json.loads(%s)\n%s\n%s", literal, framesScript, script))
}

func (s start) argumentsAndInput() string {
	return strings.TrimSpace(argv.Quote(s.args...) + " <" + argv.Quote(s.input))
}
