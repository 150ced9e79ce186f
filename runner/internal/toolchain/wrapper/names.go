package wrapper

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/toolchain/identity"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

var compilerVariables = []string{"CC", "CXX", "HIPCXX"}

// addC wraps the C and C++ compilers.
func (in installer) addC() {
	env, cell := in.w.Env, in.w.Cell
	switch {
	case in.w.System().Language == facts.Go:
		return // the go command instruments the C of cgo, and keys its cache by CC
	case in.w.Family().LikeCL():
		in.addCL()
		return
	}
	in.avoidDebugRuntime()
	in.addCompilersOnPath()
	for _, variable := range compilerVariables {
		in.addCellCompiler(variable)
	}
	if in.HookCC == nil && cell.Target.Cross == nil {
		in.HookCC = in.Shims["cc"].Command
	}
	// Projects find their SDK from where hipcc and nvcc lie, so these get no
	// shim. nvcc compiles host code with the gcc on PATH, which has one.
	if cell.Toolchain.HIP != "" {
		in.extend(env, "HIPCC_COMPILE_FLAGS_APPEND", in.forHIP(in.Flags)...)
		in.extend(env, "HIPCC_LINK_FLAGS_APPEND", in.Flags...)
	}
	for _, name := range []string{"ld", "ld.bfd", "ld.gold", "ld.lld"} {
		if path, err := env.LookPath(name); err == nil && len(in.Flags) > 0 && runtime.GOOS == "linux" && !isShim(path) {
			in.Shims[name] = shim{Role: roleLinker, Command: []string{path}}
		}
	}
	// In front of a shim, ccache would serve one cell's object to another.
	if ccache, err := env.LookPath("ccache"); err == nil {
		in.Shims["ccache"] = shim{Role: roleCcache, Command: []string{ccache}}
		files := append(filepath.SplitList(env["CCACHE_EXTRAFILES"]), in.flagsFile())
		in.replace(env, "CCACHE_EXTRAFILES", strings.Join(files, string(os.PathListSeparator)))
	}
}

func (in installer) addCompilersOnPath() {
	cross := in.w.Cell.Target.Cross
	for _, folder := range filepath.SplitList(in.w.Env["PATH"]) {
		entries, _ := os.ReadDir(folder) // PATH often names folders that do not exist
		for _, entry := range entries {
			name := programName(entry.Name())
			triple, isCompiler := identity.IsDriver(name)
			if _, seen := in.Shims[name]; seen || !isCompiler || triple != "" && !in.targets(triple) {
				continue
			}
			if path, err := in.w.Env.LookPath(filepath.Join(folder, name)); err == nil && filepath.IsAbs(path) && !isShim(path) {
				// A cross build still needs the machine's own compiler for its generators.
				in.Shims[name] = shim{Role: roleC, Command: []string{path}, Aside: cross != nil && triple == "", Clang: isClang(path)}
			}
		}
	}
}

// isClang goes by the name behind a link such as cc.
func isClang(path string) bool {
	target, _ := filepath.EvalSymlinks(path)
	return facts.FamilyOf(target).IsClang()
}

// isShim recognises a project's own link to a shim, which would call itself for ever.
func isShim(path string) bool {
	target, err := os.Readlink(path)
	return err == nil && disk.Exists(filepath.Dir(target), settingsFile)
}

func (in installer) addCellCompiler(variable string) {
	env, cell := in.w.Env, in.w.Cell
	words := identity.Command(env, variable)
	if words == nil || programName(words[0]) == "hipcc" {
		return
	}
	path, err := env.LookPath(words[0])
	if err != nil || isShim(path) {
		return
	}
	name, command := identity.WithoutFlavour(programName(path)), []string{path}
	if target := TargetFlags(cell); target != nil {
		name, command = cell.Target.Cross.Triple+"-"+name, slices.Concat(command, target, debianMinGW(cell.Target.Cross.Triple, path))
	}
	if variable == "HIPCXX" && name == programName(env["CXX"]) && !slices.Equal(in.Shims[name].Command, command) {
		name = "hip-" + name
	}
	in.Shims[name] = shim{Role: roleC, Command: command, Clang: in.w.Family().IsClang() || isClang(path)}
	// gcc is gcc-13 in a gcc-13 cell, and stays gcc in a clang cell, which then fails.
	for _, driver := range identity.Drivers() {
		if driver.Variable == variable && cell.Target.Cross == nil && (driver.Family == "" || driver.Family == in.w.Family()) {
			in.Shims[driver.Name] = in.Shims[name]
		}
	}
	if variable == "CC" {
		in.HookCC = command
	}
	// CMake looks for llvm-ar and its like beside the compiler, and then on PATH.
	if folder := filepath.Dir(path); !slices.Contains(filepath.SplitList(env["PATH"]), folder) {
		env["PATH"] += string(os.PathListSeparator) + folder
	}
	// Makefiles hand $(CC) to a shell unquoted. The bare name is found on PATH.
	if words[0] = in.path(name); argv.Quote(words[0]) != words[0] {
		words[0] = name
	}
	in.replace(env, variable, strings.Join(words, " "))
}

// TargetFlags aims the cell's C compiler at its machine. Only clang needs it.
func TargetFlags(cell *plan.Cell) []string {
	if cell.Target.Cross == nil || facts.Family(cell.Toolchain.Family) != facts.Clang {
		return nil
	}
	return []string{"--target=" + cell.Target.Cross.Triple}
}

// debianMinGW leads the system's clang to the libraries of Debian's MinGW, whose folder it takes for no version.
func debianMinGW(triple, clang string) []string {
	folders, _ := filepath.Glob("/usr/lib/gcc/" + triple + "/*-posix") // a bad pattern matches nothing
	if len(folders) == 0 || !strings.HasPrefix(clang, "/usr/bin/") {
		return nil
	}
	headers := "-stdlib++-isystem" + folders[0] + "/include/c++"
	return []string{"--start-no-unused-arguments", "-L" + folders[0], "-pthread", headers, headers + "/" + triple, headers + "/backward", "--end-no-unused-arguments"}
}

// DeviceASan reports whether ASan covers the cell's GPU code too, which takes
// an AMD device that can retry a page fault.
func DeviceASan(w workspace.Workspace) bool {
	return w.Cell.Sanitize.Has("asan") && strings.Contains(w.Env.Get("GPU_TARGETS"), "xnack+")
}

// processors lists those of the cell's machine, and after them the system of a cross target.
func processors(cross *plan.Cross) []string {
	if cross != nil {
		first, _, _ := strings.Cut(cross.Triple, "-")
		return []string{first, cross.Processor, facts.TripleOS(cross.Triple)}
	}
	return map[string][]string{
		"amd64": {"x86_64", "i686", "i386"},
		"arm64": {"aarch64", "arm64"},
	}[runtime.GOARCH]
}

// targets reports whether code for a triple runs on the cell's machine, as
// firmware, BPF and WebAssembly do not.
func (s *settings) targets(triple string) bool {
	processor, system, _ := strings.Cut(triple, "-")
	windows := facts.TripleOS(triple) == "windows"
	foreign := strings.Contains(system, "none") || strings.Contains(system, "elf") ||
		runtime.GOOS != "windows" && windows != slices.Contains(s.Processors, "windows")
	return slices.Contains(s.Processors, processor) && !foreign
}
