package facts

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
