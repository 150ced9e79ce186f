package host

import (
	"cmp"
	"context"
	"path/filepath"
	"strconv"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/toolchain/identity"
	"example.com/specc/runner/plan"
)

// compilers finds the cell's compilers, by the variable that names each. One
// that is not installed keeps the name that the toolchain gives it.
func (m *machine) compilers(ctx context.Context) map[string]string {
	toolchain := m.Cell.Toolchain
	found := map[string]string{}
	for variable, text := range map[string]plan.Text{"CC": toolchain.CC, "CXX": toolchain.CXX, "CUDACXX": toolchain.CUDA, "HIPCXX": toolchain.HIP} {
		if name := m.Expand(text); name != "" {
			// A compiler may come with options, as in "gcc -m32" and "zig cc".
			program := m.programOf(name)
			found[variable] = m.findCompiler(ctx, variable, program) + name[len(program):]
		}
	}
	return found
}

func (m *machine) programOf(compiler string) string {
	if disk.Exists(m.Abs(compiler)) {
		return compiler // a path with a blank in it
	}
	program, _, _ := strings.Cut(compiler, " ")
	return program
}

func (m *machine) findCompiler(ctx context.Context, variable, name string) string {
	if filepath.Base(name) != name {
		return m.Abs(name)
	}
	plain, version := identity.SplitVersion(name)
	for _, folder := range m.compilerFolders() {
		for _, candidate := range []string{name, plain, m.newestIn(folder, name)} {
			if path, err := m.Env.LookPath(filepath.Join(folder, candidate)); err == nil {
				return path
			}
		}
	}
	switch {
	case strings.Contains(name, "-w64-mingw32-") && m.Env.Has(name+"-posix"):
		// Debian has two flavours, and prefers the one that lacks std::thread before gcc 13.
		return name + "-posix"
	case m.Env.Has(name):
	case strings.HasPrefix(name, "amdclang"):
		return m.withoutAMDClang(ctx, variable, name)
	case version != "" && m.isCompiler(plain):
		// Outside Debian's family, a compiler rarely has its version in its name.
		if reported, err := m.output(ctx, plain, "-dumpversion"); err == nil && identity.HasVersion(reported, version) {
			return plain
		}
	}
	return name
}

// compilerFolders lists where the toolchain's own compilers are, which win over PATH.
func (m *machine) compilerFolders() []string {
	var folders []string
	for _, prefix := range m.prefixes() {
		folders = append(folders, filepath.Join(prefix, "bin"), filepath.Join(prefix, "llvm", "bin"))
	}
	// On macOS, gcc and clang on PATH are both Apple's compiler.
	if formula := map[facts.Family]string{facts.GCC: "gcc", facts.Clang: "llvm"}[m.Family()]; m.os == "darwin" && formula != "" {
		if major := identity.Major(m.Cell.Toolchain.Version); major != "" {
			formula += "@" + major
		}
		folders = append(folders, filepath.Join(m.homebrew(), "opt", formula, "bin"))
	}
	return folders
}

func (m *machine) homebrew() string {
	if m.arch == "arm64" {
		return cmp.Or(m.Env["HOMEBREW_PREFIX"], m.system("opt/homebrew"))
	}
	return cmp.Or(m.Env["HOMEBREW_PREFIX"], m.system("usr/local"))
}

// newestIn returns the highest NAME-VERSION in a folder: Homebrew's gcc has no plain name.
func (m *machine) newestIn(folder, name string) string {
	newest, highest := name, 0
	if m.os == "darwin" {
		paths, _ := filepath.Glob(filepath.Join(folder, name+"-[0-9]*")) // a bad pattern matches nothing
		for _, path := range paths {
			_, version := identity.SplitVersion(filepath.Base(path))
			if number, _ := strconv.Atoi(version); number > highest {
				newest, highest = filepath.Base(path), number
			}
		}
	}
	return newest
}
