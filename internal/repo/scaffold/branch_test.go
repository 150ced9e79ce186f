package scaffold

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/runner/stamp"
)

func TestDefaultBranch(t *testing.T) {
	t.Parallel()
	const start = "init -b topic; commit --allow-empty -m first; "
	for commands, want := range map[string]string{
		"version":                            "",
		"init -b unborn":                     "unborn",
		start + "tag main; branch master/v1": "topic",
		start + "checkout --detach":          "",
		start + "branch master":              "master",
		start + "branch master; branch main": "main",
		start + "branch main; update-ref refs/remotes/origin/master HEAD":                      "master",
		start + "branch main; symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/dev/2": "dev/2",
	} {
		root := t.TempDir()
		for command := range strings.SplitSeq(commands, ";") {
			args := append([]string{"-C", root, "-c", "user.name=t", "-c", "user.email=t@example.com"}, strings.Fields(command)...)
			out, err := exec.Command("git", args...).CombinedOutput()
			require.NoError(t, err, string(out))
		}
		assert.Equal(t, want, DefaultBranch(t.Context(), root), commands)
	}
}

func TestPushesAreFilteredByTheBranchAsText(t *testing.T) {
	t.Parallel()
	for branch, want := range map[string]string{
		"":          `[main, master]`,
		"release/2": `[release/2]`,
		"1.10":      `['1.10']`,
		"True":      `['True']`,
		"!c++!":     `[\!c\+\+!]`,
		`#a,"é"]`:   `['#a,"é"]']`,
	} {
		rendering := pipeline.Render(stamp.Files{Path("first"): Spec(repository(""), []Job{{Project: Project{"go", "."}}}, Machine{}, branch)})
		require.Empty(t, rendering.Diagnostics, branch)
		assert.Contains(t, string(rendering.Workflows[0].Text), "on:\n  push: {branches: "+want+"}\n  pull_request:\n")
	}
}
