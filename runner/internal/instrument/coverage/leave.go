package coverage

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"runtime"
	"strings"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

//go:embed assets/leave.c.in
var leaveSource string

// leaving lists the functions that end a program without its exit handlers.
var leaving = []string{"_exit", "_Exit", "execl", "execle", "execlp", "execv", "execve", "execvp", "execvpe", "fexecve"}

// countOnLeaving makes programs write their counters before they call one of
// those. It takes a linker for ELF.
func countOnLeaving(d *workspace.Draft) error {
	if cross := d.Cell.Target.Cross; runtime.GOOS != "linux" || cross != nil && !strings.Contains(cross.Triple, "linux") {
		return nil
	}
	source := []byte(strings.Replace(leaveSource, "KERNEL_CALLS", wrapper.KernelCalls, 1))
	path := d.Keep.Path(fmt.Sprintf("leave-%.8x.c", sha256.Sum256(source)))
	d.Added.LinkedC = []string{path}
	d.Added.LinkFlags = []string{"-Wl,--wrap=" + strings.Join(leaving, ",--wrap=")}
	if disk.Exists(path) {
		return nil
	}
	return d.Keep.WriteFile(path, source)
}
