package sanitizer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/identity"
	"example.com/specc/runner/internal/workspace"
)

const (
	lowerEntropy = "lower the kernel's address randomisation with `sysctl: {vm.mmap_rnd_bits: 28}`, use a newer compiler, " +
		"or in a container allow setarch with `--security-opt seccomp=unconfined`"
	installGCCRuntimes = "install gcc's runtimes: apt-get install libgcc-MAJOR-dev, or dnf install libasan libubsan libtsan liblsan; " +
		"older Alpine's gcc has none, so use clang there"
)

// remedies go by what a failed probe printed. MAJOR is the compiler's version.
var remedies = []struct{ sign, remedy string }{
	{"libclang_rt", "install clang's runtimes; on Debian: apt-get install libclang-rt-MAJOR-dev"},
	{"cannot find -l", installGCCRuntimes},
	{"san_preinit.o", installGCCRuntimes},
	{"error while loading shared libraries", "put the folder of the compiler's runtimes on LD_LIBRARY_PATH"},
	{"LeakSanitizer has encountered a fatal error", "LeakSanitizer needs ptrace: run without a debugger or strace, give a container " +
		"`--cap-add SYS_PTRACE`, or set `sanitize: {asan: {options: {detect_leaks: 0}}}`"},
	{"parse suppressions", "correct the file of suppressions"},
	{"Flag parsing failed", "correct the sanitizer's options"},
	{"ulimit -v", "lift the limit on virtual memory with `ulimit -v unlimited`"},
	{"does not come first", "unset LD_PRELOAD"},
	{"memory mapping", lowerEntropy},
	{"Shadow memory", lowerEntropy},
	{"personality", lowerEntropy},
	{"only accepted on the nightly", "use the toolchain rust-nightly"},
	{"requires cgo", "install a C compiler, and leave CGO_ENABLED unset"},
	{"redirection", "install the C library's symbols; on Debian: apt-get install libc6-dbg"},
}

// fault explains a failed probe, which says nothing about the user's code.
func (p *probe) fault(ctx context.Context, what say.Own, output string, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	fmt.Fprintln(p.w.Log, output)
	compiler, _ := identify(ctx, p.w, facts.C, cCompiler(p.w)[0], "") // only for a package's name
	advice := "this is a fault of the machine or of the sanitizer's settings, not of the code"
	if remedy := remedyFor(output, err, len(p.hardenings()) < len(p.tools) && crashesAtRandom(p.w)); remedy != "" {
		advice = strings.ReplaceAll(remedy, "MAJOR", identity.Major(compiler.Version))
	}
	return say.Errorf("%s: %w; %s", what, withOutput(err, output), advice)
}

func remedyFor(output string, err error, highEntropy bool) string {
	for _, entry := range remedies {
		if strings.Contains(output, entry.sign) {
			return entry.remedy
		}
	}
	switch {
	case errors.Is(err, errMissed):
		return "look for a flag, an option or a suppression that turns it off, in `sanitize` and in variables such as ASAN_OPTIONS"
	case errors.Is(err, errHarmed):
		return "look for a flag that turns it off, in `sanitize` and in the toolchain's compiler"
	case highEntropy:
		return lowerEntropy
	}
	return ""
}

// crashesAtRandom reports whether the kernel spreads addresses so widely that
// an older runtime fails in some runs only, so that one clean run proves little.
func crashesAtRandom(w workspace.Workspace) bool {
	text, err := os.ReadFile("/proc/sys/vm/mmap_rnd_bits")
	bits, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	// Only root may read it.
	return w.Cell.Target.Cross == nil && (bits > 28 || errors.Is(err, os.ErrPermission))
}

// noteBlindSpots says what a working sanitizer still does not check.
func (p *probe) noteBlindSpots() {
	if p.has(facts.Runtime.Is) && needsSymbolizer(p.w) && findSymbolizer(p.w) == "" {
		p.w.Note("reports lack files and lines, and suppressions may not match: install llvm-symbolizer (usually in the package llvm)")
	}
	if !slices.Contains(p.tools, "asan") {
		return
	}
	if leaksAreOff(runtimeVariables(p.w)) {
		p.w.Note("leaks are not checked: detect_leaks is off")
	}
}

// checkInstalled stands in for the probe of a checker that takes far longer than a second to start.
func checkInstalled(ctx context.Context, w workspace.Workspace, checker facts.Sanitizer) error {
	command, remedy := inProject(w, checker.Program, "--version"), "it comes with the CUDA toolkit; put its bin folder on PATH"
	if checker.Kind == facts.Interpreter {
		command, remedy = inProject(w, "cargo", "miri", "--version"), "rustup component add miri rust-src --toolchain nightly"
	}
	if output, err := combinedOutput(ctx, command); err != nil {
		return say.Errorf("%s does not run: %w; %s", cmp.Or(checker.Program, checker.Name), withOutput(err, output), remedy)
	}
	return nil
}
