package worktree

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

// copied copies a checkout whose one link is older than the run unless fresh, and gives where that ends in the copy.
func copied(t *testing.T, w workspace.Workspace, target string, fresh bool) string {
	require.NoError(t, os.Symlink(target, w.Abs("link")))
	started := time.Now().Add(map[bool]time.Duration{false: time.Hour, true: -time.Hour}[fresh])
	listing := List(t.Context(), w, w.Root)
	listing.FollowLinks(started)
	_, err := listing.Copy(t.Context(), Record{})
	require.NoError(t, err)
	end, err := filepath.EvalSymlinks(w.Build.Path("link"))
	require.NoError(t, err)
	return end
}

func outside(t *testing.T, files map[string]string) string {
	folder, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	worktest.Write(t, folder, files)
	return folder
}

func TestWhichLinksLeadToTheOriginal(t *testing.T) {
	folder := outside(t, map[string]string{"lib/a.c": "", "bin/script": "#!/bin/sh\n", "bin/program": "\x7fELF"})
	require.NoError(t, os.Chmod(folder+"/bin/program", 0o755))
	for _, c := range []struct {
		target              string
		inCI, fresh, copied bool
	}{
		{target: folder + "/lib", copied: true},
		{target: folder + "/bin/script", copied: true},
		{target: folder + "/bin/program"},
		{target: os.DevNull},
		{target: folder + "/lib", inCI: true},
		{target: folder + "/lib", fresh: true},
	} {
		w := worktest.New(t, plan.Cell{}, nil)
		w.CI = c.inCI
		assert.Equal(t, c.copied, copied(t, w, c.target, c.fresh) != c.target, c)
		assert.Empty(t, w.Result.Notes)
	}
}

func TestNeighboursComeAlongIfTheyAreFew(t *testing.T) {
	for _, count := range []int64{1, littleToCopy.files} {
		files := map[string]string{"common.mk": ""}
		for i := range count {
			files[fmt.Sprint("other", i)] = ""
		}
		w := worktest.New(t, plan.Cell{}, nil)
		entries, err := os.ReadDir(filepath.Dir(copied(t, w, outside(t, files)+"/common.mk", false)))
		require.NoError(t, err)
		assert.Len(t, entries, map[bool]int{true: 2, false: 1}[count == 1])
	}
}

func TestWhatIsTooLargeIsNamed(t *testing.T) {
	folder := outside(t, map[string]string{"corpus": ""})
	require.NoError(t, os.Truncate(folder+"/corpus", muchToCopy.bytes+1))
	w := worktest.New(t, plan.Cell{}, nil)
	assert.Equal(t, folder, copied(t, w, folder, false))
	assert.Contains(t, fmt.Sprint(w.Result.Notes), "the link link leads to the original")
}
