package pin

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/google/go-github/v62/github"
	"golang.org/x/mod/semver"

	"example.com/specc/internal/github/githubapi"
	"example.com/specc/internal/model/lock"
)

var errNoRef = errors.New("no such tag or branch")

// A repository is an action's, on GitHub.
type repository struct {
	git         *github.GitService
	owner, name string
}

func repositoryOf(client *github.Client, key string) repository {
	full, _, _ := strings.Cut(key, "@")
	owner, name, _ := strings.Cut(full, "/")
	return repository{client.Git, owner, name}
}

// resolve finds the commit of a tag, or else of a branch.
func (r repository) resolve(ctx context.Context, ref string) (lock.Pin, error) {
	for _, kind := range []string{"tags/", "heads/"} {
		found, _, err := r.git.GetRef(ctx, r.owner, r.name, kind+ref)
		if githubapi.Status(err) == http.StatusNotFound {
			continue
		}
		if err != nil {
			return lock.Pin{}, err
		}
		return r.peel(ctx, ref, found.GetObject())
	}
	return lock.Pin{}, errNoRef
}

// peel follows annotated tags, which are objects of their own and may name each other.
func (r repository) peel(ctx context.Context, ref string, object *github.GitObject) (lock.Pin, error) {
	for depth := 0; object.GetType() == "tag" && depth < 10; depth++ {
		tag, _, err := r.git.GetTag(ctx, r.owner, r.name, object.GetSHA())
		if err != nil {
			return lock.Pin{}, err
		}
		object = tag.GetObject()
	}
	if object.GetType() != "commit" || !lock.IsCommit(object.GetSHA()) {
		return lock.Pin{}, errors.New("the ref does not lead to a commit")
	}
	return lock.Pin{Ref: ref, Commit: object.GetSHA()}, nil
}

// newest finds the last release of a pin's major version. Another major
// version may have other inputs than those that specc's steps give.
func (r repository) newest(ctx context.Context, current lock.Pin) (lock.Pin, error) {
	major := semver.Major(current.Ref)
	if major == "" {
		return current, nil
	}
	refs, err := githubapi.Pages(func(page github.ListOptions) ([]*github.Reference, *github.Response, error) {
		return r.git.ListMatchingRefs(ctx, r.owner, r.name, &github.ReferenceListOptions{Ref: "tags/" + major + ".", ListOptions: page})
	})
	if err != nil {
		return current, err
	}
	best, object := current.Ref, (*github.GitObject)(nil)
	for _, ref := range refs {
		tag := strings.TrimPrefix(ref.GetRef(), "refs/tags/")
		if semver.Major(tag) == major && semver.Prerelease(tag) == "" && semver.Compare(tag, best) > 0 {
			best, object = tag, ref.GetObject()
		}
	}
	if object == nil {
		return current, nil
	}
	return r.peel(ctx, best, object)
}
