package wrapper

import (
	"slices"
	"strings"

	"example.com/specc/runner/internal/files/disk"
)

// quietUnused lets a command have options that were meant for the other half of a compile and link.
const quietUnused = "-Wno-unused-command-line-argument"

// Arguments lists the entry's files and options, less those that say what to write:
// the output, dependency files and maps.
func (c Compile) Arguments() []Argument {
	args, _ := withoutLinkerOptions(c.Args, "-Map=", "-dependency-file=", "-out-implib=", "-reproduce=")
	return slices.DeleteFunc(parseCC(args).arguments, func(a Argument) bool {
		return a.Is("-M", "-Wp,-M", "-save-temps", "-dump", "-fdeps-", "-fmodule-output") || a.Words[0] == "-c" || a.Words[0] == "-S"
	})
}

// Again is the command that compiles one of the entry's Sources alone, to another object. It runs in Dir.
func (c Compile) Again(source, output string, more ...string) []string {
	alone := slices.DeleteFunc(c.Arguments(), func(a Argument) bool {
		return a.Is("-l", "-L", "-Wl,", "-Xlinker") || a.File != "" && disk.Abs(c.Dir, a.File) != source
	})
	return slices.Concat([]string{c.Compiler}, trimLanguage(Words(alone)), []string{quietUnused, "-c", "-o", output}, more)
}

// trimLanguage drops a -x after the last file, of which compilers warn.
func trimLanguage(words []string) []string {
	for i := len(words) - 2; i >= 0; i-- {
		if words[i] == "-x" && words[i+1] == "none" {
			return slices.Delete(words, i, i+2)
		}
	}
	return words
}

// Wrapped lists the functions whose calls the entry's link sends to __wrap_NAME.
func (c Compile) Wrapped() []string {
	_, options := withoutLinkerOptions(c.Args, "-wrap=")
	for i, option := range options {
		_, options[i], _ = strings.Cut(option, "=")
	}
	return options
}

// ABI picks the flags on which all objects of a program must agree.
func (c Compile) ABI() []string { return abiFlags(parseCC(c.Args)) }

func abiFlags(line ccLine) []string {
	var flags []string
	for _, a := range line.arguments {
		if a.Is("-m31", "-m32", "-m64", "-mx32", "-mabi", "-mfloat-abi", "-mfpu", "-mbig-endian", "-mlittle-endian", "--sysroot", "-target", "--target=") {
			flags = append(flags, a.Words...)
		}
	}
	return flags
}
