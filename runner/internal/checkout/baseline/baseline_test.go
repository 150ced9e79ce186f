package baseline

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

// history makes a repository whose main has the commits tagged one and two.
func history(t *testing.T) workspace.Workspace {
	t.Parallel()
	w := worktest.New(t, plan.Cell{}, map[string]string{".gitignore": ".specc\n"})
	worktest.Setenv(&w, "GIT_CONFIG_GLOBAL", os.DevNull, "GIT_AUTHOR_NAME", "a", "GIT_AUTHOR_EMAIL", "a@example.invalid",
		"GIT_COMMITTER_NAME", "a", "GIT_COMMITTER_EMAIL", "a@example.invalid")
	sh(t, w, "git init -q -b main; save one; save two")
	return w
}

func sh(t *testing.T, w workspace.Workspace, script string) string {
	t.Helper()
	const save = `save() { echo $1 >${2:-file}; git add -A; git commit -qm $1; git tag $1; }; `
	output, err := w.Command("sh", "-ec", save+script).Output(t.Context())
	require.NoError(t, err)
	return output
}

func resolve(t *testing.T, w workspace.Workspace, ref string) string {
	t.Helper()
	commit, err := Resolve(t.Context(), w, ref)
	require.NoError(t, err)
	return commit
}

func TestLocalBase(t *testing.T) {
	w := history(t)
	one, two := sh(t, w, "git rev-parse one"), sh(t, w, "git rev-parse two")
	assert.Equal(t, one, resolve(t, w, "base"), "the last commit is the change")
	sh(t, w, "echo edit >file")
	assert.Equal(t, two, resolve(t, w, "base"), "the edit is the change")
	sh(t, w, "git checkout -qb topic; save three; save four; git checkout -q main; save five; git checkout -q topic")
	assert.Equal(t, two, resolve(t, w, "base"), "the branch is the change")

	sh(t, w, "git checkout -q one")
	assert.Empty(t, resolve(t, w, "base"))
	assert.Equal(t, []string{"no baseline: there is no earlier commit to compare with"}, say.Strings(w.Result.Notes))
}

func TestLocalRefs(t *testing.T) {
	w := history(t)
	one := sh(t, w, "git update-ref refs/remotes/origin/release one; git rev-parse one")
	for _, ref := range []string{"one", "HEAD~1", one[:8], "release"} {
		assert.Equal(t, one, resolve(t, w, ref), ref)
	}
	assert.Empty(t, resolve(t, w, ""))
	for _, ref := range []string{"nope", "--all"} {
		_, err := Resolve(t.Context(), w, ref)
		assert.ErrorContains(t, err, fmt.Sprintf("unknown baseline ref %q", ref))
	}
}

func TestInShallowCIClone(t *testing.T) {
	w := history(t)
	sh(t, w, `git checkout -qb topic one; save three other; git checkout -q main; git merge -q --no-edit topic
		git clone -q --depth 1 --no-tags "file://$PWD" .specc/clone`)
	two, three := sh(t, w, "git rev-parse two"), sh(t, w, "git rev-parse three")
	w.CI, w.Root = true, filepath.Join(w.Root, ".specc", "clone")
	for _, c := range []struct{ event, payload, want, note string }{
		{"pull_request", `{"before": "old", "pull_request": {"base": {"sha": "stale"}, "head": {"sha": "` + three + `"}}}`, two, ""},
		{"pull_request", `{"pull_request": {"base": {"sha": "b"}, "head": {"sha": "` + sh(t, w, "cd "+w.Root+"; git rev-parse HEAD") + `"}}}`, "b", ""},
		{"merge_group", `{"merge_group": {"base_sha": "m"}}`, "m", ""},
		{"push", `{"before": "p"}`, "p", ""},
		{"push", `{"before": "0000000000000000000000000000000000000000"}`, "", "new branch"},
		{"schedule", `{}`, "", "a schedule event has no base"},
	} {
		worktest.Write(t, w.Scratch.Path(), map[string]string{"event": c.payload})
		worktest.Setenv(&w, "GITHUB_EVENT_NAME", c.event, "GITHUB_EVENT_PATH", w.Scratch.Path("event"))
		assert.Equal(t, c.want, resolve(t, w, "base"), c.payload)
		assert.Contains(t, fmt.Sprint(w.Result.Notes), c.note)
	}
	assert.Equal(t, two, resolve(t, w, "HEAD^"))
	assert.Equal(t, "release", resolve(t, w, "origin/release"))
	_, err := Resolve(t.Context(), w, "HEAD~3")
	assert.ErrorContains(t, err, `unknown baseline ref "HEAD~3"`)
}

func TestCheckoutLeavesNoTrace(t *testing.T) {
	w := history(t)
	sh(t, w, "git init -q lib; (cd lib; save old); save three; (cd lib; save new); save four; echo edit >file")
	const listing = "find .git lib/.git -type f | sort | xargs cksum"
	before := sh(t, w, listing)
	dir := w.Keep.Path("base")
	require.NoError(t, Checkout(t.Context(), w, resolve(t, w, "four"), w.Keep.Sub("base")))
	require.NoError(t, Checkout(t.Context(), w, resolve(t, w, "three"), w.Keep.Sub("base")))
	assert.Equal(t, "three\nold\nthree", sh(t, w, "cd "+dir+"; cat file lib/file; git describe --tags --dirty"))
	sh(t, w, "cd "+dir+"; ! git push -q origin HEAD:refs/heads/pushed")
	assert.Equal(t, before, sh(t, w, listing))
}

