package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var seeds = flag.Int("seeds", 1, "how many odd work trees each build system is run in; cargo gets twice as many, and make five times")

// projects are the least that each system builds and tests. Those that build in a copy run wreck.sh there.
var projects = map[string]string{
	"make": `printf 't: t.c\n\t$(CC) -o t t.c\ncheck: t\n\t./t && sh wreck.sh\n' > Makefile`,
	"autotools": `printf '#!/bin/sh\ncp Makefile.in Makefile\n' > configure
		printf 't: t.c\n\t$(CC) -o t t.c\ncheck: t\n\t./t && sh wreck.sh\n' > Makefile.in`,
	"cmake": `printf 'cmake_minimum_required(VERSION 3.16)\nproject(t C)\nenable_testing()\nadd_executable(t t.c)\nadd_test(t t)\n' > CMakeLists.txt`,
	"meson": `printf "project('t', 'c')\ntest('t', executable('t', 't.c'))\n" > meson.build`,
	"cargo": `printf '[package]\nname = "t"\nversion = "0.1.0"\n[lib]\npath = "t.rs"\ndoctest = false\n' > Cargo.toml
		echo '#[test] fn t() {}' > t.rs; [ $((SEED % 2)) = 0 ] || echo 'version = 3' > Cargo.lock`,
	"go": `rm t.c; printf 'module t\ngo 1.22\n' > go.mod; printf 'package main\nfunc main() {}\n' > t.go
		printf 'package main\nimport "testing"\nfunc TestT(*testing.T) {}\n' > t_test.go`,
}

// view is what a Makefile can learn of the files and of git. It must be the same in the copy.
const view = `find . \( -name .git -o -name .specc -o -name '*.o' -o -name dangling \) -prune -o \( -name '*.txt' -o -type l \) -print | LC_ALL=C sort |
  while read -r path; do echo "$path"; [ ! -d "$path" ] || cat "$path"/*.txt; cat "$path"; done 2>/dev/null
for repo in . sub sub/inner clone linked/repo; do
  (cd $repo && [ -n "$(ls)" ] && git rev-parse --show-prefix HEAD && git describe --tags --always && git for-each-ref && git stash list &&
    git ls-files --stage && git submodule status && git status --porcelain -- ':/*.txt')
done 2>/dev/null
true`

// wreck does what the worst of Makefiles do, in every folder and through every link
// of the copy. A link that it has itself checked out is its own way of naming a place.
const wreck = `sh view.sh > "$SPECC_OUT/view"
for place in $(realpath -m sub/inner sub clone linked/* dir .); do
  [ "$(realpath -m "$place")" = "$place" ] || continue
  (cd "$place" || { echo wrecked > "$place"; exit; }
  for file in *.txt; do echo wrecked >> "$file"; done; touch made.o
  git stash; git stash clear; git reset --hard; git commit --allow-empty -m Wreck; git tag -d v1; git branch -D side
  git push --force --all origin; git config wrecked.by make; git clean -ffdx -e wreck.sh -e view.sh
  git reflog expire --expire=now --all; git gc --prune=now; git worktree prune)
done >/dev/null 2>&1
true`

// oddities are applied at random, before the first commit, after it, and between runs. $OUTSIDE is no part of the repository.
var oddities = []string{
	`echo $RANDOM >> dir/a.txt`,
	`echo $RANDOM > "new $RANDOM é.txt"`,
	`echo $RANDOM >> b.txt; git add b.txt; echo unstaged >> b.txt`,
	`echo $RANDOM >> b.txt; git stash -q`,
	`rm -f b.txt`,
	`echo $RANDOM > ignored.o; mkdir -p build.o; echo $RANDOM > build.o/x`,
	`mkdir -p locked; chmod u+w locked; rm -f locked/r.txt; echo $RANDOM > locked/r.txt; chmod a-w locked/r.txt locked`,
	`git add -A; git commit -qm More; git tag -f v1; git branch -f side; git pack-refs --all`,
	`git checkout -q --detach`,
	`echo $RANDOM >> "$OUTSIDE/../top/beside.txt"; ln -sfn "$OUTSIDE/../top/beside.txt" linked/beside`,
	`git add -A; git commit -qm Sparse; git sparse-checkout set --no-cone '/*' '!/other/c.txt'`,
	`git update-index --split-index --untracked-cache`,
	`[ -e sub ] || { git submodule add -q "$OUTSIDE/repo" sub; git submodule update -q --init --recursive; }; echo $RANDOM >> sub/r.txt`,
	`git submodule deinit -qf --all`,
	`[ -e clone ] || git clone -q "$OUTSIDE/repo" clone; echo $RANDOM >> clone/r.txt`,
	`rm -rf clone; git worktree prune; git worktree add -q --detach clone`,
	`rm -rf dir; ln -sr "$OUTSIDE/plain" dir`,
	`rm -rf dir; ln -s "$OUTSIDE/repo" dir`,
	`rm -rf dir; ln -s other dir`,
	`rm -rf dir; mkdir dir; echo $RANDOM > dir/a.txt`,
	`rm -rf dir; echo $RANDOM > dir`,
	`ln -sfn "$PWD/other" linked/absolute; ln -sfn "$PWD/other/c.txt" linked/file`,
	`ln -sfn "../../${PWD##*/}/other" linked/round`,
	`ln -sfnr "$OUTSIDE/repo" linked/repo; ln -sfn "$OUTSIDE/repo/below" linked/below`,
	`ln -sfn "$OUTSIDE/plain/p.txt" linked/outer; ln -sfn "$OUTSIDE/absent" linked/dangling; ln -sfn loop linked/loop`,
	`echo $RANDOM >> "$OUTSIDE/plain/p.txt"; echo $RANDOM >> "$OUTSIDE/repo/r.txt"`,
}

