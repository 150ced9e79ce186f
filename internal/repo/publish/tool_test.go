package publish

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/model/version"
)

const thisCheckout = "../../.."

func TestAPublishedSpeccKnowsItsAddress(t *testing.T) {
	t.Parallel()
	tool, err := Tool(t.Context(), thisCheckout, "Octo/Runner")
	require.NoError(t, err)
	assert.Contains(t, tool.beside, "licenses/cuelang.org/go/LICENSE")
	binary, err := tool.build(t.Context(), platform{goos: runtime.GOOS, goarch: runtime.GOARCH})
	require.NoError(t, err)
	output, err := exec.Command(write(t, filepath.Join(t.TempDir(), "specc"), string(binary)), "version").Output()
	require.NoError(t, err)
	assert.Equal(t, "specc "+version.Release+" ("+goOf(binary)+", "+runtime.GOOS+"/"+runtime.GOARCH+", published to octo/runner)\n", string(output))

	release, err := os.ReadFile(filepath.Join(thisCheckout, ".goreleaser.yaml"))
	require.NoError(t, err)
	assert.Contains(t, string(release), version.LinkAddress("{{ .Env.SPECC_PUBLISH_TO }}"))
}

func TestOnlyACheckoutOfThisReleaseIsTaken(t *testing.T) {
	t.Parallel()
	module, _, err := readModule(t.Context(), thisCheckout)
	require.NoError(t, err)
	checkout := t.TempDir()
	refusal := func() error {
		_, err := Tool(t.Context(), checkout, "octo/runner")
		return err
	}
	assert.ErrorContains(t, refusal(), "is not the top of a checkout of specc")

	for name, content := range module {
		write(t, filepath.Join(checkout, name), strings.ReplaceAll(string(content), "\n", "\r\n"))
	}
	write(t, filepath.Join(checkout, "runner/more_test.go"), "package runner\n")
	copied, _, err := readModule(t.Context(), checkout)
	require.NoError(t, err)
	assert.Empty(t, differing(module, copied), "line ends, tests and the folder do not count")
	assert.NoError(t, refusal())

	write(t, filepath.Join(checkout, "runner/plan/more.go"), "package plan\n")
	assert.ErrorContains(t, refusal(), "runner/plan/more.go differs")
	write(t, filepath.Join(checkout, "internal/base/wait/wait.go"), "package wait\n")
	assert.ErrorContains(t, refusal(), "internal/base/wait/wait.go and 1 more differ")
	write(t, filepath.Join(checkout, versionFile), "package version\n\nconst Release = \"99.0.0\"\n")
	assert.ErrorContains(t, refusal(), "holds specc 99.0.0")
}