func TestCheckoutOfFolderInShallowRepository(t *testing.T) {
	w := history(t)
	sh(t, w, `mkdir sub; save three sub/file; git branch release; save four sub/file
		git clone -q --depth 1 --no-single-branch --no-tags "file://$PWD" .specc/clone`)
	w.Root = filepath.Join(w.Root, ".specc", "clone", "sub")
	dir := w.Keep.Path("base")
	require.NoError(t, Checkout(t.Context(), w, resolve(t, w, "release"), w.Keep.Sub("base")))
	assert.Equal(t, "three", sh(t, w, "cat "+dir+"/file"))
}

func TestEnvironAimsAtTheBaseline(t *testing.T) {
	head := worktest.New(t, plan.Cell{}, map[string]string{"data/a": "", "sdk/bin/cc": ""})
	base := worktest.New(t, plan.Cell{}, map[string]string{"data/a": ""})
	assert.Equal(t, proc.Env{
		"PATH": base.Build.Path() + "/bin:" + base.Root + "/sdk/bin:" + head.Root + "/sdk/bin:/usr/bin::rel",
		"DATA": base.Root + "/data", "LOG": base.Root + "/log", "CC": head.Root + "/sdk/bin/cc", "CACHE": head.Keep.Path(), "TEXT": "a:b",
	}, Environ(proc.Env{
		"PATH": head.Build.Path() + "/bin:" + head.Root + "/sdk/bin:/usr/bin::rel",
		"DATA": head.Root + "/data", "LOG": head.Root + "/log", "CC": head.Root + "/sdk/bin/cc", "CACHE": head.Keep.Path(), "TEXT": "a:b",
	}, head, base.Paths))
	assert.Equal(t, []string{"the baseline shares CC with the code under test, since it has no such file of its own"}, say.Strings(head.Result.Notes))
}

func TestEnvironKeepsFlagsAndDestinationsApart(t *testing.T) {
	head := history(t)
	base := worktest.New(t, plan.Cell{}, map[string]string{"inc/a.h": ""})
	sh(t, head, "mkdir inc tools; save three inc/a.h; save four tools/new; mkdir sdk prefix")
	at := func(root, text string) string { return strings.ReplaceAll(text, "@", root) }
	assert.Equal(t, proc.Env{
		"CFLAGS": at(base.Root, "-I@/inc/ -I") + head.Root + "/sdk", "PATH": base.Root + "/tools", "PREFIX": base.Root + "/prefix", "CARGO_TARGET_DIR": base.Build.Path("target"),
	}, Environ(proc.Env{
		"CFLAGS": at(head.Root, "-I@/inc/ -I@/sdk"), "PATH": head.Root + "/tools", "PREFIX": head.Root + "/prefix", "CARGO_TARGET_DIR": "/shared", "GOWORK": "/shared/go.work",
	}, head, base.Paths))
}

func TestNearestTag(t *testing.T) {
	w := history(t)
	sh(t, w, "git tag v1.9 one; git tag -am release v1.10 two; git checkout -qb other; save v3; git checkout -q main; save three; save v2")
	nearest := func(pattern string) string {
		tag, commit := NearestTag(t.Context(), w, pattern)
		if tag != "" {
			assert.Equal(t, sh(t, w, "git rev-parse "+tag+"^{}"), commit)
		}
		return tag
	}
	assert.Equal(t, "v1.10", nearest("v*"), "a release is compared with the one before")
	sh(t, w, "echo edit >file")
	assert.Equal(t, "v2", nearest("v*"))
	assert.Empty(t, nearest("r*"))
	assert.Equal(t, []string{`no baseline: no tag before this commit matches "r*"`}, say.Strings(w.Result.Notes))
}

func TestParentsSettingsDoNotReachTheBaseline(t *testing.T) {
	w := history(t)
	worktest.Setenv(&w, "CARGO_HOME", t.TempDir(), "GOWORK", "")
	sh(t, w, "mkdir lib; save three lib/go.mod")
	source := w.Keep.Sub("source")
	require.NoError(t, Checkout(t.Context(), w, resolve(t, w, "three"), source))
	misled := func(change string) bool {
		sh(t, w, "git clean -fdq; mkdir .cargo; "+change)
		return Misled(t.Context(), w, source.Path())
	}
	assert.False(t, misled(":"))
	for _, change := range []string{"touch go.work", "touch go.mod", "touch .cargo/config.toml", "echo [workspace] >Cargo.toml"} {
		assert.True(t, misled(change), change)
	}

	// What git ignores is the machine's, and goes along.
	require.True(t, misled(`printf 'go.work\n.cargo\n' >>.gitignore; mkdir new vendor; touch new/go.mod
		printf 'go 1.22\nuse (\n./lib\n./new\n)\n' >go.work
		printf 'x = { path = "lib" }\ndirectory = "vendor"\nreplace-with = "vendor"' >.cargo/config.toml`))
	folder, err := MoveOut(t.Context(), w, source.Path(), owned.At(t.TempDir()))
	require.NoError(t, err)
	lib := folder.Path("source", "lib")
	assert.Equal(t, fmt.Sprintf("go 1.22\nuse (\n%q\n)\n", lib), read(folder.Path("go.work")))
	assert.Equal(t, fmt.Sprintf("x = { path = %q }\ndirectory = %q\nreplace-with = \"vendor\"", lib, w.Root+"/vendor"), read(disk.Nearest(lib, ".cargo/config.toml")))
}
