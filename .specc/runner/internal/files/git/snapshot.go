package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/specc/runner/internal/files/disk"
)

// Snapshot is what a repository's .git holds, as a copy should have it. The
// objects stay where they are: git reads borrowed ones, and never changes them.
type Snapshot struct {
	// Store is the user's .git folder. A submodule's lies in that of its parent.
	Store string
	files map[string]storedFile
}

// storedFile keeps its date, since Makefiles depend on .git/HEAD and its like.
type storedFile struct {
	content []byte
	date    time.Time
}

// The files that are taken as they are. A linked work tree has the first for
// itself, and shares the second with the main one.
var (
	ownFiles    = []string{"index", "sharedindex.*", "HEAD", "*_HEAD", "logs/HEAD"}
	sharedFiles = []string{"shallow", "description", "logs/refs/stash", "info/exclude", "info/attributes", "info/grafts"}
)

// Snapshot reads the repository whose top is the folder.
func (r Repository) Snapshot(ctx context.Context) (*Snapshot, error) {
	// Named so, a .git that is damaged does not let git go on to the folders above.
	answer, err := r.Run(ctx, "--git-dir=.git", "rev-parse", "--absolute-git-dir", "--git-common-dir")
	if err != nil {
		return nil, err
	}
	store, shared, _ := strings.Cut(answer, "\n")
	if !filepath.IsAbs(shared) {
		shared = filepath.Join(r.Dir, shared)
	}
	s := &Snapshot{Store: filepath.Clean(store), files: map[string]storedFile{}}
	s.put("objects/info/alternates", quote(filepath.ToSlash(filepath.Join(shared, "objects")))+"\n", time.Time{})
	return s, errors.Join(s.take(s.Store, ownFiles), s.take(shared, sharedFiles), s.readRefs(ctx, r, shared), s.readConfig(ctx, r))
}

func (s *Snapshot) put(name, text string, date time.Time) {
	s.files[name] = storedFile{[]byte(text), date}
}

func (s *Snapshot) take(folder string, patterns []string) error {
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(folder), pattern) // the patterns are well formed
		for _, name := range names {
			path := filepath.Join(folder, name)
			date := disk.Modified(path)
			content, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			s.files[name] = storedFile{content, date}
		}
	}
	return nil
}

// readRefs asks git, so that it does not matter how the user's refs are stored.
func (s *Snapshot) readRefs(ctx context.Context, r Repository, shared string) error {
	if strings.Contains(string(s.files["HEAD"].content), "refs/heads/.invalid") { // a reftable holds the real one
		head := "ref: " + r.Ask(ctx, "symbolic-ref", "HEAD")
		if head == "ref: " {
			head = r.Ask(ctx, "rev-parse", "HEAD")
		}
		s.put("HEAD", head+"\n", time.Time{})
	}
	listing, err := r.Run(ctx, "for-each-ref", "--format=%(objectname) %(refname) %(symref)")
	branch := strings.TrimSpace(strings.TrimPrefix(string(s.files["HEAD"].content), "ref:"))
	var packed strings.Builder
	for line := range strings.Lines(listing) {
		switch words := strings.Fields(line); {
		case len(words) > 2:
			s.put(words[1], "ref: "+words[2]+"\n", time.Time{})
		case words[1] == branch:
			s.put(branch, words[0]+"\n", disk.Modified(filepath.Join(shared, branch)))
		default:
			packed.WriteString(words[0] + " " + words[1] + "\n")
		}
	}
	s.put("packed-refs", packed.String(), disk.Modified(filepath.Join(shared, "packed-refs")))
	return err
}

// Digest changes when the snapshot does.
func (s *Snapshot) Digest() string {
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(s.files)) {
		fmt.Fprintf(sum, "%s %d\n%s", name, len(s.files[name].content), s.files[name].content)
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}
