package baseline

import (
	"context"
	"strings"

	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/workspace"
)

// NearestTag finds the nearest tag before the code under test that matches a
// pattern, and its commit. It gives a note instead when there is none.
func NearestTag(ctx context.Context, w workspace.Workspace, pattern string) (tag, commit string) {
	repo := repository{w, w.Root}
	args := []string{"describe", "--tags", "--abbrev=0", "--match=" + pattern}
	// A release is compared with the one before it, and uncommitted work with the release that it starts from.
	if w.CI || !repo.modified(ctx) {
		for _, own := range strings.Fields(repo.ask(ctx, "tag", "--points-at", "HEAD")) {
			args = append(args, "--exclude="+own)
		}
	}
	if tag = repo.ask(ctx, append(args, "HEAD")...); tag == "" {
		if _, shallow := Shallow(ctx, w); shallow {
			w.Note("the repository's earlier commits and tags are not here")
		}
		w.Note("no baseline: no tag before this commit matches %q", pattern)
		return "", ""
	}
	return tag, repo.commit(ctx, "refs/tags/"+tag)
}

// Identify gives the commit that is checked out in dir, and ref as a tag if that is a tag of this commit.
func Identify(ctx context.Context, w workspace.Workspace, dir, ref string) (commit, tag string) {
	if !git.IsTop(dir) {
		return "", ""
	}
	commit, tag = repository{w, dir}.commit(ctx, "HEAD"), strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(ref), "refs/"), "tags/")
	for _, holder := range []string{dir, w.Root} {
		if ref != base && !strings.ContainsAny(tag, "~^") && (repository{w, holder}).commit(ctx, "refs/tags/"+tag) == commit {
			return commit, tag
		}
	}
	return commit, ""
}
