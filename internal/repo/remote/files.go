package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"

	"example.com/specc/internal/base/misnamed"
	"example.com/specc/internal/github/githubapi"
	"example.com/specc/runner/stamp"
)

// entries are files by path.
type entries map[string]*github.TreeEntry

// list finds the files that can matter, and returns nil for a repository that
// does not use specc. It takes two requests at most to learn that. Only the
// first names the branch, so all files are those of one commit.
func (r *repository) list(ctx context.Context) (entries, error) {
	if r.name == "" || r.branch == "" {
		return nil, githubapi.Unexpected("name or default branch of the repository")
	}
	root, err := r.tree(ctx, escapeRef(r.branch), false)
	if githubapi.Says(err, http.StatusConflict, "repository is empty") {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if root.GetTruncated() {
		return nil, errTooWide("the root")
	}
	folders := map[string]string{}
	for _, entry := range root.Entries {
		if entry.GetType() == "tree" {
			folders[entry.GetPath()] = entry.GetSHA()
		}
	}
	found := entries{}
	for _, folder := range []string{".github", stamp.Dir} {
		if sha, ok := folders[folder]; ok {
			if err := r.walk(ctx, folder, sha, found); err != nil {
				return nil, err
			}
		}
	}
	if err := found.checkSpecs(); err != nil {
		return nil, err
	}
	if found[stamp.ManifestPath] == nil && !slices.ContainsFunc(slices.Collect(maps.Keys(found)), stamp.IsSpec) {
		return nil, nil
	}
	return found, nil
}

// checkSpecs refuses what would make a spec or the configuration seem deleted.
func (e entries) checkSpecs() error {
	if e[stamp.SpecDir] != nil {
		return errors.New(stamp.SpecDir + " is a symbolic link or a submodule, which only a checkout can follow")
	}
	for _, name := range slices.Sorted(maps.Keys(e)) {
		if err := misnamed.Check(name); path.Dir(name) == stamp.SpecDir && err != nil {
			return err
		}
		if err := misnamed.CheckConfig(name); err != nil {
			return err
		}
	}
	return nil
}

// emptyTree is the one tree that has no entries.
const emptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

func (r *repository) tree(ctx context.Context, id string, recursive bool) (*github.Tree, error) {
	listing, _, err := r.Client.Git.GetTree(ctx, r.owner, r.name, id, recursive)
	if err != nil {
		return nil, err
	}
	incomplete := func(entry *github.TreeEntry) bool {
		return entry.GetPath() == "" || entry.GetSHA() == "" || !slices.Contains([]string{"blob", "tree", "commit"}, entry.GetType())
	}
	if len(listing.Entries) == 0 && listing.GetSHA() != emptyTree || slices.ContainsFunc(listing.Entries, incomplete) {
		return nil, githubapi.Unexpected("whole list of files")
	}
	return listing, nil
}

func escapeRef(ref string) string { return (&url.URL{Path: ref}).EscapedPath() }

func errTooWide(folder string) error {
	return fmt.Errorf("%s has more entries than GitHub lists", folder)
}

// walk lists a folder in one request. If GitHub cuts that short, it goes down one level at a time.
func (r *repository) walk(ctx context.Context, folder, sha string, found entries) error {
	listing, err := r.tree(ctx, sha, true)
	stepwise := err == nil && listing.GetTruncated()
	if stepwise {
		listing, err = r.tree(ctx, sha, false)
	}
	if err != nil {
		return err
	}
	if listing.GetTruncated() {
		return errTooWide(folder)
	}
	for _, entry := range listing.Entries {
		name := folder + "/" + entry.GetPath()
		switch {
		case entry.GetType() == "blob", entry.GetType() == "commit" && name == stamp.SpecDir:
			found[name] = entry
		case entry.GetType() == "tree" && stepwise && matters(name):
			if err := r.walk(ctx, name, entry.GetSHA(), found); err != nil {
				return err
			}
		}
	}
	return nil
}

func matters(folder string) bool {
	return folder == stamp.SpecDir || folder == stamp.WorkflowDir || strings.HasPrefix(folder+"/", stamp.RunnerDir+"/")
}
