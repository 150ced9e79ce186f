package sanitizer

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

// recipe is a way in which the project compiles, as far as that can matter to a sanitizer.
type recipe struct {
	compiler, dir string
	flags         []wrapper.Argument
	// source is the first file that is compiled this way.
	source string
	// machine is the same for objects that can share a program.
	machine string
}

func (r recipe) key() string { return fmt.Sprint(r.machine, wrapper.Words(r.flags)) }

// recipeOf is false for an entry that a planted bug in C cannot stand for.
func recipeOf(w workspace.Workspace, compile wrapper.Compile) (recipe, bool) {
	at := slices.IndexFunc(compile.Sources, func(source string) bool { return wrapper.IsCXX(source) || filepath.Ext(source) == ".c" })
	if at < 0 || compile.Args == nil || compile.Aside || compile.Spared != "" || !provesAny(w, compile) || slices.Contains(compile.Args, "-Xarch_host") {
		return recipe{}, false
	}
	source := compile.Sources[at]
	flags := slices.DeleteFunc(compile.Arguments(), func(a wrapper.Argument) bool {
		return !shapesCode(w, a) || a.Is("-fcommon") && wrapper.IsCXX(source)
	})
	flags = append(flags, wrapper.Argument{Words: compile.ABI()})
	flags = slices.DeleteFunc(flags, func(a wrapper.Argument) bool { return len(a.Words) == 0 })
	return recipe{compile.Compiler, compile.Dir, flags, shortPath(w, source), machineOf(compile)}, true
}

func provesAny(w workspace.Workspace, compile wrapper.Compile) bool {
	return slices.ContainsFunc(toolNames(w.Cell), func(tool string) bool { return provide(compile.Sanitizers, tool) })
}

// shapesCode picks the flags that change what a compiler emits. It leaves out those that differ from
// file to file for no such reason, and those for processors, which this machine may not have.
func shapesCode(w workspace.Workspace, a wrapper.Argument) bool {
	if a.File != "" {
		return false
	}
	text := strings.Join(a.Words, "")
	if strings.Contains(text, wrapper.Fortification) || a.Is("-isystem") && strings.Contains(text, w.Keep.Path()) {
		return true
	}
	return a.Is("-O", "-f", "--param", "-mllvm", "-specs", "-B", "--gcc-toolchain") && !strings.Contains(text, "-prefix-map") && !a.Is(
		"-fcolor", "-fno-color", "-fdiagnostics", "-fno-diagnostics", "-fmessage", "-fmax-errors", "-ferror", "-ftemplate", "-fconstexpr",
		"-fmodule", "-fprebuilt", "-fpch", "-finput", "-frandom-seed", "-fdump", "-ftime", "-fstack-usage", "-fopt-info", "-fplugin",
		"-fprofile", "-fcoverage", "-ftest-coverage", "-fsanitize-coverage", "-fopenmp", "-fuse-ld", "-framework",
		"-fvisibility", "-fPIC", "-fpic", "-fPIE", "-fpie", "-fno-pie", "-fno-PIE", "-fno-pic",
		"-fexceptions", "-fno-exceptions", "-frtti", "-fno-rtti",
	)
}

func optimizesAtLink(compile wrapper.Compile) bool {
	return slices.ContainsFunc(compile.Args, func(arg string) bool { return strings.HasPrefix(arg, "-flto") })
}

func machineOf(compile wrapper.Compile) string {
	// The compilers for C and for C++ make one program together.
	compiler := strings.NewReplacer("clang++", "clang", "g++", "gcc", "c++", "cc").Replace(compile.Compiler)
	return fmt.Sprint(compiler, compile.ABI(), optimizesAtLink(compile))
}

// cellRecipe has nothing of the project's. What it misses, the spec or the toolchain has turned off.
func cellRecipe(w workspace.Workspace) recipe {
	command := cCompiler(w)
	words := slices.Concat(command[1:], wrapper.TargetFlags(w.Cell), machineFlags(w.Env.Copy()), flags(w, facts.C))
	return recipe{compiler: command[0], dir: w.Root, flags: []wrapper.Argument{{Words: words}}}
}
