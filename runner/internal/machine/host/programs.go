package host

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/runner/internal/toolchain/identity"
)

// provider names the packages that hold some programs. Under "" are those of
// every manager that is not listed, and an empty name means that it has none.
type provider struct {
	programs string
	packages map[string]string
}

var providers = []provider{
	{"cmake ctest", map[string]string{"": "cmake"}},
	{"ninja", map[string]string{"": "ninja", "apt": "ninja-build", "dnf": "ninja-build", "apk": "samurai"}},
	{"meson", map[string]string{"": "meson"}},
	{"make", map[string]string{"": "make"}},
	{"autoreconf autoconf automake aclocal libtoolize", map[string]string{"": "autoconf automake libtool", "choco": ""}},
	{"pkg-config", map[string]string{"": "pkgconf", "apt": "pkg-config", "dnf": "pkgconf-pkg-config", "choco": "pkgconfiglite"}},
	{"ccache", map[string]string{"": "ccache"}},
	{"git", map[string]string{"": "git", "apt": "git ca-certificates", "apk": "git ca-certificates"}},
	{"bash", map[string]string{"": "bash", "choco": "git"}},
	{"curl", map[string]string{"": "curl", "apt": "curl ca-certificates"}},
	{"pip3", map[string]string{"": "python", "apt": "python3-pip", "dnf": "python3-pip", "apk": "py3-pip", "pacman": "python-pip"}},
	{"add-apt-repository", map[string]string{"apt": "software-properties-common"}},

	{"cc gcc gcov", map[string]string{"": "gcc", "apt": "gcc libc6-dev", "apk": "gcc musl-dev", "choco": "mingw"}},
	{"c++ g++", map[string]string{"": "gcc", "apt": "g++", "dnf": "gcc-c++", "apk": "g++", "choco": "mingw"}},
	{"clang clang++ clang-cl", map[string]string{"": "clang llvm", "apt": "clang", "apk": "clang llvm musl-dev", "brew": "llvm", "choco": "llvm"}},
	{"llvm-cov llvm-profdata llvm-symbolizer llvm-nm llvm-ar", map[string]string{"": "llvm"}},
	{"nm objdump readelf addr2line ar c++filt", map[string]string{"": "binutils", "choco": "mingw"}},
	{"cl", map[string]string{"choco": "visualstudio2022-workload-vctools"}},
	{"x86_64-w64-mingw32-gcc", map[string]string{"": "mingw-w64-gcc", "apt": "gcc-mingw-w64-x86-64-posix", "dnf": "mingw64-gcc", "brew": "mingw-w64", "choco": "mingw"}},
	{"x86_64-w64-mingw32-g++", map[string]string{"": "mingw-w64-gcc", "apt": "g++-mingw-w64-x86-64-posix", "dnf": "mingw64-gcc-c++", "brew": "mingw-w64", "choco": "mingw"}},
	{"aarch64-linux-gnu-gcc aarch64-linux-gnu-g++", map[string]string{"pacman": "aarch64-linux-gnu-gcc"}},
	{"riscv64-linux-gnu-gcc riscv64-linux-gnu-g++", map[string]string{"pacman": "riscv64-linux-gnu-gcc"}},
	{"wine wine64", map[string]string{"": "wine", "apt": "wine wine64", "brew": "", "choco": ""}},
	{"go", map[string]string{"": "go", "apt": "golang-go", "dnf": "golang", "choco": "golang"}},
	{"nvcc", map[string]string{"apt": "nvidia-cuda-toolkit", "pacman": "cuda", "choco": "cuda"}},
	{"compute-sanitizer", map[string]string{"apt": "nvidia-cuda-toolkit", "pacman": "cuda", "choco": "cuda"}},
	{"hipcc amdclang amdclang++", map[string]string{"apt": "hipcc", "dnf": "hipcc", "pacman": "hip-runtime-amd"}},

	{"valgrind callgrind_annotate", linux("valgrind")},
	{"strace", linux("strace")},
	{"gdb-multiarch", map[string]string{"apt": "gdb-multiarch"}},
	{"lldb", map[string]string{"": "lldb", "brew": "llvm", "choco": "llvm"}},
	{"gdb", linux("gdb")},
	{"setarch mount umount taskset", linux("util-linux")},
	{"mkfs.ext4", linux("e2fsprogs")},
	{"mkfs.xfs", linux("xfsprogs")},
	{"perf", map[string]string{"apt": "linux-perf", "dnf": "perf", "apk": "perf", "pacman": "perf"}},
}

