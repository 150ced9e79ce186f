package publish

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/model/lock"
	"example.com/specc/internal/model/version"
)

const (
	runnerTag = lock.RunnerTag + version.Release
	toolTag   = lock.ToolTag + version.Release
)

// TestMain keeps the settings of whoever runs the tests away from git.
func TestMain(m *testing.M) {
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	os.Setenv("GIT_TERMINAL_PROMPT", "0")
	os.Exit(m.Run())
}

// unbuilt is the runner with a script in the place of each binary, which prints its platform and a word.
func unbuilt(word string) Program {
	p := Runner()
	p.build = func(_ context.Context, on platform) ([]byte, error) {
		return []byte("#!/bin/sh\necho " + on.goos + "/" + on.goarch + " " + word + "\n# $Id$\r\n"), nil
	}
	return p
}

func unbuiltTool() Program {
	p := unbuilt("tool")
	p.Tag, p.name, p.title, p.platforms, p.beside = toolTag, "specc", "specc", linux, nil
	return p
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	output, err := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=t", "-c", "user.email=t@example.invalid"}, args...)...).CombinedOutput()
	require.NoError(t, err, string(output))
	return strings.TrimSpace(string(output))
}

func write(t *testing.T, file, content string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o755))
	require.NoError(t, os.WriteFile(file, []byte(content), 0o755))
	return file
}

func emptyRemote(t *testing.T) Remote {
	folder := t.TempDir()
	git(t, folder, "init", "-q", "--bare")
	return Remote{URL: folder, Dir: t.TempDir()}
}

func push(t *testing.T, remote Remote, programs ...Program) *Result {
	t.Helper()
	result, err := Push(t.Context(), remote, programs, io.Discard)
	require.NoError(t, err)
	return result
}

func TestWhatIsPushed(t *testing.T) {
	t.Parallel()
	remote := emptyRemote(t)
	result := push(t, remote, unbuilt("a"), unbuiltTool())
	assert.Equal(t, "refs/tags/"+runnerTag+"\nrefs/tags/"+toolTag, git(t, remote.URL, "for-each-ref", "--format=%(refname)"))
	assert.Equal(t, lock.Pin{Ref: runnerTag, Commit: git(t, remote.URL, "rev-list", runnerTag)}, result.Runner, "one commit, with no parent")
	assert.Equal(t, lock.Pin{Ref: toolTag, Commit: git(t, remote.URL, "rev-list", toolTag)}, result.Tool)
	git(t, remote.URL, "fsck", "--strict")

	listing := git(t, remote.URL, "ls-tree", "-r", runnerTag) + "\n"
	assert.Equal(t, 6, strings.Count(listing, "100755 "))
	for _, file := range []string{"action.yml", "README.md", "LICENSE", "licenses/go/LICENSE", "source/go.mod", "source/cmd/specc-runner/main.go", "bin/Windows-ARM64/specc-step.exe"} {
		assert.Contains(t, listing, "\t"+file+"\n")
	}
	git(t, remote.Dir, "-c", "core.autocrlf=true", "clone", "-q", "--branch", runnerTag, remote.URL, ".")
	action, err := os.ReadFile(filepath.Join(remote.Dir, "action.yml"))
	require.NoError(t, err)
	assert.NotContains(t, string(action), "\r", "a clone alters no file")

	again := push(t, remote, unbuilt("a"))
	assert.True(t, again.Built[0].Same())
	assert.Equal(t, result.Tool, again.Tool, "a specc that is there is found without its source")
}

