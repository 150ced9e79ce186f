package compiler

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/model/catalog"
	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/runner/plan"
)

const x86 = "386"

// archNames spells a GOARCH as a spec does.
var archNames = map[string]string{"amd64": "x64", "arm64": "arm64", x86: "x86"}

// targetArchWords gives the GOARCH of each word that a target's `arch` takes.
var targetArchWords = sync.OnceValue(func() map[string]string {
	words := maps.Clone(catalog.Get().ArchWords)
	for _, word := range catalog.Get().X86Words {
		words[word] = x86
	}
	return words
})

// applyArch reads a target's `arch`, which is the machine's own unless that cannot be.
func (c *compiler) applyArch(t *target, written typed.Text) {
	word := strings.ToLower(written.Literal)
	arch, os := targetArchWords()[word], t.assumedOS()
	switch {
	case arch == "" && word != "" && len(t.layers) > 1: // without `like` it is an error, and has been reported
		problem := c.problems.Warnf(written.Node.Pos, "bad-value", `unknown value %q for "arch", so the programs are for the machine's own`, written.Literal)
		if problem.Hint = "use x64, arm64 or x86; to build for another, give its `triple`"; meansX86(word) {
			problem.Hint = meant("x86")
		}
	case arch == "":
	case os == "windows" && (arch == x86 || t.hosted && arch != t.arch):
		t.BuildArch = arch
		if arch == "arm64" {
			t.Cross = &plan.Cross{Triple: "aarch64-pc-windows-msvc", Processor: "aarch64", GoArch: arch}
		}
	case arch != x86:
		t.Arch, t.arch = arch, arch
	case os == "linux" && t.arch != "arm64":
		t.Arch, t.arch, t.Cross = "amd64", "amd64", crossFor("i686-linux-gnu", nil)
	case os == "":
		c.problems.Errorf(written.Node.Pos, "missing-key", "x86 needs the target's `os`, since an expression chooses its machine")
	default:
		c.problems.Errorf(written.Node.Pos, "wrong-machine", "this machine cannot run programs for x86").
			Hint = "use Windows, Linux on x64, or the target qemu-i386"
	}
}

// crossesByTriple holds where the compilers are named after the triple. Visual Studio's are not.
func (t target) crossesByTriple() bool { return t.Cross != nil && t.BuildArch == "" }

// cannotRun holds for programs for arm64 on an x64 machine with Windows.
func (t target) cannotRun() bool { return t.Cross != nil && t.BuildArch != "" }

// programs is the platform that a cell's programs are for. An empty part is unknown.
func (t target) programs() catalog.Platform {
	if t.Cross != nil {
		return catalog.Platform{OS: cmp.Or(facts.TripleOS(t.Cross.Triple), t.assumedOS()), Arch: t.Cross.GoArch}
	}
	return catalog.Platform{OS: t.assumedOS(), Arch: cmp.Or(t.BuildArch, t.arch)}
}

// programs is the target's platform, but for a toolchain that has one architecture and no say in it.
func (t traits) programs() catalog.Platform {
	platform := t.target.programs()
	if t.target.Cross == nil {
		platform.Arch = cmp.Or(t.toolchain.makes.Arch, platform.Arch)
	}
	return platform
}

// chooseMSYS2 moves mingw into MSYS2, where the cell needs its libraries or its shell.
func (c *cell) chooseMSYS2() {
	into, windows := c.plan, c.traits.target.assumedOS() == "windows"
	if windows && c.traits.toolchain.makes.Arch != "" && into.Toolchain.Root == "" && (len(into.Packages.Msys2) > 0 || into.Project.System == "autotools") {
		into.Toolchain.MSYS2 = cmp.Or(into.Toolchain.MSYS2, "UCRT64")
	}
}

