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
	ClangCL    Family = "clang-cl"
)

// IsClang holds for LLVM's clang and for Apple's.
func (f Family) IsClang() bool { return f == Clang || f == AppleClang }

// LikeCL holds for the compilers that take cl's options, and use Visual Studio's headers and libraries.
func (f Family) LikeCL() bool { return f == MSVC || f == ClangCL }

// FamilyOf guesses from a compiler's name or path. Only its banner can confirm the guess.
func FamilyOf(compiler string) Family {
	name := strings.TrimSuffix(path.Base(strings.ReplaceAll(compiler, `\`, "/")), ".exe")
	switch {
	case name == "cl":
		return MSVC
	case strings.HasPrefix(name, "clang-cl"):
		return ClangCL
	case strings.Contains(name, "clang"), strings.HasPrefix(name, "hipcc"):
		return Clang
	case strings.Contains(name, "gcc"), strings.Contains(name, "g++"):
		return GCC
	}
	return ""
}
