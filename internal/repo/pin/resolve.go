package pin

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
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
		if pin, err := r.find(ctx, kind, ref); githubapi.Status(err) != http.StatusNotFound {
			return pin, err
		}
	}
	return lock.Pin{}, errNoRef
}

func (r repository) find(ctx context.Context, kind, ref string) (lock.Pin, error) {
	found, _, err := r.git.GetRef(ctx, r.owner, r.name, kind+ref)
	if err != nil {
		return lock.Pin{}, err
	}
	return r.peel(ctx, ref, found.GetObject())
}

// tags gives the objects of the tags that start with a prefix.
func (r repository) tags(ctx context.Context, prefix string) (map[string]*github.GitObject, error) {
	refs, err := githubapi.Pages(func(page github.ListOptions) ([]*github.Reference, *github.Response, error) {
		return r.git.ListMatchingRefs(ctx, r.owner, r.name, &github.ReferenceListOptions{Ref: "tags/" + prefix, ListOptions: page})
	})
	tags := map[string]*github.GitObject{}
	for _, ref := range refs {
		tags[strings.TrimPrefix(ref.GetRef(), "refs/tags/")] = ref.GetObject()
	}
	return tags, err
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
	tags, err := r.tags(ctx, major+".")
	if err != nil {
		return current, err
	}
	best, object := current.Ref, (*github.GitObject)(nil)
	for _, tag := range slices.Sorted(maps.Keys(tags)) {
		if semver.Major(tag) == major && semver.Prerelease(tag) == "" && semver.Compare(tag, best) > 0 {
			best, object = tag, tags[tag]
		}
	}
	if object == nil {
		return current, nil
	}
	return r.peel(ctx, best, object)
}
