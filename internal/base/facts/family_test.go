package facts

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFamilyOf(t *testing.T) {
	for compiler, want := range map[string]Family{
		"gcc-13": GCC, "aarch64-linux-gnu-g++": GCC, "/opt/gcc/bin/clang++-18": Clang, "hipcc": Clang, "amdclang": Clang,
		`C:\VC\bin\cl.exe`: MSVC, "cc": "", "/opt/clang/bin/icx": "", "": "",
	} {
		assert.Equal(t, want, FamilyOf(compiler), compiler)
	}
}

func TestLanguagesOfACell(t *testing.T) {
	for _, c := range []struct {
		system       string
		family       Family
		rust, golang string
		want         []Language
	}{
		{want: []Language{C}},
		{rust: "stable", want: []Language{Rust}},
		{family: GCC, golang: "1.26", want: []Language{C, Go}},
		{system: "cmake", rust: "stable", want: []Language{C, Rust}},
		{system: "cargo", want: []Language{Rust}},
		{system: "cargo", family: Clang, rust: "nightly", want: []Language{C, Rust}},
		{system: "go", family: Clang, want: []Language{Go}},
	} {
		assert.Equal(t, c.want, LanguagesOf(c.system, c.family, c.rust, c.golang), "%+v", c)
	}
}
