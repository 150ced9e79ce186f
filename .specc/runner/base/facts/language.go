package facts

import "slices"

// Language is what a cell's own code is written in. C stands for C++, CUDA and HIP too.
type Language string

// The languages.
const (
	C    Language = "c"
	Rust Language = "rust"
	Go   Language = "go"
)

// LanguageOf is the one rule for a cell's language: its build system's, and
// without a system that of its toolchain, given by its versions of Rust and Go.
func LanguageOf(system, rust, golang string) Language {
	switch {
	case system != "":
		return SystemNamed(system).Language
	case rust != "":
		return Rust
	case golang != "":
		return Go
	}
	return C
}

// LanguagesOf lists all that a cell compiles, sorted: its own language, and any
// other for which its toolchain names a compiler, as for a C library with a Rust part.
func LanguagesOf(system string, family Family, rust, golang string) []Language {
	all := []Language{LanguageOf(system, rust, golang)}
	// The go command itself compiles and instruments the C of cgo.
	if family != "" && SystemNamed(system).Language != Go {
		all = append(all, C)
	}
	if rust != "" {
		all = append(all, Rust)
	}
	if golang != "" {
		all = append(all, Go)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// MeasuredOf picks from LanguagesOf the one whose coverage counts. Where the
// build system could build any, as a Makefile can call cargo, the toolchain decides.
func MeasuredOf(system string, family Family, rust, golang string) Language {
	switch own := LanguageOf(system, rust, golang); {
	case system != "" && own != C:
		return own
	case family != "":
		return C
	}
	return LanguageOf("", rust, golang)
}

// Title is the language's name in a sentence.
func (l Language) Title() string { return map[Language]string{C: "C", Rust: "Rust", Go: "Go"}[l] }
