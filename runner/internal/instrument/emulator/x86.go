package emulator

import (
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/workspace"
)

// spareGo runs Go's programs without qemu-i386 where that can be, since they crash there once a thread gets a signal.
func spareGo(d *workspace.Draft) {
	static := d.Env["CGO_ENABLED"] == "0" || d.Env["CC"] == ""
	if d.Uses(facts.Go) && runtime.GOARCH == "amd64" && slices.Equal(d.Added.Launcher, []string{"qemu-i386"}) && (static || disk.Exists(host.X86Loader)) {
		d.Added.Launcher = nil
		d.Note("Go's programs ran on this machine itself, since they crash under qemu-i386")
	}
}

// findX86Libraries is for a machine that has a C library for x86 beside the cross compiler's. Any loader
// finds the machine's, and works only with its own. So the cross compiler adds gcc's libraries alone.
func findX86Libraries(d *workspace.Draft) (err error) {
	top := "/usr/" + host.X86Triple
	if !disk.Exists(host.X86Loader) {
		return nil
	}
	if d.Env["QEMU_LD_PREFIX"] == top {
		delete(d.Env, "QEMU_LD_PREFIX")
	}
	folder := d.Scratch.Sub("lib32")
	for name := range strings.FieldsSeq("stdc++ gcc_s asan ubsan atomic gomp itm quadmath gfortran") {
		paths, _ := filepath.Glob(top + "/lib/lib" + name + ".so.?") // the pattern is sound
		for _, path := range paths {
			if !disk.Exists(folder.Path(filepath.Base(path))) {
				err = errors.Join(err, folder.Symlink(path, filepath.Base(path)))
			}
		}
	}
	// Programs for x64 pass over them.
	if !strings.Contains(d.Env["LD_LIBRARY_PATH"], folder.Path()) {
		d.Env["LD_LIBRARY_PATH"] = strings.TrimPrefix(d.Env["LD_LIBRARY_PATH"]+":"+folder.Path(), ":")
	}
	return err
}