// checkMSYS2 reports what would seem to put a cell into one of MSYS2's environments, and does not.
func (j *jobCompiler) checkMSYS2(c *cell) {
	if c.traits.target.assumedOS() != "windows" {
		return
	}
	toolchain := c.plan.Toolchain
	own := j.written.Setup.Node != nil || len(c.layers) > len(c.traits.target.layers) || len(c.plan.Path) > 0
	if toolchain.MSYS2 == "" && !own && c.plan.Project.System == "autotools" {
		j.problems.Warnf(cmp.Or(c.values.Get(toolchainAxis), j.written.Project.Node).Pos, "wrong-machine", "Windows has the autotools in MSYS2 alone, and this cell is not in it").
			Hint = "use the toolchain mingw, or one such as msys2-clang64"
	}
	chosen := cmp.Or(j.written.Env.Node.Get("MSYSTEM"), j.top.Env.Node.Get("MSYSTEM"))
	for _, layer := range slices.Backward(c.layers) {
		chosen = cmp.Or(chosen, layer.Get("env", "MSYSTEM"))
	}
	if name := c.resolve(chosen).Str(); name != "" && c.traits.toolchain.makes.Arch != "" && toolchain.Root == "" && !strings.EqualFold(name, toolchain.MSYS2) {
		j.problems.Warnf(chosen.Pos, "wrong-machine", "MSYSTEM does not choose the compiler; the toolchain does, and sets it").
			Hint = "take it out, and use a toolchain such as " + cmp.Or(catalog.Get().OtherNames[toolchainAxis][strings.ToLower(name)], "msys2-ucrt64")
	}
}

// checkRunnable reports a step that would start programs which the machine cannot run.
func checkRunnable(c *cell, s step, faults *diag.List) {
	if target := c.traits.target; target.cannotRun() && (s.Kind == plan.StepTest || s.Measures) {
		faults.Errorf(cmp.Or(s.Node, c.values.Get(targetAxis)).Pos, "wrong-machine", "%s builds programs for arm64 on an x64 machine, which cannot run them", target.Name).
			Hint = "use the target windows-11-arm, or give this cell the step `build` alone"
	}
}

// platformConflict says why the toolchain cannot make the target's programs.
func (t traits) platformConflict() string {
	toolchain, target, wanted := t.toolchain, t.target, t.target.programs()
	makes, name := toolchain.makes, cmp.Or(toolchain.Name, t.checkedCompiler(), "the job's own compiler")
	switch os := target.assumedOS(); {
	case os != "" && toolchain.os != nil && !slices.Contains(toolchain.os, os):
		return fmt.Sprintf("%s does not run on %s", name, target.Name)
	case makes.OS != "" && wanted.OS != "" && makes.OS != wanted.OS:
		return fmt.Sprintf("%s makes programs for Windows, which %s cannot run; wine-x64 can", name, target.Name)
	case target.Cross != nil && t.language() == facts.Go && wanted.Arch == "":
		return "go cannot build for " + target.Cross.Triple
	case target.crossesByTriple() && wanted.OS == "windows" && toolchain.Family == "gcc" && toolchain.Version != "":
		return fmt.Sprintf("%s has no build for %s; use mingw", name, target.Name)
	case target.crossesByTriple():
	case makes.Arch != "" && wanted.Arch != "" && makes.Arch != wanted.Arch:
		// An x64 machine runs x86 programs too, so that environment needs no target of its own.
		if makes.Arch != x86 || wanted.Arch != "amd64" {
			return fmt.Sprintf("%s makes programs for %s, and %s is for %s", name, archNames[makes.Arch], target.Name, archNames[wanted.Arch])
		}
	case target.BuildArch != "" && toolchain.ownCC && target.Cross == nil: // it is taken to be the one for that architecture
	case target.BuildArch != "" && (makes.Arch == "" || target.Cross != nil) && !facts.Family(t.checkedCompiler()).LikeCL():
		return fmt.Sprintf("%s cannot be set to %s on Windows; msvc and clang-cl can", name, archNames[target.BuildArch])
	}
	return ""
}
