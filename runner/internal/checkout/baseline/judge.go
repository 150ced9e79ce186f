package baseline

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/say"
)

// Check fails when a side has used the other's code, and gives a doubt when it may have.
func (p *Proof) Check() (doubt say.Text, err error) {
	for _, file := range slices.Sorted(maps.Keys(p.usedByHead)) {
		switch {
		case within(p.Base, file):
			return doubt, say.Errorf("both sides would run the baseline's code: a link or a script that they share leads to %s; build and install under $SPECC_BUILD, which each side has its own of", file)
		case !p.overwritten(file):
		case p.author(file) == BasePrepare && !p.usedByHead[file] && !p.inBaseline(copyOf(file)):
			doubt = say.Sprintf("both sides read the baseline's %s, which `prepare` wrote differently for each; unless it is only input, write it under $SPECC_BUILD", file)
		default:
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
			doubt = say.Sprintf("both sides run %s, which the baseline did not make; if it is the project's, have a `build` step make it under $SPECC_BUILD, and run it from there", file)
		}
	}
	return doubt, nil
}

func (p *Proof) overwritten(file string) bool {
	old, known := p.before[file]
	author := p.author(file)
	switch {
	case author < BaseBuild:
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
	return known && author != BaseRun && !old.same(contentOf(file, old.Size))
}

// judge looks at a file that the baseline uses outside its own folders. What was
// made only once may be the project's program, or a tool that both sides need.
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
	case !inHead && (author == Nobody || p.isPackaged(file)):
		// The machine may have a release of the project installed.
		return false, p.own < ownProduct && !isLibrary(file) && p.inBaseline(func(own string) bool {
			return filepath.Base(own) == filepath.Base(file) && disk.Within(p.Base.Build.Path(), own) && isBinary(own)
		})
	case author >= BaseBuild, p.inBaseline(namesakeOf(file), copyOf(file)):
		return false, false
	case author == HeadBuild:
		return inHead || p.own == ownNothing || p.inBaseline(namesakeOf(file)), true
	case p.own < ownProduct && p.namesChangedSource(file):
		return true, false
	case p.inBaseline(namesakeOf(file)):
		// A tool that the project builds once on purpose is told from its program by whether the change touches it.
		return p.own == ownNothing || p.own == ownSource && p.inBaseline(namesakeOf(file), p.isChanged), true
	}
	return inHead && p.own == ownNothing, p.own == ownNothing || inHead && (p.own < ownProduct || isLibrary(file))
}

var systemFolder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(/usr)?/(s?bin|lib[^/]*)/`) })

// isPackaged reports whether a package manager has installed a file, which then keeps its date from before the job.
func (p *Proof) isPackaged(file string) bool {
	info, err := os.Stat(file)
	return err == nil && systemFolder().MatchString(file) && info.ModTime().Before(p.turns[0].From)
}

func isLibrary(file string) bool {
	return strings.Contains(filepath.Base(file), ".so") || slices.Contains([]string{".dylib", ".dll"}, filepath.Ext(file))
}

// namesChangedSource reports whether a program was compiled in the head, from a file that the change touches.
// A job with a gate is built with debug information, which names both.
func (p *Proof) namesChangedSource(program string) bool {
	text := disk.Head(program, int(contentOf(program, -1).Size))
	has := func(name string) bool { return bytes.Contains(text, []byte(name+"\x00")) }
	// A mere path into the checkout proves nothing, as a tool's sources may be cached there.
	return p.inBaseline(isCompiled, p.isChanged, func(file string) bool {
		return has(p.inHead(file)) || has(p.head.Root) && has(filepath.Base(file))
	})
}

func isCompiled(file string) bool {
	return slices.Contains([]string{".c", ".cc", ".cpp", ".cxx", ".cu", ".go", ".rs"}, filepath.Ext(file))
}

// namesakeOf accepts a product or a source file of a program's name.
func namesakeOf(program string) func(string) bool {
	return func(file string) bool {
		return stem(file) == stem(program) && (codeName().MatchString(file) || isCompiled(file) || filepath.Ext(file) == "")
	}
}

func stem(file string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(file), "lib"), ".")
	return name
}

// copyOf accepts a file of the same contents.
func copyOf(original string) func(string) bool {
	wanted := contentOf(original, -1)
	return func(file string) bool {
		info, err := os.Stat(file)
		return err == nil && info.Mode().IsRegular() && info.Size() == wanted.Size && wanted.same(contentOf(file, -1))
	}
}

// isChanged accepts a source file of the baseline's that differs in the head.
func (p *Proof) isChanged(file string) bool {
	return disk.Within(p.Base.Root, file) && !copyOf(file)(p.inHead(file))
}

func (p *Proof) inHead(source string) string { return p.head.Root + source[len(p.Base.Root):] }

// inBaseline reports whether any of the baseline's sources and products passes all the tests.
func (p *Proof) inBaseline(tests ...func(file string) bool) bool {
	if p.inBase == nil {
		for _, folder := range []string{p.Base.Root, p.Base.Build.Path()} {
			_ = filepath.WalkDir(folder, func(file string, entry fs.DirEntry, err error) error { // what cannot be read has no name
				if err == nil && entry.Type().IsRegular() {
					p.inBase = append(p.inBase, file)
				} else if err == nil && entry.IsDir() && entry.Name() == ".git" {
					return fs.SkipDir
				}
				return nil
			})
		}
	}
	return slices.ContainsFunc(p.inBase, func(file string) bool {
		return !slices.ContainsFunc(tests, func(test func(string) bool) bool { return !test(file) })
	})
}
