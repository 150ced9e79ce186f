package baseline

import (
	"context"
	"slices"

	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/workspace"
)

// Tested gives the commit that the checkout holds, if git can tell. It is
// unrelated when the run is for a pull request whose code it lacks.
func Tested(ctx context.Context, w workspace.Workspace) (commit string, unrelated bool) {
	repo := repository{w, w.Root}
	if git.IsTop(w.Root) {
		commit = repo.commit(ctx, "HEAD")
	}
	payload, _ := readEvent(w) // without one, there is no pull request
	return commit, commit != "" && repo.lacksPullRequest(ctx, commit, payload)
}

// lacksPullRequest is given the commit that is checked out, which is empty where git cannot tell.
func (r repository) lacksPullRequest(ctx context.Context, checkedOut string, payload event) bool {
	pull, onBase := payload.PullRequest, r.w.Env.Get("GITHUB_EVENT_NAME") == "pull_request_target"
	if pull.Head.SHA == "" {
		return false
	}
	if checkedOut == "" {
		return onBase
	}
	own := []string{pull.Head.SHA, pull.Merge}
	if !onBase {
		own = append(own, r.w.Env.Get("GITHUB_SHA"))
	}
	// A shallow clone knows its commit's parents only by name.
	parents := r.parents(ctx)
	return !slices.ContainsFunc(own, func(commit string) bool {
		_, err := r.git(ctx, "merge-base", "--is-ancestor", commit, "HEAD")
		return err == nil || slices.Contains(parents, commit)
	})
}
