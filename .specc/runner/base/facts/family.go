package facts

import (
	"path"
	"strings"
)

// Family is a line of compilers that take the same options. It is empty when unknown.
type Family string

// The families of C and C++ compilers.
const (
	GCC        Family = "gcc"
	Clang      Family = "clang"
	AppleClang Family = "apple-clang"
	MSVC       Family = "msvc"
)

// IsClang holds for LLVM's clang and for Apple's.
func (f Family) IsClang() bool { return f == Clang || f == AppleClang }

// FamilyOf guesses from a compiler's name or path. Only its banner can confirm the guess.
func FamilyOf(compiler string) Family {
	name := strings.TrimSuffix(path.Base(strings.ReplaceAll(compiler, `\`, "/")), ".exe")
	switch {
	case name == "cl":
		return MSVC
	case strings.Contains(name, "clang"), strings.HasPrefix(name, "hipcc"):
		return Clang
	case strings.Contains(name, "gcc"), strings.Contains(name, "g++"):
		return GCC
	}
	return ""
}