func linux(name string) map[string]string {
	return map[string]string{"": name, "brew": "", "choco": ""}
}

// packagesOf returns the packages that provide a program, if they are known.
func (m *machine) packagesOf(pm manager, program string) []string {
	name, version := identity.SplitVersion(program)
	switch triple, tool := identity.SplitTriple(name); {
	case filepath.Base(program) != program:
		return nil // the spec chose a place, which no package is known to fill
	case strings.HasPrefix(program, "qemu-") && pm.name == "apk":
		return []string{program}
	case strings.HasPrefix(program, "qemu-") && pm.os == "linux":
		return []string{"qemu-user"}
	case triple != "" && pm.name == "apt" && !strings.HasPrefix(program, "x86_64-w64-mingw32-g"):
		return debianCrossPackages(triple, tool, version)
	case version != "" && pm.name == "apk" && strings.HasPrefix(name, "clang"):
		return []string{"clang" + version, "llvm" + version, "musl-dev"}
	case version != "" && pm.os == "linux" && pm.name != "apt" && !m.Env.Has(name):
		return m.packagesOf(pm, name) // the one version that the distribution has may be this one
	case version != "":
		return versionedPackages(pm.name, name, version)
	case program == "perf" && m.osRelease()["ID"] == "ubuntu":
		// Ubuntu's perf is a script that starts the one built for the running kernel.
		kernel, _ := m.readSetting(context.Background(), "kernel/osrelease")
		return []string{"linux-tools-common", "linux-tools-" + kernel}
	}
	for _, p := range providers {
		if slices.Contains(strings.Fields(p.programs), program) {
			if packages, listed := p.packages[pm.name]; listed {
				return strings.Fields(packages)
			}
			return strings.Fields(p.packages[""])
		}
	}
	return nil
}

func versionedPackages(manager, name, version string) []string {
	project := map[string]string{"gcc": "gcc", "g++": "gcc", "gcov": "gcc", "clang": "llvm", "clang++": "llvm"}[name]
	if strings.HasPrefix(name, "llvm-") {
		project = "llvm"
	}
	switch {
	case project == "":
		return nil
	case manager == "brew":
		return []string{project + "@" + version}
	case manager != "apt":
		return nil
	case name == "g++":
		return []string{"g++-" + version}
	case strings.HasPrefix(name, "clang"):
		return []string{"clang-" + version}
	}
	return []string{project + "-" + version}
}

func debianCrossPackages(triple, tool, version string) []string {
	// Only the C++ compiler's package insists on the target's C library.
	compiler := "g++"
	if tool != "gcc" && tool != "g++" && tool != "gcov" {
		compiler = "binutils"
	} else if version != "" {
		compiler += "-" + version
	}
	return []string{compiler + "-" + strings.ReplaceAll(triple, "_", "-")}
}

func (m *machine) ensure(ctx context.Context, programs ...string) error {
	missing := m.lacking(programs)
	if len(missing) == 0 {
		return nil
	}
	pm, installed := m.manager()
	if packages := m.packagesFor(pm, missing); m.MayChangeMachine && installed && len(packages) > 0 {
		if err := m.install(ctx, pm, packages); err != nil {
			return errors.Join(&MissingError{Tools: missing}, err)
		}
		m.searchToolFolders()
		if missing = m.lacking(missing); len(missing) == 0 {
			return nil
		}
		return &MissingError{Tools: missing}
	}
	return m.missing(missing...)
}

func (m *machine) lacking(programs []string) []string {
	return slices.DeleteFunc(slices.Clone(programs), func(program string) bool {
		// Homebrew leaves the plain names to Apple's libtool, and its autoreconf knows that.
		return m.Env.Has(program) || program == "libtoolize" && m.Env.Has("glibtoolize")
	})
}

func (m *machine) packagesFor(pm manager, programs []string) []string {
	var packages []string
	for _, program := range programs {
		for _, name := range m.packagesOf(pm, program) {
			if !slices.Contains(packages, name) {
				packages = append(packages, name)
			}
		}
	}
	return packages
}

// missing names programs with the command that installs them.
func (m *machine) missing(programs ...string) *MissingError {
	pm, _ := m.manager()
	err := &MissingError{Tools: programs}
	if packages := m.packagesFor(pm, programs); len(packages) > 0 {
		err.Remedy = m.installCommand(pm, packages)
	} else if slices.Contains(programs, "cargo") || slices.Contains(programs, "rustc") {
		err.Remedy = m.rustupRemedy()
	}
	return err
}
