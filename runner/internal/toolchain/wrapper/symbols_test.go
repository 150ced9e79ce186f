package wrapper

import (
	"debug/elf"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

func TestSymbolsChangeNoCode(t *testing.T) {
	t.Parallel()
	plain := worktest.New(t, plan.Cell{}, map[string]string{"a.c": "static int twice(int n) { return 2 * n; }\nint main(int n, char **v) { return twice(n); }"})
	wrapped := worktest.Add(t, plain.With(workspace.Additions{Extras: workspace.Extras{Symbols: true}}), Install)
	var code [2][]byte
	for i, w := range []workspace.Workspace{plain, wrapped} {
		require.NoError(t, w.Command("sh", "-c", "cc -O2 -c a.c && cc -s -Wl,--gc-sections,--strip-all a.o -o a").Run(t.Context()))
		file, err := elf.Open(w.Abs("a"))
		require.NoError(t, err)
		assert.Equal(t, i == 1, file.Section(".debug_line") != nil && file.Section(".symtab") != nil)
		code[i], err = file.Section(".text").Data()
		require.NoError(t, err)
		file.Close()
	}
	assert.Equal(t, code[0], code[1])
}
