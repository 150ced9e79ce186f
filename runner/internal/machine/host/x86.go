package host

import (
	"context"
	"errors"
	"strings"
	"syscall"

	"example.com/specc/runner/internal/say"
)

// X86Triple's programs run on an x64 machine that has X86Loader.
const X86Triple, X86Loader = "i686-linux-gnu", "/lib/ld-linux.so.2"

// needsLoader holds for tests of such programs without an emulator. Go's own programs are static.
func (m *machine) needsLoader(ctx context.Context) bool {
	tests := false
	for _, action := range m.Cell.Actions {
		tests = tests || action.Test != nil
	}
	return tests && m.Cell.Target.Cross.Triple == X86Triple && m.arch == "amd64" && len(m.Emulator()) == 0 && !m.lacksCgoCompiler(ctx)
}

func (m *machine) ensureLoader(ctx context.Context) error {
	loader := m.system(X86Loader)
	if pm, installed := m.manager(); !m.Env.Has(loader) {
		packages := strings.Fields(map[string]string{"apt": "libc6-i386", "dnf": "glibc.i686", "pacman": "lib32-glibc"}[pm.name])
		missing := &MissingError{Tools: []string{"the C library for x86 (" + X86Loader + ")"}}
		if !installed || len(packages) == 0 {
			return missing
		}
		if missing.Remedy = m.installCommand(pm, packages); !m.MayChangeMachine {
			return missing
		}
		if err := m.install(ctx, pm, packages); err != nil {
			return err
		}
	}
	if _, err := m.output(ctx, loader, "--version"); errors.Is(err, syscall.ENOEXEC) {
		return say.Error("this kernel runs no programs for x86; use the target qemu-i386")
	}
	return nil
}
