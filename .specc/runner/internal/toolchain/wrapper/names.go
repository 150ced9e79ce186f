package wrapper

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

var compilerVariables = []string{"CC", "CXX", "HIPCXX"}

// aliases are the names by which a Makefile asks for "the" compiler. Those of
// a family mean the cell's compiler only in a cell of that family: gcc is
// gcc-13 in a gcc-13 cell, and stays gcc in a clang cell, which then fails.
var aliases = map[string]struct{ variable, family string }{
	"cc": {"CC", ""}, "gcc": {"CC", "gcc"}, "clang": {"CC", "clang"},
	"c++": {"CXX", ""}, "g++": {"CXX", "gcc"}, "clang++": {"CXX", "clang"},
}

// addC wraps the C and C++ compilers.
func (in installer) addC() {
	env, cell := in.w.Env, in.w.Cell
	switch {
	case cell.Project.System == "go":
		return // the go command instruments the C of cgo, and keys its cache by CC
	case cell.Toolchain.Family == "msvc":
		// MSBuild finds cl.exe without PATH, but cl.exe itself reads these.
		in.extend(env, "_CL_", in.Flags...)
		if len(Sanitizers(in.Flags)) > 0 {
			in.extend(env, "_LINK_", "/INCREMENTAL:NO", "/DEBUG")
		}
		return
	}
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
			triple, isCompiler := compilerTriple(name)
			if _, seen := in.Shims[name]; seen || !isCompiler || triple != "" && !in.targets(triple) {
				continue
			}
			if path, err := in.w.Env.LookPath(filepath.Join(folder, name)); err == nil && filepath.IsAbs(path) && !isShim(path) {
				// A cross build still needs the machine's own compiler for its generators.
				in.Shims[name] = shim{Role: roleC, Command: []string{path}, Aside: cross != nil && triple == ""}
			}
		}
	}
}

// isShim recognises a project's own link to a shim, which would call itself for ever.
func isShim(path string) bool {
	target, err := os.Readlink(path)
	return err == nil && disk.Exists(filepath.Dir(target), settingsFile)
}

// compilerTriple recognises names such as cc, clang++-18 and aarch64-linux-gnu-gcc-12.
func compilerTriple(name string) (triple string, isCompiler bool) {
	if unversioned := strings.TrimRight(name, "0123456789."); unversioned != name {
		name = strings.TrimSuffix(unversioned, "-")
	}
	dash := strings.LastIndex(name, "-")
	_, isCompiler = aliases[strings.TrimPrefix(name[dash+1:], "amd")]
	return name[:max(dash, 0)], isCompiler
}

func (in installer) addCellCompiler(variable string) {
	env, cell := in.w.Env, in.w.Cell
	words := Compiler(env, variable)
	if words == nil || programName(words[0]) == "hipcc" {
		return
	}
	path, err := env.LookPath(words[0])
	if err != nil || isShim(path) {
		return
	}
	name, command := programName(path), []string{path}
	if target := TargetFlags(cell); target != nil {
		name, command = cell.Target.Cross.Triple+"-"+name, append(command, target...)
	}
	if variable == "HIPCXX" && name == programName(env["CXX"]) && !slices.Equal(in.Shims[name].Command, command) {
		name = "hip-" + name
	}
	in.Shims[name] = shim{Role: roleC, Command: command}
	for alias, meaning := range aliases {
		if meaning.variable == variable && cell.Target.Cross == nil && (meaning.family == "" || meaning.family == cell.Toolchain.Family) {
			in.Shims[alias] = in.Shims[name]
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
	if words[0] = in.path(name); proc.Quote(words[0]) != words[0] {
		words[0] = name
	}
	in.replace(env, variable, strings.Join(words, " "))
}

// Compiler reads a variable such as CC, which may hold "ccache gcc -m32", as
// a program and its arguments. It is nil when the variable is not set.
func Compiler(env proc.Env, variable string) []string {
	words := strings.Fields(env[variable])
	switch {
	case len(words) == 0:
		return nil
	case len(words) > 1 && env.Has(env[variable]):
		return []string{env[variable]}
	case len(words) > 1 && slices.Contains([]string{"ccache", "sccache"}, programName(words[0])):
		return words[1:]
	}
	return words
}

// TargetFlags aims the cell's C compiler at its machine. Only clang needs it.
func TargetFlags(cell *plan.Cell) []string {
	if cell.Target.Cross == nil || cell.Toolchain.Family != "clang" {
		return nil
	}
	return []string{"--target=" + cell.Target.Cross.Triple}
}

// DeviceASan reports whether ASan covers the cell's GPU code too, which takes
// an AMD device that can retry a page fault.
func DeviceASan(w *workspace.Workspace) bool {
	return w.Cell.Sanitize.Has("asan") && strings.Contains(w.Env["GPU_TARGETS"], "xnack+")
}

func processors(cross *plan.Cross) []string {
	if cross != nil {
		first, _, _ := strings.Cut(cross.Triple, "-")
		return []string{first, cross.Processor}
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
	foreign := strings.Contains(system, "none") || strings.Contains(system, "elf") ||
		strings.Contains(system, "mingw") && runtime.GOOS != "windows"
	return slices.Contains(s.Processors, processor) && !foreign
}
