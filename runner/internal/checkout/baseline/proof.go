package baseline

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/say"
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
	// namesOwn says that the baseline's script names anything of the baseline's.
	namesOwn bool
	// stems holds the names of the baseline's code files, once they are needed.
	stems map[string]bool
}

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
func (p *Proof) Remember(named []string) error {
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
	p.Use(HeadRun, named, false)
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
		p.namesOwn = p.namesOwn || run == BaseRun && within(p.Base, file)
		// A file that a run writes for itself is its own, whoever had it before.
		if info.Mode().IsRegular() && p.author(file) != run {
			used[file] = used[file] || measured || info.Mode()&0o111 != 0 || codeName().MatchString(file)
		} else {
			delete(used, file)
		}
	}
}

func within(side workspace.Paths, path string) bool {
	return slices.ContainsFunc([]string{side.Root, side.Build.Path(), side.Out.Path(), side.Scratch.Path(), side.Keep.Path()}, func(folder string) bool {
		real, _ := filepath.EvalSymlinks(folder) // a folder that is not there holds nothing
		return real != "" && (path == real || disk.Within(real, path))
	})
}

// Check fails when a side has used the other's code, and gives a doubt when it may have.
func (p *Proof) Check() (doubt say.Text, err error) {
	for _, file := range slices.Sorted(maps.Keys(p.usedByHead)) {
		if p.overwritten(file) {
			return doubt, say.Errorf("both sides would run the baseline's code: the baseline has overwritten %s; build and install under $SPECC_BUILD, which each side has its own of", file)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(p.usedByBase)) {
		if within(p.Base, file) {
			continue
		}
		switch foreign, doubtful := p.judge(file); {
		case foreign:
			return doubt, say.Errorf("both sides would run the new code: the baseline uses %s, which belongs to the code under test; have a `build` step make it, under $SPECC_BUILD", file)
		case doubtful:
			doubt = say.Sprintf("both sides run %s, which this job made only once; if it is the project's, have a `build` step make it under $SPECC_BUILD", file)
		}
	}
	return doubt, nil
}

// judge looks at a file that the baseline uses outside its own folders. What the job
// has made only once may be the project's program, or a tool that both sides need.
func (p *Proof) judge(file string) (foreign, doubtful bool) {
	author, twin := p.author(file), Move(file, p.head.Paths, p.Base)
	inHead := twin != file
	switch {
	case inHead && disk.Exists(twin):
		return !contentOf(file, -1).same(contentOf(twin, -1)), false
	case !p.usedByBase[file]:
		return false, false
	case author == HeadRun || disk.Within(p.head.Build.Path(), file):
		return true, false
	case author == HeadBuild:
		return inHead || !p.namesOwn || p.hasNamesake(file), true
	case author == Unrepeated:
		ours := inHead || p.hasNamesake(file)
		return ours && !p.namesOwn, ours || !p.namesOwn
	}
	return false, false
}

// hasNamesake reports whether the baseline has a product or a source file of a program's name.
func (p *Proof) hasNamesake(program string) bool {
	if p.stems == nil {
		p.stems = map[string]bool{}
		for _, folder := range []string{p.Base.Root, p.Base.Build.Path()} {
			_ = filepath.WalkDir(folder, func(file string, entry fs.DirEntry, err error) error { // what cannot be read has no name
				if err == nil && !entry.IsDir() && (codeName().MatchString(file) || slices.Contains([]string{"", ".c", ".cc", ".cpp", ".go", ".rs"}, filepath.Ext(file))) {
					p.stems[stem(file)] = true
				}
				return nil
			})
		}
	}
	return p.stems[stem(program)]
}

func stem(file string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(file), "lib"), ".")
	return name
}

func (p *Proof) overwritten(file string) bool {
	old, known := p.before[file]
	author := p.author(file)
	switch {
	case author != BaseBuild && author != BaseRun:
		return false
	case p.usedByHead[file]:
		return !old.same(contentOf(file, -1))
	}
	// Data may be a run's output, a log that has grown, or on a filesystem that the sides share on purpose.
	for name, mount := range p.head.Env.Copy() {
		if strings.HasPrefix(name, "SPECC_FS_") && disk.Within(mount, file) {
			return false
		}
	}
	return known && author == BaseBuild && !old.same(contentOf(file, old.Size))
}
