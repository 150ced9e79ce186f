package remote

import (
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/google/go-github/v62/github"
	"golang.org/x/sync/errgroup"

	"example.com/specc/internal/base/misnamed"
	"example.com/specc/internal/github/githubapi"
	"example.com/specc/internal/model/lock"
	"example.com/specc/runner/stamp"
)

// The most that is downloaded of a repository's inputs, and again of its outputs.
const (
	maxFiles = 2000
	maxBytes = stamp.MaxOutput
)

const linkMode = "120000"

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

// download gets the chosen files. One whose git hash is that of its expected content is not asked for.
func (r *repository) download(ctx context.Context, found entries, chosen func(string) bool, expected stamp.Files) (stamp.Files, error) {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(found)), func(name string) bool { return !chosen(name) })
	size := 0
	for _, name := range names {
		size += min(found[name].GetSize(), limitOf(name))
	}
	if len(names) > maxFiles || size > maxBytes {
		return nil, fmt.Errorf("they pass the limit of %d files or %d MB", maxFiles, maxBytes>>20)
	}
	contents := make([][]byte, len(names))
	downloads, ctx := errgroup.WithContext(ctx)
	downloads.SetLimit(downloadsAtOnce)
	for i, name := range names {
		downloads.Go(func() (err error) {
			contents[i], err = r.file(ctx, found, name, expected[name])
			return err
		})
	}
	if err := downloads.Wait(); err != nil {
		return nil, err
	}
	files := stamp.Files{}
	for i, name := range names {
		files[name] = contents[i]
	}
	return files, nil
}

func limitOf(name string) int {
	if stamp.IsInput(name) {
		return stamp.MaxInput
	}
	return stamp.MaxOutput
}

func (r *repository) file(ctx context.Context, found entries, name string, expected []byte) ([]byte, error) {
	entry := found[name]
	if expected == nil && name == stamp.LockPath {
		_, expected, _ = lock.Read(nil) // most repositories have the first lock still
	}
	if entry.GetMode() == linkMode && stamp.IsInput(name) {
		target, err := r.blob(ctx, entry)
		if err != nil {
			return nil, err
		}
		if entry = found[path.Join(path.Dir(name), string(target))]; entry == nil || entry.GetMode() == linkMode {
			return nil, fmt.Errorf("%s is a symbolic link to no file in .github", name)
		}
	}
	switch {
	case expected != nil && gitHash(expected) == entry.GetSHA():
		return expected, nil
	case entry.GetSize() >= limitOf(name):
		return make([]byte, limitOf(name)), nil // its size is all that will be looked at
	}
	return r.blob(ctx, entry)
}

func gitHash(content []byte) string {
	sum := sha1.New()
	fmt.Fprintf(sum, "blob %d\x00", len(content))
	sum.Write(content)
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// blob uses the raw form, since the contents API stops at 1 MB.
func (r *repository) blob(ctx context.Context, entry *github.TreeEntry) ([]byte, error) {
	if content, ok := r.blobs.get(entry.GetSHA()); ok {
		return content, nil
	}
	content, _, err := r.Client.Git.GetBlobRaw(ctx, r.owner, r.name, entry.GetSHA())
	if err != nil {
		return nil, err
	}
	if gitHash(content) != entry.GetSHA() {
		return nil, githubapi.Unexpected("file that matches the hash of " + entry.GetPath())
	}
	content = append([]byte{}, content...) // an empty file is not a missing one
	r.blobs.put(entry.GetSHA(), content)
	return content, nil
}

// A blobCache saves downloading what repositories share, such as the runner of an older specc.
type blobCache struct {
	mutex    sync.Mutex
	contents map[string][]byte
	size     int
}

func (c *blobCache) get(sha string) ([]byte, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	content, ok := c.contents[sha]
	return content, ok
}

func (c *blobCache) put(sha string, content []byte) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.size += len(content); c.contents == nil || c.size > maxBytes {
		c.contents, c.size = map[string][]byte{}, len(content)
	}
	c.contents[sha] = content
}
