package host

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/disk"
)

func (m *machine) environ(ctx context.Context) error {
	m.searchToolFolders()
	if err := m.developerEnvironment(ctx); err != nil {
		return err
	}
	for _, prefix := range slices.Backward(m.prefixes()) {
		m.searchPrefix(prefix)
	}
	m.msys2Environ()
	maps.Copy(m.Env, m.compilers(ctx))
	m.searchSanitizers(ctx)
	if m.lacksCgoCompiler(ctx) {
		m.SetDefault("CGO_ENABLED", "0")
	}
	if m.needsClangRuntime() {
		// A program linked with -shared-libsan has no path to the runtime.
		folders, _ := m.clangRuntime(ctx) // Check reports what is missing
		m.search("LD_LIBRARY_PATH", folders...)
	}
	m.gpuEnviron()
	m.rustEnviron(ctx)
	m.goEnviron()
	if cross := m.Cell.Target.Cross; cross != nil && disk.Exists(m.system("usr", cross.Triple)) {
		m.SetDefault("QEMU_LD_PREFIX", m.system("usr", cross.Triple))
	}
	for _, filesystem := range m.Cell.Filesystems {
		m.Env[filesystemVariable(filesystem.Name)] = m.mountPoint(filesystem.Name).Path()
	}
	return nil
}

// prefixes lists the folders that the toolchain is installed under.
func (m *machine) prefixes() []string {
	var prefixes []string
	for _, prefix := range []string{m.toolchainRoot(), m.msys2Prefix(), m.rocmPrefix(), m.cudaPrefix()} {
		if prefix != "" && !slices.Contains(prefixes, prefix) {
			prefixes = append(prefixes, prefix)
		}
	}
	return prefixes
}

func (m *machine) toolchainRoot() string {
	if root := m.Expand(m.Cell.Toolchain.Root); root != "" {
		return m.Abs(root)
	}
	return ""
}

func (m *machine) searchPrefix(prefix string) {
	under := func(folders ...string) []string {
		for i, folder := range folders {
			folders[i] = filepath.Join(prefix, folder)
		}
		return folders
	}
	m.search("PATH", under("bin", "llvm/bin")...)
	m.search("CMAKE_PREFIX_PATH", prefix)
	if m.os == "linux" && prefix != m.system("usr") {
		m.search("LD_LIBRARY_PATH", under("lib", "lib64", "llvm/lib", "lib/rocm_sysdeps/lib")...)
	}
}

// searchToolFolders appends the folders that installers use without a running
// job seeing them on PATH.
func (m *machine) searchToolFolders() {
	var folders []string
	if m.Uses(facts.Rust) {
		folders = append(folders, filepath.Join(m.cargoHome(), "bin"))
	}
	if len(m.Cell.Packages.Pip) > 0 {
		folders = append(folders, filepath.Join(m.home(), ".local", "bin"))
	}
	switch m.os {
	case "linux":
		if len(m.Cell.Filesystems) > 0 {
			folders = append(folders, m.system("usr/sbin"), m.system("sbin"))
		}
	case "darwin":
		folders = append(append(folders, filepath.Join(m.homebrew(), "bin")), m.compilerFolders()...)
	case "windows":
		for _, tool := range []string{"LLVM/bin", "CMake/bin", "Meson"} {
			folders = append(folders, filepath.Join(m.variable("ProgramFiles"), tool))
		}
		folders = append(folders, filepath.Join(m.variable("ProgramData"), "mingw64/mingw64/bin"))
	}
	for _, folder := range folders {
		if disk.Exists(folder) && !slices.Contains(filepath.SplitList(m.Env["PATH"]), folder) {
			m.Env["PATH"] += string(filepath.ListSeparator) + folder
		}
	}
}

// home is the user's folder. A service may have none.
func (m *machine) home() string {
	for _, variable := range []string{"USERPROFILE", "HOME"} {
		if folder := m.variable(variable); filepath.IsAbs(folder) {
			return folder
		}
	}
	return m.Keep.Path()
}
