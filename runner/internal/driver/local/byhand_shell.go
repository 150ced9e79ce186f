package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/specc/internal/base/argv"
	"example.com/specc/runner/internal/driver/debugger"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/instrument/sanitizer"
	"example.com/specc/runner/internal/instrument/stacks"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/step/buildsys"
	"example.com/specc/runner/internal/workspace"
)

// exitNotFound is a shell's status for a command that is not there.
const exitNotFound = 127

// Shell builds one cell, and runs a command or the user's shell in the place of its first test step.
func Shell(ctx context.Context, r Request, dir string, command []string) (status int, err error) {
	return r.visit(ctx, func(v *visit) (int, error) {
		index := v.stops()[0]
		w, err := v.enter(ctx, index)
		if err != nil {
			return exitUnable, err
		}
		dir = buildsys.CellsFolder(w, dir)
		if len(command) == 0 {
			dir, command = v.testFolder(w, index), []string{usersShell(r.Env)}
			v.say("this shell is in %s, in the folder %s; `exit` leaves it", v.id(), cmp.Or(v.relative(dir+string(filepath.Separator)), "of the checkout"))
			if w.System().InTree {
				v.say("the sources here are copies: edit the originals, and `make` fetches your changes")
			}
		}
		if err := findCommand(w, dir, command[0]); err != nil {
			v.say("%v", err)
			return exitNotFound, nil
		}
		return v.lend(ctx, w, dir, command)
	})
}

func usersShell(env proc.Env) string {
	if runtime.GOOS == "windows" {
		return cmp.Or(env["ComSpec"], env["COMSPEC"], "cmd")
	}
	return cmp.Or(env["SHELL"], "/bin/sh")
}

func (v *visit) testFolder(w workspace.Workspace, index int) string {
	if step := v.steps()[index]; step.Script != "" {
		if folder, err := v.player.folderOf(step); err == nil {
			return buildsys.CellsFolder(w, folder)
		}
	}
	return buildsys.TestFolder(w)
}

// findCommand points to the build folder for a program that is there.
func findCommand(w workspace.Workspace, dir, program string) error {
	_, err := proc.Command{Args: []string{program}, Dir: dir, Env: w.Env.Copy()}.Cmd(context.Background())
	switch built := w.Build.Path(program); {
	case err == nil:
		return nil
	case filepath.IsLocal(program) && disk.Exists(built) && !disk.Exists(dir, program):
		return fmt.Errorf("there is no program %s here; the cell has built %s", argv.Quote(program), argv.Quote(built))
	case filepath.Base(program) == program && disk.Exists(dir, program):
		return fmt.Errorf("%s is not on PATH; for the file in this folder, write %s", argv.Quote(program), argv.Quote("./"+program))
	case filepath.Base(program) != program:
		return fmt.Errorf("%s is no program that can be started in %s", argv.Quote(program), dir)
	}
	return err
}

// lend keeps what the user does to the build folder from misleading the next run.
func (v *visit) lend(ctx context.Context, w workspace.Workspace, dir string, args []string) (status int, err error) {
	loan, err := buildsys.Lend(w)
	if err != nil {
		return exitUnable, err
	}
	defer func() {
		spoilt, endErr := loan.End()
		if err = errors.Join(err, endErr); spoilt {
			v.say("the build now has other options than the spec's, so the next run builds afresh")
		}
	}()
	if loan.HasCopy() && runtime.GOOS != "windows" {
		added, stop, err := v.copyBeforeMake(ctx, w, loan)
		if err != nil {
			return exitUnable, err
		}
		defer stop()
		w = w.With(added)
	}
	return v.attend(ctx, w, dir, args)
}

// copyBeforeMake returns the variables with which `make` first waits until the copy has the user's edits.
func (v *visit) copyBeforeMake(ctx context.Context, w workspace.Workspace, loan *buildsys.Loan) (added workspace.Additions, stop func(), err error) {
	const script = "#!/bin/sh\n[ -n \"$MAKELEVEL\" ] || read -r copied <%s\nexec %s \"$@\"\n"
	folder, pipe := w.Scratch.Sub("make"), w.Scratch.Path("copied")
	program, err := w.Env.LookPath("make")
	if err == nil {
		err = errors.Join(folder.Write("make", fmt.Appendf(nil, script, argv.Quote(pipe), argv.Quote(program)), 0o755), w.Command("mkfifo", pipe).Run(ctx))
	}
	if err != nil {
		return added, nil, err
	}
	var copying sync.Mutex
	go func() {
		for {
			// This waits for a reader.
			asker, err := w.Scratch.OpenLog(pipe)
			if err != nil || !copying.TryLock() {
				return
			}
			if err := loan.CopyEdits(ctx); err != nil {
				v.say("copying your edits: %v", err)
			}
			fmt.Fprintln(asker)
			asker.Close()
			copying.Unlock()
		}
	}()
	return w.OnPath(folder.Path()), copying.Lock, nil
}

// attend gives a command the user's terminal, and sends the reports there.
func (v *visit) attend(ctx context.Context, w workspace.Workspace, dir string, args []string) (status int, err error) {
	if logs, _, selfStarted := sanitizer.SelfStarted(w); selfStarted {
		defer followFolder(logs, v.Stderr)()
	} else {
		sanitizer.Disarm(w)
	}
	gdb, err := debugger.OnPath(ctx, w, "run the program without it")
	if err != nil {
		return exitUnable, err
	}
	env, restore, err := buildsys.Launched(ctx, w.With(sanitizer.ToTerminal(w)).With(gdb))
	defer func() { err = errors.Join(err, restore()) }()
	if err != nil {
		return exitUnable, err
	}
	crashes, err := stacks.Begin(w)
	if err != nil {
		return exitUnable, err
	}
	defer crashes.End()
	args = slices.Concat(w.Extras().Prefix, args)
	status, err = proc.Command{Args: args, Dir: dir, Env: env, Stdin: os.Stdin, Stdout: v.Stdout, Stderr: v.Stderr}.Attend(ctx)
	if debugger.IsCrash(status) {
		asked := 0
		for _, last := range crashes.Incidents(ctx, func(int) bool { asked++; return asked == 1 }) {
			if !stacks.IsSanitizersEnd(last) {
				fmt.Fprintln(v.Stderr, strings.TrimSpace(last.Report))
			}
		}
	}
	return status, err
}

// followFolder copies to out what is written to a folder's files from now on, until the function returned is called.
func followFolder(folder string, out io.Writer) (stop func()) {
	shown := map[string]int64{}
	show := func(out io.Writer) {
		entries, _ := os.ReadDir(folder) // no folder, no reports
		for _, entry := range entries {
			name := entry.Name()
			if info, err := entry.Info(); err != nil || info.Size() == shown[name] {
				continue
			}
			if file, err := os.Open(filepath.Join(folder, name)); err == nil {
				copied, _ := io.Copy(out, io.NewSectionReader(file, shown[name], size(file))) // the file has what the screen has lost
				shown[name] += copied
				file.Close()
			}
		}
	}
	show(io.Discard)
	stopping := make(chan struct{})
	var copying sync.WaitGroup
	copying.Go(func() {
		for last := false; !last; show(out) {
			select {
			case <-stopping:
				last = true
			case <-time.After(30 * time.Millisecond):
			}
		}
	})
	return func() { close(stopping); copying.Wait() }
}
