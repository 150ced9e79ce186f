package buildsys

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDiagnostics(t *testing.T) {
	t.Parallel()
	for text, want := range map[string][]any{
		"\x1b[01ma b.c:3:7:\x1b[m \x1b[01;31merror: \x1b[mno":                   {"a b.c", "no", 3},
		"t.c:1:10: fatal error: z.h: No such file":                              {"t.c", "z.h: No such file", 1},
		`C:\src\t.cpp(12,5): error C2065: 'x': undeclared`:                      {`C:\src\t.cpp`, "C2065: 'x': undeclared", 12},
		`k.cu(9): error: identifier "y" is undefined`:                           {"k.cu", `identifier "y" is undefined`, 9},
		"error[E0425]: cannot find `x`\n --> src/lib.rs:4:5":                    {"src/lib.rs", "cannot find `x`", 4},
		"./a.go:5:2: undefined: x":                                              {"./a.go", "undefined: x", 5},
		"meson.build:2:0: ERROR: Unknown function":                              {"meson.build", "Unknown function", 2},
		"Makefile:3: *** missing separator.  Stop.":                             {"Makefile", "missing separator", 3},
		"/usr/bin/ld: /s/t.c:2: undefined reference to `f'":                     {"/s/t.c", "undefined reference to `f'", 2},
		"t.c:(.text+0x5): undefined reference to `f'":                           {"", "undefined reference to `f'", 0},
		"configure: error: zlib is missing":                                     {"", "zlib is missing", 0},
		"CMake Error at a/CMakeLists.txt:7 (find):\n  Could not\n  find it.\nx": {"a/CMakeLists.txt", "Could not find it.", 7},
	} {
		var found diagnostics
		for line := range strings.SplitSeq("t.c:1:1: warning: an error: in words\nmake: *** [Makefile:2: t] Error 1\n"+text, "\n") {
			found.line([]byte(line))
		}
		require.Len(t, found.list, 1, text)
		assert.Equal(t, want, []any{found.list[0].file, found.list[0].message, found.list[0].line})
	}
}

func TestDiagnosticsAreBounded(t *testing.T) {
	t.Parallel()
	var found diagnostics
	for line := range 1000 {
		found.line(fmt.Appendf(nil, "t.c:%d:1: error: no", line))
	}
	assert.Len(t, found.list, mostDiagnostics)
}
