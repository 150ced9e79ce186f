package scaffold

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMakefilesGetMinGWOnWindows(t *testing.T) {
	for system, want := range map[string]string{"make": "mingw", "autotools": "mingw", "cmake": "msvc", "meson": "msvc"} {
		assert.Contains(t, matrix(system, Machine{OS: "windows"}), "toolchain: "+want)
	}
}
