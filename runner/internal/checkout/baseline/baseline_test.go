package baseline

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
		{"pull_request", `{"pull_request": {"base": {"sha": "b"}, "head": {"sha": "checked-out-itself"}}}`, "b", ""},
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
	assert.ErrorContains(t, err, "fetch-depth: 0")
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