const outside = `mkdir -p "$OUTSIDE"; cd "$OUTSIDE"; mkdir -p plain inner repo/below
echo p > plain/p.txt; chmod +x plain/p.txt; echo a > plain/a.txt; ln -s ../repo/r.txt plain/onward
cd inner; echo i > i.txt; git init -q; git add .; git commit -qm Start
cd ../repo; echo r > r.txt; echo b > below/b.txt; git init -q; git submodule add -q ../inner inner; git add .; git commit -qm Start; git tag v1
echo uncommitted >> r.txt`

// home is all that a user has: a repository, and what lies beside it.
type home struct {
	*testing.T
	folder, root string
	env          []string
}

func (h home) sh(script string) (string, error) {
	command := exec.Command("bash", "-c", script)
	command.Dir, command.Env = h.root, h.env
	output, err := command.CombinedOutput()
	return string(output), err
}

func (h home) must(script string) string {
	output, err := h.sh(script)
	require.NoError(h, err, "%s\n%s", script, output)
	return output
}

// bytes describes everything but .specc/out.
func (h home) bytes() map[string]string {
	found := map[string]string{}
	require.NoError(h, filepath.Walk(h.folder, func(path string, info fs.FileInfo, err error) error {
		switch {
		case err != nil || filepath.Base(path) == ".specc":
			return err
		case strings.HasSuffix(path, "/.specc/out"):
			return fs.SkipDir
		}
		link, _ := os.Readlink(path)
		found[path] = info.Mode().String() + link
		if info.Mode().IsRegular() {
			content, err := os.ReadFile(path)
			found[path] += fmt.Sprintf("%x", sha256.Sum256(content))
			return err
		}
		return nil
	}))
	return found
}

func differing(before, after map[string]string) (paths []string) {
	for _, path := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
		if before[path] != after[path] {
			paths = append(paths, path)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

func TestARunChangesNothingOutsideItsFolder(t *testing.T) {
	for _, system := range slices.Sorted(maps.Keys(projects)) {
		for seed := range *seeds * max(1, map[string]int{"cargo": 2, "make": 5}[system]) {
			t.Run(fmt.Sprint(system, "/", seed), func(t *testing.T) {
				t.Parallel()
				runInAnOddTree(t, system, seed)
			})
		}
	}
}

func runInAnOddTree(t *testing.T, system string, seed int) {
	random := rand.New(rand.NewPCG(uint64(seed), uint64(len(system))))
	folder := t.TempDir()
	// The specs may lie in a subfolder of the repository.
	h := home{t, folder, filepath.Join(folder, "top", []string{"", "", "part"}[seed%3]), append(os.Environ(),
		"OUTSIDE="+folder+"/outside", fmt.Sprint("SEED=", seed), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_ALLOW_PROTOCOL=file", "GOFLAGS=",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.invalid", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.invalid")}
	require.NoError(t, os.MkdirAll(filepath.Join(h.root, ".github/specs"), 0o755))
	t.Cleanup(func() { h.must(`chmod -R u+w "$OUTSIDE/.."`) })
	for name, text := range map[string]string{
		".github/specs/ci.yaml": "on: push\njobs: {test: {project: " + system + "}}\n",
		"view.sh":               view, "wreck.sh": wreck, "t.c": "int main(void) { return 0; }\n", ".gitignore": "*.o\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(h.root, name), []byte(text), 0o644))
	}
	h.must("set -e; " + outside)
	h.must(`set -e; git init -q "$OUTSIDE/../top"; echo beside > "$OUTSIDE/../top/beside.txt"; mkdir dir other linked
		echo a > dir/a.txt; echo b > b.txt; echo c > other/c.txt; ` + projects[system] + `
		git add -A; git commit -qm Start; git tag v1; git branch side; git remote add origin "$OUTSIDE/repo"`)

	for run := range 3 {
		for range 2 + random.IntN(7) {
			oddity := oddities[random.IntN(len(oddities))]
			t.Log(oddity)
			_, _ = h.sh(fmt.Sprintf("RANDOM=%d; %s", random.IntN(1<<15), oddity)) // not each applies to every tree
		}
		seen := h.must(`GIT_OPTIONAL_LOCKS=0 sh view.sh`)
		before := h.bytes()
		// Every other run is started as by a git hook.
		output := h.must([]string{"", `GIT_DIR=$(git rev-parse --absolute-git-dir) GIT_INDEX_FILE=$(git rev-parse --absolute-git-dir)/index `}[run%2] + "specc run")
		require.Empty(t, differing(before, h.bytes()), "run %d: %s", run, output)
		if system == "make" || system == "autotools" {
			assert.Equal(t, seen, h.must("cat .specc/out/*/results/view"), "run %d", run)
		}
	}
}
