package host

import (
	"context"
	"path/filepath"
	"slices"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/toolchain/identity"
)

// missingCompilers lists, once each, the compilers of these variables that are not installed.
func (m *machine) missingCompilers(ctx context.Context, variables ...string) []string {
	found := m.compilers(ctx)
	var missing []string
	for _, variable := range variables {
		program := m.programOf(found[variable])
		if program != "" && !m.isCompiler(program) && !slices.Contains(missing, program) {
			missing = append(missing, program)
		}
	}
	return missing
}

func (m *machine) isCompiler(program string) bool {
	path, err := m.Env.LookPath(program)
	family := m.Family()
	apples := m.os == "darwin" && filepath.Dir(path) == m.system("usr/bin")
	return err == nil && (!apples || family != facts.GCC && family != facts.Clang)
}

func (m *machine) installToolchain(ctx context.Context) error {
	if !m.MayChangeMachine {
		return nil
	}
	return inOrder(ctx, m.installCompilers, m.ensureAnyCompiler, m.ensureCrossTools, m.installRust)
}

func (m *machine) installCompilers(ctx context.Context) error {
	toolchain := m.Cell.Toolchain
	pm, installed := m.manager()
	missing := m.missingCompilers(ctx, "CC", "CXX", "CUDACXX", "HIPCXX")
	if len(missing) == 0 || !installed {
		return nil
	}
	packages, err := m.compilerPackages(pm, missing)
	if err != nil || len(packages) == 0 {
		return err // the job's own packages or steps may yet provide them
	}
	if major := identity.Major(m.Cell.Toolchain.Version); pm.name == "apt" && slices.Contains(packages, toolchain.Family+"-"+major) {
		if err := m.aptProvide(ctx, m.Family(), major); err != nil {
			return err
		}
	}
	return m.install(ctx, pm, m.absent(ctx, pm, packages))
}

// compilerPackages prefers the toolchain's own list to what is known of the programs.
func (m *machine) compilerPackages(pm manager, missing []string) ([]string, error) {
	packages, err := m.systemPackages(m.Cell.Toolchain.Install)
	if err == nil && len(packages) == 0 && m.toolchainRoot() == "" {
		packages = m.packagesFor(pm, missing)
	}
	return packages, err
}

func (m *machine) checkCompilers(ctx context.Context) error {
	// Otherwise the machine's own compilers would pass for the toolchain's.
	if root := m.toolchainRoot(); root != "" && !disk.Exists(root) {
		return &MissingError{Tools: []string{"the toolchain " + m.Cell.Toolchain.Name + " (its root " + root + " does not exist)"}}
	}
	if m.lacksCgoCompiler(ctx) {
		m.Note("cgo is off: %v", m.missing(m.missingCompilers(ctx, "CC")...))
		return nil
	}
	if err := m.ensureAnyCompiler(ctx); err != nil {
		return err
	}
	if missing := m.missingCompilers(ctx, "CC", "CUDACXX", "HIPCXX"); len(missing) > 0 {
		return m.missingCompiler(missing)
	}
	// A C project has no use for the C++ compiler.
	if missing := m.missingCompilers(ctx, "CXX"); len(missing) > 0 {
		m.Note("C++ cannot be built: %v", m.missing(missing...))
	}
	return nil
}

// lacksCgoCompiler reports a cross build of Go that must do without cgo, as most can.
func (m *machine) lacksCgoCompiler(ctx context.Context) bool {
	return m.System().Language == facts.Go && m.Cell.Target.Cross != nil && len(m.missingCompilers(ctx, "CC")) > 0
}

// ensureAnyCompiler is for a cell that names no C compiler, on a machine that has none at all.
func (m *machine) ensureAnyCompiler(ctx context.Context) error {
	cell := m.Cell
	chosen := cell.Toolchain.CC != "" || cell.Toolchain.CXX != "" || cell.Project.Preset != "" || m.Env["CC"] != ""
	switch {
	case chosen || m.os != "linux" || slices.ContainsFunc([]string{"cc", "gcc", "clang"}, m.Env.Has):
		return nil
	case m.compilesC() || cell.Toolchain.CUDA != "":
		return m.ensure(ctx, "cc", "c++")
	case m.System().Language == facts.Rust, m.System().Language == facts.Go && len(cell.Sanitize.Tools) > 0:
		return m.ensure(ctx, "cc") // for linking
	}
	return nil
}

// compilesC reports whether the project's build system needs a C compiler.
func (m *machine) compilesC() bool { return m.System().Language == facts.C }

func (m *machine) missingCompiler(missing []string) error {
	pm, _ := m.manager()
	packages, err := m.compilerPackages(pm, missing)
	switch {
	case err != nil:
		return err
	case m.Family() == facts.AppleClang:
		return &MissingError{missing, "xcode-select --install"}
	case len(packages) == 0:
		return &MissingError{Tools: missing}
	}
	return &MissingError{missing, m.installCommand(pm, packages)}
}

// ensureCrossTools provides the emulator, and the cross gcc. clang and rustc
// link with its libraries too; only Go without cgo needs none.
func (m *machine) ensureCrossTools(ctx context.Context) error {
	cross := m.Cell.Target.Cross
	if cross == nil {
		return nil
	}
	var programs []string
	if m.needsLoader(ctx) {
		if err := m.ensureLoader(ctx); err != nil {
			return err
		}
	}
	wine := m.wine()
	if emulator := m.Emulator(); len(emulator) > 0 && filepath.Base(emulator[0]) == emulator[0] && wine.Program == "" {
		programs = append(programs, emulator[0])
	}
	linker := cross.Triple + "-gcc"
	if triple, _ := identity.SplitTriple(linker); (triple != "" || m.ForWindows()) && m.Cell.Toolchain.Root == "" && (m.Uses(facts.Rust) || m.Family() == facts.Clang) {
		programs = append(programs, linker)
	}
	return m.ensure(ctx, programs...)
}
