package identity

import (
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/proc"
)

// Driver is a name by which a build asks for a C or C++ compiler.
type Driver struct {
	Name string
	// Variable is the one that names the cell's compiler for the same language.
	Variable string
	// Family is empty for a name that any compiler may have.
	Family facts.Family
}

// Drivers lists the plain names, which have neither a triple nor a version.
func Drivers() []Driver {
	return []Driver{
		{"cc", "CC", ""}, {"gcc", "CC", facts.GCC}, {"clang", "CC", facts.Clang},
		{"c++", "CXX", ""}, {"g++", "CXX", facts.GCC}, {"clang++", "CXX", facts.Clang},
	}
}

// IsDriver recognises names such as cc, clang++-18 and aarch64-linux-gnu-gcc-12,
// and returns what stands before the plain name.
func IsDriver(name string) (triple string, ok bool) {
	name = WithoutFlavour(name)
	if unversioned := strings.TrimRight(name, "0123456789."); unversioned != name {
		name = strings.TrimSuffix(unversioned, "-")
	}
	dash := strings.LastIndex(name, "-")
	plain := strings.TrimPrefix(name[dash+1:], "amd")
	return name[:max(dash, 0)], slices.ContainsFunc(Drivers(), func(driver Driver) bool { return driver.Name == plain })
}

// WithoutFlavour drops the model of threads that ends the names of Debian's MinGW.
func WithoutFlavour(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(name, "-posix"), "-win32")
}

// SplitVersion splits gcc-13 into gcc and 13.
func SplitVersion(program string) (name, version string) {
	if dash := strings.LastIndex(program, "-"); dash > 0 && Numbered(program[dash+1:]) {
		return program[:dash], program[dash+1:]
	}
	return program, ""
}

// SplitTriple splits aarch64-linux-gnu-gcc into its triple and its tool. It knows GNU/Linux's triples only.
func SplitTriple(program string) (triple, tool string) {
	if !strings.Contains(program, "-linux-gnu") {
		return "", program
	}
	dash := strings.LastIndex(program, "-")
	return program[:dash], program[dash+1:]
}

// Command reads a variable such as CC, which may hold "ccache gcc -m32", as
// a program and its arguments. It is nil when the variable is not set.
func Command(env proc.Env, variable string) []string {
	words := strings.Fields(env[variable])
	switch {
	case len(words) == 0:
		return nil
	case len(words) > 1 && env.Has(env[variable]):
		return []string{env[variable]}
	case len(words) > 1 && slices.Contains([]string{"ccache", "sccache"}, strings.TrimSuffix(filepath.Base(words[0]), ".exe")):
		return words[1:]
	}
	return words
}
