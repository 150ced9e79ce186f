// Package baseline finds the commit that a change is compared with, and checks it out.
package baseline

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
)

// base is the ref that means "what this change is made to".
const base = "base"

// Resolve turns the value of a `baseline` key into a commit. In CI, where the
// clone is shallow, it may give a branch or tag for actions/checkout to find.
// It gives "" for an empty ref, and with a note when "base" has no meaning.
func Resolve(ctx context.Context, w workspace.Workspace, ref string) (commitOrRef string, err error) {
	repo := repository{w, w.Root}
	switch ref = strings.TrimSpace(ref); {
	case ref == "":
		return "", nil
	case ref == base && w.CI:
		return eventBase(ctx, repo)
	case w.CI:
		return refToFetch(ctx, repo, ref)
	}
	if _, err := repo.git(ctx, "rev-parse", "--git-dir"); errors.Is(err, exec.ErrNotFound) {
		return "", say.Errorf("the baseline %q cannot be found: %w", ref, err)
	} else if err != nil && ref != base {
		return "", say.Errorf("the baseline %q cannot be found: %s is not in a git repository", ref, w.Root)
	}
	if ref == base {
		return localBase(ctx, repo), nil
	}
	for _, name := range []string{ref, "origin/" + ref} {
		if commit := repo.commit(ctx, name); commit != "" {
			return commit, nil
		}
	}
	return "", say.Errorf("unknown baseline ref %q: this repository has no such branch, tag or commit; check its spelling, or run `git fetch`", ref)
}

// localBase is where the branch left the default branch. Where that is HEAD
// itself, the change is the uncommitted work, or else the last commit.
func localBase(ctx context.Context, repo repository) string {
	head := repo.commit(ctx, "HEAD")
	fork := forkPoint(ctx, repo)
	if fork != "" && fork != head {
		return fork
	}
	if repo.modified(ctx) && head != "" {
		return head
	}
	parent := repo.commit(ctx, "HEAD^")
	if parent == "" && fork != "" && repo.ask(ctx, "symbolic-ref", "HEAD") != "" {
		return fork // a new branch off the first commit
	} else if parent == "" {
		repo.w.Note("no baseline: there is no earlier commit to compare with")
	}
	return parent
}

// forkPoint is empty on the default branch, and when there is none.
func forkPoint(ctx context.Context, repo repository) string {
	names := []string{"main", "master", "trunk"}
	if remote := repo.ask(ctx, "symbolic-ref", "--short", "refs/remotes/origin/HEAD"); remote != "" {
		names = []string{strings.TrimPrefix(remote, "origin/")}
	}
	for _, name := range names {
		if repo.ask(ctx, "symbolic-ref", "--short", "HEAD") == name {
			return ""
		}
		// Either copy of the branch may be behind; git picks the newer fork.
		tips := strings.Fields(repo.commit(ctx, "refs/heads/"+name) + " " + repo.commit(ctx, "refs/remotes/origin/"+name))
		if len(tips) > 0 {
			return repo.ask(ctx, append([]string{"merge-base", "HEAD"}, tips...)...)
		}
	}
	return ""
}

type event struct {
	Before      string
	PullRequest struct {
		Base, Head struct{ SHA string }
		Merge      string `json:"merge_commit_sha"`
	} `json:"pull_request"`
	MergeGroup struct {
		BaseSHA string `json:"base_sha"`
	} `json:"merge_group"`
}

func readEvent(w workspace.Workspace) (payload event, err error) {
	data, err := os.ReadFile(w.Env.Get("GITHUB_EVENT_PATH"))
	if err == nil {
		err = json.Unmarshal(data, &payload)
	}
	return payload, err
}

func eventBase(ctx context.Context, repo repository) (string, error) {
	payload, err := readEvent(repo.w)
	if err != nil {
		return "", say.Errorf("reading the event, to find the baseline: %w", err)
	}
	switch name, pull := repo.w.Env.Get("GITHUB_EVENT_NAME"), payload.PullRequest; {
	case pull.Base.SHA != "" && repo.lacksPullRequest(ctx, repo.commit(ctx, "HEAD"), payload):
		repo.w.Result.Warn("no baseline: the commit under test is not the pull request's, so nothing is compared")
	case pull.Base.SHA != "":
		// The event's base can be stale. The merge commit knows better, if that is what was checked out.
		if parents := repo.parents(ctx); len(parents) == 2 && parents[1] == pull.Head.SHA {
			return parents[0], nil
		}
		return pull.Base.SHA, nil
	case payload.MergeGroup.BaseSHA != "":
		return payload.MergeGroup.BaseSHA, nil
	case name != "push":
		repo.w.Note("no baseline: a %s event has no base", say.Own(name))
	case strings.Trim(payload.Before, "0") == "":
		repo.w.Note("no baseline: this push made a new branch or tag, so no commit came before it")
	default:
		return payload.Before, nil
	}
	return "", nil
}

// refToFetch gives a form that actions/checkout takes: a full commit, a branch or a tag.
func refToFetch(ctx context.Context, repo repository, ref string) (string, error) {
	if commit := repo.commit(ctx, ref); commit != "" {
		return commit, nil
	}
	if parents := repo.parents(ctx); len(parents) > 0 && slices.Contains([]string{"HEAD^", "HEAD^1", "HEAD~", "HEAD~1"}, ref) {
		return parents[0], nil
	}
	if !facts.NeedsHistory(ref) {
		return strings.TrimPrefix(ref, "origin/"), nil
	}
	if commit := repo.commit(ctx, "origin/"+ref); commit != "" {
		return commit, nil
	}
	return "", say.Errorf("unknown baseline ref %q: the repository has no such branch, tag or commit", ref)
}

// Shallow reports whether the workspace's root lacks earlier commits, and gives the commit that it holds.
func Shallow(ctx context.Context, w workspace.Workspace) (commit string, shallow bool) {
	repo := repository{w, w.Root}
	return repo.commit(ctx, "HEAD"), repo.ask(ctx, "rev-parse", "--is-shallow-repository") != "false"
}
