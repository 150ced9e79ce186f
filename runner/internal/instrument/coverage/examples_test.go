package coverage

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/cover"

	"example.com/specc/runner/plan"
)

func example(t *testing.T, name string, cell plan.Cell) rig {
	t.Parallel()
	r := newRig(t, cell, nil)
	require.NoError(t, os.CopyFS(r.Root, os.DirFS(filepath.Join("../../../../examples", name))))
	return r
}

func TestTheCppExampleHasGcovrsLines(t *testing.T) {
	r := example(t, "cpp", plan.Cell{Toolchain: gcc})
	r.run(`cmake -B "$SPECC_BUILD" -G Ninja; cmake --build "$SPECC_BUILD"`)
	r.test("", `ctest --test-dir "$SPECC_BUILD"`)
	require.NotZero(t, r.lines("total").Covered)
	assert.Equal(t, gcovrLines(r), linesByFile(r.profile("total")))
}

// The package cover is what go tool cover reads its blocks with.
func TestTheGoExampleHasTheLinesOfItsBlocks(t *testing.T) {
	r := example(t, "go", plan.Cell{Project: plan.Project{System: "go"}})
	r.test("", "go test ./...")
	path := filepath.Join(t.TempDir(), "cover.out")
	r.output("go", "test", "-coverprofile", path, "./...")
	profiles, err := cover.ParseProfiles(path)
	require.NoError(t, err)
	require.Len(t, r.profile("total"), len(profiles))

	for _, profile := range profiles {
		name := filepath.Base(profile.FileName)
		source, want, got := sourceLines(r.Root, name), map[int]bool{}, map[int]bool{}
		for _, block := range profile.Blocks {
			for line := block.StartLine; line <= block.EndLine; line++ {
				if text := strings.TrimSpace(source.line(line)); text != "" && !strings.HasPrefix(text, "//") {
					want[line] = want[line] || block.Count > 0
				}
			}
		}
		for line, count := range r.profile("total")[name].Lines {
			got[line] = count > 0
		}
		assert.Equal(t, want, got)
	}
}