func TestTheCommitOwesNothingToTheUsersGit(t *testing.T) {
	want, remote, home := push(t, emptyRemote(t), unbuilt("a")).Runner, emptyRemote(t), t.TempDir()
	for _, hook := range []string{"pre-push", "pre-commit", "reference-transaction"} {
		write(t, filepath.Join(home, "template", "hooks", hook), "#!/bin/sh\nexit 1\n")
	}
	git(t, remote.URL, "config", "core.hooksPath", "hooks") // a server does not share the user's
	git(t, remote.Dir, "init", "-q", "--object-format=sha256")
	write(t, filepath.Join(home, "attributes"), "* text eol=crlf ident\n")
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": write(t, filepath.Join(home, "config"), strings.ReplaceAll(`[core]
			autocrlf = true
			fileMode = false
			ignoreCase = true
			hooksPath = HOME/template/hooks
			attributesFile = HOME/attributes
			[init]
			templateDir = HOME/template
			defaultObjectFormat = sha256
			[commit]
			gpgSign = true
			[tag]
			gpgSign = true
			[push]
			gpgSign = true
			followTags = true
			[i18n]
			commitEncoding = latin1
			[safe]
			bareRepository = explicit
			`, "HOME", home)),
		"TZ": "Asia/Tokyo", "GIT_AUTHOR_NAME": "someone", "GIT_COMMITTER_DATE": "2020-01-01T00:00:00", "GIT_DEFAULT_HASH": "sha256",
		"GIT_DIR": filepath.Join(remote.Dir, ".git"), "GIT_WORK_TREE": home, "GIT_NAMESPACE": "other",
		"GIT_OBJECT_DIRECTORY": filepath.Join(home, "objects"), "GIT_INDEX_FILE": filepath.Join(home, "index"),
	} {
		t.Setenv(name, value)
	}
	assert.Equal(t, want, push(t, remote, unbuilt("a")).Runner)
	assert.True(t, push(t, remote, unbuilt("a")).Built[0].Same())
	assert.NoDirExists(t, filepath.Join(home, "objects"))
}

// serve puts a repository behind git's own HTTP server, for the user me with the password s3cret.
func serve(t *testing.T, remote Remote) (url string) {
	program, err := exec.LookPath("git")
	require.NoError(t, err)
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + remote.URL, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=me"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "me" || password != "s3cret" {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/"
}

func TestTheUsersWayToTheServerIsKept(t *testing.T) {
	t.Run("a credential helper and insteadOf, from three places", func(t *testing.T) {
		remote := emptyRemote(t)
		t.Setenv("GIT_CONFIG_GLOBAL", write(t, filepath.Join(t.TempDir(), "config"), "[url \""+serve(t, remote)+"\"]\ninsteadOf = short:\n"))
		t.Setenv("GIT_CONFIG_COUNT", "1")
		t.Setenv("GIT_CONFIG_KEY_0", "credential.username")
		t.Setenv("GIT_CONFIG_VALUE_0", "me")
		git(t, remote.Dir, "init", "-q")
		git(t, remote.Dir, "config", "credential.helper", "!echo password=s3cret; :")
		assert.Equal(t, push(t, Remote{URL: "short:", Dir: remote.Dir}, unbuiltTool()).Tool.Commit, git(t, remote.URL, "rev-parse", toolTag))
	})
	t.Run("an ssh command for one folder", func(t *testing.T) {
		remote, home := emptyRemote(t), t.TempDir()
		ssh := write(t, filepath.Join(home, "local-ssh"), "#!/bin/sh\nexec sh -c \"git ${2#git-}\"\n")
		write(t, filepath.Join(home, "work"), "[core]\nsshCommand = "+ssh+"\n[ssh]\nvariant = simple\n")
		t.Setenv("GIT_CONFIG_GLOBAL", write(t, filepath.Join(home, "config"), "[core]\nsshCommand = false\n[includeIf \"gitdir:"+remote.Dir+"/\"]\npath = work\n"))
		git(t, remote.Dir, "init", "-q")
		assert.Equal(t, push(t, Remote{URL: "git@host.invalid:" + remote.URL, Dir: remote.Dir}, unbuiltTool()).Tool.Commit, git(t, remote.URL, "rev-parse", toolTag))
	})
	t.Run("a relative path", func(t *testing.T) {
		dir := t.TempDir()
		git(t, dir, "init", "-q", "--bare", "./-r.git")
		_, err := Push(t.Context(), Remote{URL: "-r.git", Dir: dir}, []Program{unbuiltTool()}, io.Discard)
		assert.ErrorContains(t, err, "cannot start with -")
		assert.Equal(t, push(t, Remote{URL: "./-r.git", Dir: dir}, unbuiltTool()).Tool.Commit, git(t, filepath.Join(dir, "-r.git"), "rev-parse", toolTag))
	})
}

func TestCredentialsAreNotShown(t *testing.T) {
	t.Parallel()
	url := serve(t, emptyRemote(t))
	for _, credentials := range []string{"hush@", "me:hush@"} {
		_, err := Push(t.Context(), Remote{URL: strings.Replace(url, "//", "//"+credentials, 1), Dir: t.TempDir()}, []Program{unbuiltTool()}, io.Discard)
		require.ErrorContains(t, err, "cannot reach "+url)
		assert.NotContains(t, err.Error(), "hush")
	}
	for url, want := range map[string]string{
		"https://me:a/b@c@host/o/r.git": "https://host/o/r.git",
		"me:hush@host:o/r.git":          "host:o/r.git",
		"git@host:o/r.git":              "git@host:o/r.git",
		"../a@b/r.git":                  "../a@b/r.git",
	} {
		assert.Equal(t, want, Remote{URL: url}.String())
	}
}

func TestATagIsNeverMoved(t *testing.T) {
	t.Parallel()
	remote := emptyRemote(t)
	first := push(t, remote, unbuilt("a")).Runner
	_, err := Push(t.Context(), remote, []Program{unbuiltTool(), unbuilt("b")}, io.Discard)
	assert.ErrorContains(t, err, "already, at "+first.Commit)
	assert.ErrorContains(t, err, "`specc pin`")
	assert.Equal(t, first.Commit+" refs/tags/"+runnerTag, git(t, remote.URL, "show-ref"))

	git(t, remote.URL, "tag", "-f", "-a", "-m", "Reviewed", runnerTag, first.Commit)
	assert.Equal(t, first, push(t, remote, unbuilt("a")).Runner, "an annotated tag stands for its commit")
}

func TestATagThatAppearsDuringTheBuildStays(t *testing.T) {
	t.Parallel()
	remote, slow := emptyRemote(t), unbuilt("a")
	slow.platforms = linux[:1]
	slow.build = func(ctx context.Context, _ platform) ([]byte, error) {
		_, err := Push(ctx, remote, []Program{unbuilt("faster")}, io.Discard)
		return []byte("slow"), err
	}
	_, err := Push(t.Context(), remote, []Program{slow, unbuiltTool()}, io.Discard)
	assert.ErrorContains(t, err, "cannot push")
	assert.Contains(t, git(t, remote.URL, "show", runnerTag+":bin/Linux-X64/specc-step"), "faster")
	assert.Equal(t, runnerTag, git(t, remote.URL, "tag"))
}

func TestBothTagsOrNeither(t *testing.T) {
	t.Parallel()
	remote, broken := emptyRemote(t), unbuiltTool()
	broken.build = func(context.Context, platform) ([]byte, error) { return nil, errors.New("no space left") }
	_, err := Push(t.Context(), remote, []Program{unbuilt("a"), broken}, io.Discard)
	assert.ErrorContains(t, err, "no space left")

	write(t, filepath.Join(remote.URL, "hooks", "update"), "#!/bin/sh\ncase $1 in */specc-v*) echo protected; exit 1; esac\n")
	_, err = Push(t.Context(), remote, []Program{unbuilt("a"), unbuiltTool()}, io.Discard)
	assert.ErrorContains(t, err, "protected")
	assert.Empty(t, git(t, remote.URL, "tag"))
}

func TestVerifyNamesWhatDiffers(t *testing.T) {
	t.Parallel()
	gofmt, err := exec.LookPath("gofmt")
	require.NoError(t, err)
	builtByGo, err := os.ReadFile(gofmt)
	require.NoError(t, err)
	remote, other := emptyRemote(t), unbuilt("a")
	push(t, remote, unbuilt("a"))
	build := other.build
	other.build = func(ctx context.Context, on platform) ([]byte, error) {
		if on == linux[0] {
			return builtByGo, nil
		}
		return build(ctx, on)
	}
	delete(other.beside, "source/go.mod")

	verify := func(p Program) Comparison {
		result, err := Verify(t.Context(), remote, []Program{p}, io.Discard)
		require.NoError(t, err)
		return result.Built[0]
	}
	same, differs, absent := verify(unbuilt("a")), verify(other), verify(unbuiltTool())
	assert.Equal(t, []bool{true, false, false}, []bool{same.Same(), differs.Same(), absent.Same()})
	assert.Equal(t, []string{"README.md", "bin/Linux-X64/specc-step", "source/go.mod"}, differs.Files)
	assert.Contains(t, differs.Cause(), "an unknown Go built the published one, and go1.")
	assert.NotContains(t, differs.Cause(), "GOTOOLCHAIN")
	assert.Contains(t, Comparison{Go: "go1.26.2", PublishedGo: "go1.26.1"}.Cause(), "set GOTOOLCHAIN=go1.26.1")
	assert.Equal(t, runnerTag, git(t, remote.URL, "tag"))
}

func TestAddresses(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "https://github.com/o/r.git", DefaultURL("", "o/r"))
	assert.Equal(t, "https://git.example.com/o/r.git", DefaultURL("https://git.example.com/", "o/r"))
	assert.NoError(t, CheckRepository("My-Org/.runner_2"))
	for _, bad := range []string{"", "r", "o/r/sub", "o/..", "o/r.git", "o/r@v1", "-o/r", "o/r\n", "https://github.com/o/r"} {
		assert.Error(t, CheckRepository(bad), bad)
	}
}
