package wrapper

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/runner/base/facts"
	"example.com/specc/runner/internal/toolchain/launch"
)

// runtimeSymbols, in a linker's complaint, say that it was given instrumented code.
func runtimeSymbols() []string {
	prefixes := []string{"__gcov_", "llvm_gcda_"}
	for _, sanitizer := range facts.Sanitizers() {
		if sanitizer.Evidence.Prefix != "" {
			prefixes = append(prefixes, sanitizer.Evidence.Prefix)
		}
	}
	return prefixes
}

// cc stands in for a C or C++ compiler.
func (v invocation) cc(self shim, args []string) error {
	line := parseCC(args)
	plain := slices.Concat(self.Command, args)
	aside := self.Aside || line.target != "" && !v.targets(line.target)
	switch {
	case !line.takesFlags():
		return v.run(plain)
	case line.isConfigureProbe(v.dir) && line.links() && !line.stdin:
		// A probe may look for a library that an earlier step instrumented.
		return v.runOrElse(plain, runtimeSymbols(), func() error { return v.run(slices.Concat(self.Command, v.instrument(args, line))) })
	case line.isConfigureProbe(v.dir):
		return v.run(plain)
	case !aside:
		args = v.instrument(args, line)
	}
	var err error
	switch {
	case line.linksProgram() && !aside && !line.has("-nostdlib", "-nodefaultlibs", "-nostartfiles"):
		err = v.linkWithHook(slices.Concat(self.Command, abiFlags(line)), !line.stdin, func(hook ...string) []string {
			// In front, the object is out of the reach of a -x.
			return slices.Concat(self.Command, hook, args)
		})
	case v.Ccache != "" && line.has("-c"):
		err = v.run(slices.Concat([]string{v.Ccache}, self.Command, args))
	default:
		err = v.run(slices.Concat(self.Command, args))
	}
	if err != nil || !line.makesCode() {
		return err
	}
	return v.recordCC(line, Compile{
		Language: facts.C, Compiler: self.Command[0], Aside: aside, Sanitizers: Sanitizers(expandResponseFiles(args, 0)),
	})
}

func (v invocation) recordCC(line ccLine, compile Compile) error {
	if line.links() {
		compile.Links, compile.Output = true, v.abs(cmp.Or(line.output, "a.out"))
		for _, source := range line.sources {
			compile.Sources = append(compile.Sources, v.abs(source))
		}
		for _, input := range line.inputs {
			compile.Inputs = append(compile.Inputs, v.abs(input))
		}
		if err := v.record(compile); err != nil {
			return err
		}
		return launch.Linked(v.env, compile.Output)
	}
	for _, source := range line.sources {
		object := strings.TrimSuffix(filepath.Base(source), filepath.Ext(source)) + ".o"
		compile.Sources, compile.Output = []string{v.abs(source)}, v.abs(cmp.Or(line.output, object))
		if err := v.record(compile); err != nil {
			return err
		}
	}
	return nil
}

var abiOptions = []string{"-m31", "-m32", "-m64", "-mx32", "-mabi", "-mfloat-abi", "-mfpu", "-mbig-endian", "-mlittle-endian", "--sysroot"}

// abiFlags picks the flags on which all objects of a program must agree.
func abiFlags(line ccLine) []string {
	var flags []string
	if line.target != "" {
		flags = append(flags, "--target="+line.target)
	}
	for _, arg := range line.args {
		option, _, _ := strings.Cut(arg, "=")
		if arg != "--sysroot" && slices.Contains(abiOptions, option) {
			flags = append(flags, arg)
		}
	}
	return flags
}
