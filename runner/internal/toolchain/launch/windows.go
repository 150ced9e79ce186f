package launch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/disk"
)

// A program for Windows cannot give its place to a script: another such program, like libtool's
// wrapper, would start that and take it for a success. So it becomes its own stand-in. A shell
// runs a file that the kernel refuses as a script, and Windows reads no more of the first 60 bytes
// than MZ. They take one line of sh, followed by the 28 of them that were in use.
const (
	firstLine  = "MZ=;exec " + Command + ` "$0" "$@"` + "\n"
	headerSize = 60
	headerUsed = headerSize - len(firstLine)

	// libtool strips each wrapper that it links, and strip writes a new header.
	stripScript = `#!/bin/sh
for last; do :; done
case $last in *.exe) head -c 60 "$last" >"$last.head" ;; *) exec STRIP "$@" ;; esac
STRIP "$@" && cat "$last.head" 1<>"$last"
status=$?
rm -f "$last.head"
exit $status
`
)

// checkoutFile exists if the programs are for Windows, and names the checkout.
func (l Launcher) checkoutFile() string { return l.Folder.Path("windows") }

// ForWindows follows Install, if the programs are for Windows. strip is the path of their strip, if there is one.
func (l Launcher) ForWindows(checkout, strip string) error {
	if strip != "" {
		script := strings.ReplaceAll(stripScript, "STRIP", argv.Quote(strip))
		if err := l.Folder.Write(filepath.Join(l.aliases(), filepath.Base(strip)), []byte(script), 0o755); err != nil {
			return err
		}
	}
	return l.Folder.WriteFile(l.checkoutFile(), []byte(checkout))
}

func (l Launcher) isForWindows() bool { return disk.Exists(l.checkoutFile()) }

// markAll spares what was copied from the checkout, which may be a test's data.
func (l Launcher) markAll(root string) error {
	checkout, err := os.ReadFile(l.checkoutFile())
	return errors.Join(err, l.Folder.Append(l.record(), []byte(root+"\n")), eachProgram(root, func(path string) error {
		if disk.Exists(string(checkout), strings.TrimPrefix(path, root)) {
			return nil
		}
		return mark(path)
	}))
}

// markLinked knows that MinGW adds .exe to a name without a dot.
func (l Launcher) markLinked(program string) error {
	if disk.Exists(program + ".exe") {
		program += ".exe"
	}
	return errors.Join(l.Folder.Append(l.record(), []byte(program+"\n")), mark(program))
}

// eachProgram visits the executable files at or below a path.
func eachProgram(root string, visit func(path string) error) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil //nolint:nilerr // what cannot be read cannot be run
		}
		if info, err := entry.Info(); err == nil && info.Mode()&0o300 == 0o300 {
			return visit(path)
		}
		return nil
	})
}

func isMarked(path string) bool { return string(disk.Head(path, len(firstLine))) == firstLine }

// mark also gives NAME.exe the name NAME, by which the shells of Windows find it.
func mark(path string) error {
	const isLibrary = 0x2000
	head := disk.Head(path, 1024)
	if len(head) < 1024 || string(head[:2]) != "MZ" {
		return nil
	}
	at := min(binary.LittleEndian.Uint32(head[headerSize:]), 1000)
	if string(head[at:at+4]) != "PE\x00\x00" || binary.LittleEndian.Uint16(head[at+22:])&isLibrary != 0 || !bytes.Equal(head[headerUsed:headerSize], make([]byte, len(firstLine))) {
		return nil
	}
	err := writeHeader(path, slices.Concat([]byte(firstLine), head[:headerUsed]))
	folder, name := owned.Beside(path)
	short, suffixed := strings.CutSuffix(name, ".exe")
	if isMarked(folder.Path(short)) && suffixed {
		err = errors.Join(err, folder.Remove(short)) // of an earlier link
	}
	// Autoconf learns the suffix from which names exist.
	if _, taken := os.Lstat(folder.Path(short)); taken != nil && short != "conftest" {
		err = errors.Join(err, folder.Link(name, short))
	}
	return err
}

// unmarkAll also finds the copies that were made meanwhile.
func unmarkAll(root string) error {
	if short, suffixed := strings.CutSuffix(root, ".exe"); suffixed && isMarked(short) {
		if err := Unmark(short); err != nil {
			return err
		}
	}
	return eachProgram(root, Unmark)
}

// Unmark makes a program, or a copy of one, as the linker left it. It must meet NAME before NAME.exe.
func Unmark(path string) error {
	head := disk.Head(path, headerSize)
	if len(head) < headerSize || !bytes.HasPrefix(head, []byte(firstLine)) {
		return nil
	}
	if folder, name := owned.Beside(path); disk.Exists(path + ".exe") {
		return folder.Remove(name)
	}
	return writeHeader(path, slices.Concat(head[len(firstLine):], make([]byte, len(firstLine))))
}

func writeHeader(path string, header []byte) error {
	folder, name := owned.Beside(path)
	date := disk.Modified(path) // or the build would link it again
	return errors.Join(folder.WriteStart(name, header), folder.SetDate(name, date))
}
