package baseline

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/workspace"
)

// Author is what was running when a file was written.
type Author int

// The authors.
const (
	Nobody Author = iota
	// Unrepeated is a step that only the code under test has had.
	Unrepeated
	HeadBuild
	HeadRun
	BaseBuild
	BasePrepare
	BaseRun
)

// Turn is the time from which an author was the one.
type Turn struct {
	From   time.Time
	Author Author
}

// Proof shows that each side runs its own code. The sides never work at the
// same time, so the time at which a file changed tells which of them wrote it.
type Proof struct {
	// Base is set once the baseline is built.
	Base  workspace.Paths
	head  workspace.Workspace
	turns []Turn
	// These hold the files of each side's runs, and whether each is code.
	usedByHead, usedByBase map[string]bool
	// before is what the head's files held before the baseline was built.
	before map[string]content
	// own is the most that the baseline's runs use of the baseline.
	own ownership
	// inBase holds the baseline's files, once they are needed.
	inBase []string
}

type ownership int

const (
	ownNothing ownership = iota
	ownSource
	ownProduct
)

type content struct {
	Size   int64
	Digest []byte
}

// NewProof starts from the turns of the cell's earlier steps.
func NewProof(head workspace.Workspace, earlier []Turn) *Proof {
	return &Proof{head: head, turns: earlier, usedByHead: map[string]bool{}, usedByBase: map[string]bool{}, before: map[string]content{}}
}

// Begin starts a turn.
func (p *Proof) Begin(author Author) {
	p.turns = append(p.turns, Turn{time.Now(), author})
	time.Sleep(16 * time.Millisecond) // the clock that dates files lags by up to a tick
}

func (p *Proof) author(file string) (author Author) {
	info, err := os.Stat(file)
	for _, turn := range p.turns {
		if err == nil && turn.From.Before(changed(info)) {
			author = turn.Author
		}
	}
	return author
}

// Remember notes what the head's files hold, with all that the job has installed beside them.
func (p *Proof) Remember(ctx context.Context, named []string) error {
	built := func(file string) bool { return p.author(file) == HeadBuild || p.author(file) == BaseBuild }
	var folders []string
	for _, variable := range []string{"LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONPATH"} {
		folders = append(folders, filepath.SplitList(p.head.Env.Get(variable))...)
	}
	for _, file := range named {
		if bin := filepath.Dir(file); filepath.Base(bin) == "bin" && built(file) {
			for _, sibling := range []string{"lib", "lib64", "libexec", "share"} {
				folders = append(folders, filepath.Join(filepath.Dir(bin), sibling))
			}
		}
	}
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(folders))) {
		left := 20_000
		_ = filepath.WalkDir(folder, func(file string, _ fs.DirEntry, _ error) error { // what cannot be read cannot be run
			if left--; left < 0 || !filepath.IsAbs(file) {
				return fs.SkipAll
			}
			if built(file) {
				named = append(named, file)
			}
			return nil
		})
	}
	p.Use(HeadRun, append(named, linked(ctx, p.head, named)...), false)
	// What an earlier step's baseline has written is no longer the head's.
	const record = "head-files"
	_, err := p.head.Load(record, &p.before)
	for file := range p.usedByHead {
		if p.author(file) != BaseBuild {
			p.before[file] = contentOf(file, -1)
		}
	}
	return errors.Join(err, p.head.Save(record, p.before))
}

// contentOf digests a file's first bytes, or all for a size of -1. A huge file has no digest.
func contentOf(path string, size int64) content {
	const most = 256 << 20
	file, err := os.Open(path)
	if err != nil {
		return content{}
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Size() > most {
		return content{}
	} else if size < 0 {
		size = info.Size()
	}
	hash := sha256.New()
	if _, err := io.CopyN(hash, file, size); err != nil {
		return content{}
	}
	return content{size, hash.Sum(nil)}
}

func (c content) same(other content) bool {
	return c.Digest != nil && bytes.Equal(c.Digest, other.Digest)
}

var (
	codeName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\.(so(\.[0-9.]+)?|dylib|dll|exe|sh|py|js|jar|wasm)$`)
	})
	// What Go and rustup keep is named after its contents or its version, so it is right for whoever finds it.
	toolStore = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`go-build|/pkg/mod/|rustup/`) })
)

// Use adds the files of a side's run. With measured they count as code, whatever they hold.
func (p *Proof) Use(run Author, files []string, measured bool) {
	used := p.usedByHead
	if run == BaseRun {
		used = p.usedByBase
	}
	for _, named := range files {
		file, err := filepath.EvalSymlinks(named)
		info, missing := os.Stat(file)
		if err != nil || missing != nil || toolStore().MatchString(filepath.ToSlash(file)) {
			continue
		}
		code := info.Mode().IsRegular() && (measured || info.Mode()&0o111 != 0 || codeName().MatchString(file))
		if run == BaseRun && within(p.Base, file) {
			if p.own = max(p.own, ownSource); code && isBinary(file) {
				p.own = ownProduct
			}
		}
		// A file that a run writes for itself is its own, whoever had it before.
		if info.Mode().IsRegular() && p.author(file) != run {
			used[file] = used[file] || code
		} else {
			delete(used, file)
		}
	}
}

func isBinary(file string) bool { return bytes.IndexByte(disk.Head(file, 512), 0) >= 0 }

func within(side workspace.Paths, path string) bool {
	return slices.ContainsFunc([]string{side.Root, side.Build.Path(), side.Out.Path(), side.Scratch.Path(), side.Keep.Path()}, func(folder string) bool {
		real, _ := filepath.EvalSymlinks(folder) // a folder that is not there holds nothing
		return real != "" && disk.Holds(real, path)
	})
}
