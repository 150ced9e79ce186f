package debugger

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/instrument/sanitizer"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/workspace"
)

//go:embed assets/gdb.py
var gdbScript string

// gdb is the path of a gdb.
type gdb string

// prepared is the command that starts gdb with the cell's sources and stops.
func (g gdb) prepared(w workspace.Workspace, cell setup) ([]string, error) {
	script, err := writeScript(w, "specc_gdb.py", gdbScript, cell)
	if err != nil {
		return nil, err
	}
	// Programs use these signals among themselves, and Go's runtime the last.
	commands := "set breakpoint pending on\nset print thread-events off\nhandle SIGPIPE SIGUSR1 SIGUSR2 SIGURG nostop noprint pass\n"
	if len(cell.Folders) > 0 {
		commands += "directory " + argv.Quote(cell.Folders...) + "\ndirectory $cdir\n"
	}
	for _, move := range cell.Moves {
		commands += "set substitute-path " + argv.Quote(move[:]...) + "\n"
	}
	// A gdb without Python still stops, in the runtime's frame.
	commands += "if $_isvoid($specc)\n"
	for _, function := range cell.Stops {
		commands += "break " + function + "\n"
	}
	return []string{string(g), "-q", "-x", script, "-x", w.Scratch.Path("specc.gdb")}, w.Scratch.WriteFile("specc.gdb", []byte(commands+"end\n"))
}

func (g gdb) command(s Session, cell setup, program start, remote stub) (proc.Command, error) {
	args, err := g.prepared(s.Workspace, cell)
	env, differing := divide(s.Env, program.env)
	var commands []string
	if remote.address == "" {
		for _, name := range differing {
			if value, set := program.env[name]; set {
				commands = append(commands, "set environment "+name+"="+value)
			} else {
				commands = append(commands, "unset environment "+name)
			}
		}
		commands = append(commands, "set args "+program.argumentsAndInput(), "run")
	} else {
		commands = append(commands, "set sysroot "+cmp.Or(remote.root, "/"), "target remote "+remote.address, "continue")
	}
	for _, command := range commands {
		args = append(args, "-ex", command)
	}
	return proc.Command{Args: slices.Concat(args, printers(s.Workspace), []string{"--se", program.file()}), Env: env}, err
}

func (g gdb) asks(ctx context.Context, w workspace.Workspace) bool {
	return w.Command(string(g), "-nx", "-batch", "-ex", "python pass").Run(ctx) == nil
}

// printers lets gdb load the scripts that show Rust's and Go's values, which their programs name.
func printers(w workspace.Workspace) []string {
	switch {
	case w.Uses(facts.Rust):
		root, _ := w.Command("rustc", "--print=sysroot").Output(context.Background()) // values are then shown raw
		if folder := filepath.Join(root, "lib", "rustlib", "etc"); disk.Exists(folder) {
			return []string{"-d", folder, "-iex", "add-auto-load-safe-path " + folder, "-iex", "python import sys; sys.path.append(" + strconv.Quote(folder) + ")"}
		}
	case w.Uses(facts.Go):
		if root, err := w.Command("go", "env", "GOROOT").Output(context.Background()); err == nil {
			return []string{"-d", filepath.Join(root, "src"), "-iex", "add-auto-load-safe-path " + root}
		}
	}
	return nil
}

// OnPath returns the variables with which `gdb` knows the cell's sources, and stops at its reports.
func OnPath(ctx context.Context, w workspace.Workspace, again string) (workspace.Additions, error) {
	path, missing := w.Env.LookPath("gdb")
	if missing != nil {
		return workspace.Additions{}, nil
	}
	cell, err := newSetup(ctx, w, again)
	if err != nil {
		return workspace.Additions{}, err
	}
	args, err := gdb(path).prepared(w, cell)
	if err != nil {
		return workspace.Additions{}, err
	}
	script := "#!/bin/sh\n"
	if sanitizer.FindsLeaks(w) {
		script += `export LSAN_OPTIONS="$LSAN_OPTIONS:` + noLeakCheck + "\"\n"
	}
	run := "exec " + argv.Quote(args...) + ` "$@"` + "\n"
	// gdb cannot follow a program that starts itself again under valgrind.
	if _, marker, selfStarted := sanitizer.SelfStarted(w); selfStarted {
		run = fmt.Sprintf("rm -f %[1]s\ntrap : INT\n%[2]s \"$@\"\nstatus=$?\n: >%[1]s\nexit $status\n", argv.Quote(marker), argv.Quote(args...))
	}
	folder := w.Scratch.Sub("debugger")
	return w.OnPath(folder.Path()), folder.Write("gdb", []byte(script+run), 0o755)
}
