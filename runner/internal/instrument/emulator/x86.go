package emulator

import (
	"errors"
	"path/filepath"
	"strings"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/workspace"
)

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
