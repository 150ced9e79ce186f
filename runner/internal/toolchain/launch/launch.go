// Package launch puts a launcher, such as an emulator or valgrind, in front of
// a project's programs, whoever starts them.
//
// Test drivers start programs through shell scripts and make rules, where no
// option reaches. So for the length of a test step each program is renamed,
// and a stand-in script takes its place that runs it through the launcher.
// windows.go has the way for the programs of Windows.
package launch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/proc"
)

// Suffix ends the name of a program while its stand-in has its place. It stays
// in its folder, so that it finds its libraries through $ORIGIN.
const Suffix = ".launched"

// Command is the name of the script that Install writes.
const Command = "specc-launch"

const (
	// folderVariable tells the compiler wrapper that stand-ins are in place.
	folderVariable = "SPECC_LAUNCH_FOLDER"
	standInHeader  = "#!/bin/sh\n# specc's stand-in for "
	// keepName has qemu give a program the name by which it was called, and not hand that on.
	keepName = `export QEMU_ARGV0="$word" QEMU_UNSET_ENV="QEMU_ARGV0${QEMU_UNSET_ENV:+,$QEMU_UNSET_ENV}"`
	// A copy of a stand-in outlives the step, and then finds the program back in
	// its place.
	standInScript = standInHeader + `%s
program=%s
[ -f "$program" ] || program=%s
word=$0
` + keepName + `
set -- "$program" "$@"
. %s
`
	// unwrap swaps a stand-in among the arguments for its program, which must not be launched twice.
	unwrap = `#!/bin/sh
for word; do
  shift
  if [ -z "$unwrapped" ] && [ -f "$word" ] && [ -x "$word" ]; then
    program=$(LC_ALL=C sed -n "2{s/^# specc's stand-in for //p;q;}" <"$word")
    if [ -n "$program" ]; then
      ` + keepName + `
      word=$program unwrapped=1
      if [ -f "$program` + Suffix + `" ]; then word=$program` + Suffix + `; fi
    fi
  fi
  set -- "$@" "$word"
done
`
)

// Launcher is a launcher's scripts and records.
type Launcher struct {
	// Folder must outlive a run that is killed, for Restore to mend what that left.
	Folder owned.Folder
}

// Bin is the folder that holds Command.
func (l Launcher) Bin() string { return l.Folder.Path("bin") }

// Path is the script that runs its arguments through the launcher.
func (l Launcher) Path() string { return filepath.Join(l.Bin(), Command) }

func (l Launcher) record() string  { return l.Folder.Path("programs") }
func (l Launcher) direct() string  { return l.Folder.Path("direct") }
func (l Launcher) aliases() string { return l.Folder.Path("aliases") }

// foreignOnly is a file that says that the machine's own programs need no launcher.
func (l Launcher) foreignOnly() string { return l.Folder.Path("foreign-only") }

// Install writes the scripts for a launcher's words. A cross build also makes
// tools for this machine, which an emulator must leave alone.
func (l Launcher) Install(words []string, env proc.Env, foreignOnly bool) error {
	if err := errors.Join(l.Folder.RemoveAll(l.aliases()), l.Folder.Remove(l.foreignOnly()), l.Folder.Remove(l.checkoutFile())); err != nil {
		return err
	}
	program, missing := env.LookPath(words[0])
	if missing != nil { // a later step may install it
		program = words[0]
	}
	run := "exec " + argv.Quote(append([]string{program}, words[1:]...)...) + ` "$@"` + "\n"
	scripts := map[string]string{l.Path(): unwrap + run, l.direct(): run}
	// A project's own toolchain file or script may name the same emulator.
	if missing == nil && foreignOnly {
		scripts[filepath.Join(l.aliases(), filepath.Base(program))] = unwrap + "exec " + argv.Quote(program) + ` "$@"` + "\n"
	}
	if foreignOnly {
		scripts[l.foreignOnly()] = ""
	}
	for path, script := range scripts {
		if err := l.Folder.Write(path, []byte(script), 0o755); err != nil {
			return err
		}
	}
	return nil
}

