package main

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/base/archive"
	"example.com/specc/internal/cli"
	"example.com/specc/internal/github/githubtest"
	"example.com/specc/internal/model/version"
	"example.com/specc/internal/testing/foldertest"
	"example.com/specc/runner/stamp"
)

func TestInitOfAReleasedSpecc(t *testing.T) {
	version.Address = "octo/runner"
	t.Cleanup(func() { version.Address = "" })
	runner, tool := strings.Repeat("a", 40), strings.Repeat("b", 40)
	server := githubtest.Start(t, &githubtest.Repo{Name: "runner", Refs: map[string]string{"tags/runner-v" + version.Release: runner, "tags/specc-v" + version.Release: tool}})
	t.Setenv("GITHUB_API_URL", server.URL)
	t.Setenv("GITHUB_TOKEN", "")
	initialize := func(files stamp.Files) (root, output string) {
		files["CMakeLists.txt"], files[".git/HEAD"] = []byte("project(p C)\n"), nil
		root = foldertest.Of(t, files)
		var printed bytes.Buffer
		require.Zero(t, cli.Main(t.Context(), []string{"init", "--no-build", "-C", root}, &printed, &printed), printed.String())
		require.Zero(t, cli.Main(t.Context(), []string{"drift", "-C", root}, &printed, &printed), printed.String())
		return root, printed.String()
	}
	read := func(root, file string) string {
		content, err := os.ReadFile(filepath.Join(root, file))
		require.NoError(t, err)
		return string(content)
	}

	root, _ := initialize(stamp.Files{})
	assert.Contains(t, read(root, stamp.ConfigPath), "\nrunner: {from: octo/runner}\n")
	assert.Contains(t, read(root, ".github/workflows/sanitizers.yaml"), "uses: octo/runner@"+runner)
	assert.Contains(t, read(root, stamp.CheckWorkflow), "uses: octo/runner@"+tool)
	assert.NoFileExists(t, filepath.Join(root, archive.Path))

	asked := server.Requests("")
	root, _ = initialize(stamp.Files{".github/specc.yml": []byte("check: false\n")})
	assert.Equal(t, "check: false\n", read(root, ".github/specc.yml"))
	assert.Equal(t, asked, server.Requests(""))

	down := githubtest.Start(t)
	down.Intercept = func(http.ResponseWriter, *http.Request) bool { panic(http.ErrAbortHandler) }
	t.Setenv("GITHUB_API_URL", down.URL)
	root, output := initialize(stamp.Files{})
	assert.Regexp(t, "(?m)^specc: packed the runner, .*write `runner: {from: octo/runner}` in .github/specc.yaml and run `specc pin`$", output)
	assert.FileExists(t, filepath.Join(root, archive.Path))
	assert.NoFileExists(t, filepath.Join(root, stamp.ConfigPath))
}
