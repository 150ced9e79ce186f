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
