package scaffold

import (
	"context"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Machine is what a first spec must suit, so that it runs at once.
type Machine struct {
	OS string
	// Compilers are the toolchains that have sanitizers here, on Linux.
	Compilers []string
}

// ThisMachine looks for compilers. With none it names gcc, so that a run says how to get it.
func ThisMachine(ctx context.Context) Machine {
	machine := Machine{OS: runtime.GOOS}
	clang := hasClangSanitizers(ctx)
	if _, err := exec.LookPath("gcc"); err == nil || !clang {
		machine.Compilers = append(machine.Compilers, "gcc")
	}
	if clang {
		machine.Compilers = append(machine.Compilers, "clang")
	}
	return machine
}

// hasClangSanitizers looks for the runtime, which distributions package apart from clang.
func hasClangSanitizers(ctx context.Context) bool {
	resources, err := exec.CommandContext(ctx, "clang", "-print-resource-dir").Output()
	if err != nil {
		return false
	}
	libraries, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(resources)), "lib", "*", "libclang_rt.asan*")) // a bad pattern matches nothing
	return libraries != nil
}
