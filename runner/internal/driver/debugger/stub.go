package debugger

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/instrument/sanitizer"
	"example.com/specc/runner/internal/proc"
)

// stub is valgrind or qemu, which has loaded the program and waits for gdb. The zero value is none.
type stub struct {
	// address is what gdb's `target remote` takes.
	address string
	// root is the folder with the libraries of an emulated machine.
	root string
}

func (s Session) underValgrind() bool {
	_, _, is := sanitizer.SelfStarted(s.Workspace)
	return is
}

func (s Session) underQemu() bool {
	return len(s.Launcher) > 0 && strings.HasPrefix(filepath.Base(s.Launcher[0]), "qemu-")
}

// startStub starts the program under the cell's launcher, if that has a stub for gdb.
func (s Session) startStub(ctx context.Context, program start, folder owned.Folder) (found stub, stop func(), err error) {
	socket := folder.Path("gdb")
	var launcher []string
	switch {
	case s.underValgrind():
		launcher = append(sanitizer.ToTerminal(s.Workspace).Launcher, "--quiet", "--vgdb=yes", "--vgdb-error=0", "--vgdb-prefix="+socket)
	case s.underQemu():
		launcher = slices.Insert(slices.Clone(s.Launcher), 1, "-g", socket)
		found = stub{address: socket, root: program.env["QEMU_LD_PREFIX"]}
		if i := slices.Index(launcher, "-L"); i >= 0 && i+1 < len(launcher) {
			found.root = launcher[i+1]
		}
	default:
		return found, func() {}, nil
	}
	if launcher[0], err = s.Workspace.Env.LookPath(launcher[0]); err != nil {
		return found, nil, err
	}
	input, err := os.Open(program.input)
	if err != nil {
		return found, nil, err
	}
	defer input.Close()
	ctx, cancel := context.WithCancel(ctx)
	command := proc.Command{Args: slices.Concat(launcher, []string{program.file()}, program.args), Dir: program.dir, Env: program.env, Stdin: input, Stdout: s.Stdout, Stderr: s.Stderr}
	cmd, err := command.Cmd(ctx)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		cancel()
		return found, nil, err
	}
	ended := make(chan struct{})
	go func() { _ = cmd.Wait(); close(ended) }() // gdb tells how the program ended
	stop = func() { cancel(); <-ended }
	if s.underValgrind() {
		vgdb := filepath.Join(filepath.Dir(launcher[0]), "vgdb")
		found.address = "| " + argv.Quote(vgdb, "--wait=60", "--vgdb-prefix="+socket, "--pid="+strconv.Itoa(cmd.Process.Pid))
		return found, stop, nil
	}
	for !disk.Exists(socket) {
		select {
		case <-ended:
			stop()
			return found, nil, fmt.Errorf("%s ended before gdb could connect; -g with a socket file needs qemu 6", filepath.Base(launcher[0]))
		case <-time.After(10 * time.Millisecond):
		}
	}
	return found, stop, nil
}
