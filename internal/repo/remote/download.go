package remote

import (
	"context"
	"crypto/sha1"
	"fmt"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/google/go-github/v62/github"
	"golang.org/x/sync/errgroup"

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