// Intercept gives every program under root a stand-in, until Restore. It
// returns the variables for the commands that run meanwhile.
func (l Launcher) Intercept(root string, env proc.Env) (proc.Env, error) {
	env = env.With(folderVariable, l.Folder.Path())
	env.Prepend("PATH", l.aliases())
	if l.isForWindows() {
		return env, l.markAll(root)
	}
	return env, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return nil // what cannot be read cannot be run
		case entry.IsDir() && (entry.Name() == "CMakeFiles" || entry.Name() == "meson-private"):
			return fs.SkipDir
		case entry.Type().IsRegular():
			return l.standIn(path)
		}
		return nil
	})
}

// Linked gives a stand-in to a program that was linked during a test step, as
// "make check" does. At any other time it does nothing.
func Linked(env proc.Env, program string) error {
	if folder := env[folderVariable]; folder != "" {
		return Launcher{owned.At(folder)}.standIn(program)
	}
	return nil
}

// Probed lets configure run a probe for Windows, so that it need not guess.
func Probed(env proc.Env, program string) error {
	if folder := env[folderVariable]; folder != "" && (Launcher{owned.At(folder)}).isForWindows() && strings.HasPrefix(filepath.Base(program), "conftest") {
		return mark(strings.TrimSuffix(program, ".exe") + ".exe")
	}
	return nil
}

func (l Launcher) standIn(program string) error {
	if l.isForWindows() {
		return l.markLinked(program)
	}
	info, err := os.Lstat(program)
	if err != nil || !info.Mode().IsRegular() || info.Mode()&0o100 == 0 || !l.applies(program) {
		return nil
	}
	if err := l.Folder.Append(l.record(), []byte(program+"\n")); err != nil {
		return err
	}
	// The program is the cell's own, wherever a script had it linked.
	folder, name := owned.Beside(program)
	if err := folder.Rename(name, name+Suffix); err != nil {
		return err
	}
	script := fmt.Sprintf(standInScript, program, argv.Quote(program+Suffix), argv.Quote(program), argv.Quote(l.direct()))
	if err := folder.Write(name, []byte(script), info.Mode().Perm()); err != nil {
		return err
	}
	return folder.SetDate(name, info.ModTime()) // or the build would link it again
}

func (l Launcher) applies(path string) bool {
	name := filepath.Base(path)
	if strings.Contains(path, "\n") || strings.HasSuffix(name, Suffix) || strings.HasSuffix(name, ".so") || strings.Contains(name, ".so.") {
		return false
	}
	// libtool links PID-lt-NAME, and then renames it, which a stand-in would not survive.
	if process, _, relinked := strings.Cut(name, "-lt-"); relinked && strings.Trim(process, "0123456789") == "" {
		return false
	}
	machine, isProgram := elfProgram(path)
	if _, err := os.Stat(l.foreignOnly()); isProgram && err == nil {
		native, _ := elfProgram("/proc/self/exe")
		return machine != native
	}
	return isProgram || isMacProgram(path)
}

func isMacProgram(path string) bool {
	const executable = 2
	header := disk.Head(path, 16)
	return len(header) == 16 && bytes.HasPrefix(header, []byte("\xcf\xfa\xed\xfe")) && header[12] == executable
}

// elfProgram reads the header alone, since it is asked about every program of a build.
func elfProgram(path string) (machine uint16, ok bool) {
	const executable, positionIndependent = 2, 3
	header := disk.Head(path, 20)
	if len(header) < 20 || !bytes.HasPrefix(header, []byte("\x7fELF")) {
		return 0, false
	}
	var order binary.ByteOrder = binary.LittleEndian
	if header[5] == 2 {
		order = binary.BigEndian
	}
	kind := order.Uint16(header[16:])
	return order.Uint16(header[18:]), kind == executable || kind == positionIndependent
}

// Restore puts the programs back. One whose stand-in has been removed or
// replaced meanwhile is gone, as it would have been.
func (l Launcher) Restore() error {
	record, err := os.ReadFile(l.record())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for program := range strings.Lines(string(record)) {
		program = strings.TrimSuffix(program, "\n")
		folder, name := owned.Beside(program)
		if l.isForWindows() {
			err = errors.Join(err, unmarkAll(program))
		} else if string(disk.Head(program, len(standInHeader))) == standInHeader {
			err = errors.Join(err, folder.Rename(name+Suffix, name))
		} else {
			err = errors.Join(err, folder.Remove(name+Suffix))
		}
	}
	return errors.Join(err, l.Folder.Remove(l.record()))
}
