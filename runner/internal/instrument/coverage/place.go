package coverage

import (
	"cmp"
	"path/filepath"
	"strings"
	"sync"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/format/lcov"
	"example.com/specc/runner/internal/toolchain/wrapper"
)

// place is a line of a measured file. It is zero for a line that does not count.
type place struct {
	file string
	line int
}

// placer finds the lines that gcov names for one object. The collection's
// mutex must be held.
type placer struct {
	sources *sources
	survey
	// dirs are where a relative name may start. The first is where the compiler ran.
	dirs []string
}

// placer takes the folder in which the compiler ran, in case the journal has none.
func (c *collection) placer(one notes, dir string) placer {
	return placer{c.sources, one.survey, []string{cmp.Or(one.compile.Dir, dir, c.Build.Path()), filepath.Dir(one.path)}}
}

func (c *collection) addPlaced(counts lcov.Profile, p placer) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	p.add(c.profile, counts)
}

// wants is false for a name of which no line can count.
func (c *collection) wants(p placer, name string) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(p.Stretches[disk.Abs(p.dirs[0], name)]) > 0 {
		return true
	}
	_, ok := p.sources.measured(name, p.dirs)
	return ok
}

// of returns the function that places the lines of one name.
func (p placer) of(name string) func(line int) place {
	all := p.Stretches[disk.Abs(p.dirs[0], name)]
	plain := sync.OnceValues(func() (string, bool) { return p.sources.measured(name, p.dirs) })
	return func(line int) place {
		if one, found := p.holding(all, line); found {
			return p.within(one, line)
		}
		if file, ok := plain(); ok {
			return place{file, line}
		}
		return place{}
	}
}

// holding picks the stretch with code on that line, since a generator may use a number twice.
func (p placer) holding(all []stretch, line int) (best stretch, found bool) {
	for _, one := range all {
		if line < one.From || line-one.From >= one.Count {
			continue
		}
		if strings.Trim(p.sources.text(one.Holder).code(one.At+line-one.From), "{};") != "" {
			return one, true
		}
		if !found {
			best, found = one, true
		}
	}
	return best, found
}

// within counts a line in the file that its #line names, such as a grammar,
// and failing that in the file that holds it.
func (p placer) within(one stretch, line int) place {
	s, beside := p.sources, disk.Abs(filepath.Dir(one.Holder), one.Name)
	var held place
	if holder := s.own(one.Holder); holder != "" {
		held = place{holder, one.At + line - one.From}
	}
	path, found := s.find(one.Name, p.dirs)
	if !found && held.file == "" {
		path, found = s.find(beside, nil)
	}
	named := ""
	if found {
		named = s.own(path)
	}
	switch {
	case beside == one.Holder || named != "" && named == held.file:
		return held
	case named != "" && (held.file == "" || s.text(s.w.Abs(named)).code(line) != ""):
		return place{named, line}
	case s.excludes(one.Name) || s.excludes(beside) || found && s.excludes(path):
		return place{}
	}
	// A generator also names its own output, which is not the project's.
	if _, own := s.w.SourcePath(one.Holder); !found && !own && !wrapper.IsSource(one.Name) && !strings.HasPrefix(one.Name, "<") {
		s.lost[one.Name] = true
	}
	return held
}

// add sums counts, by gcov's names and numbers, into a profile.
func (p placer) add(to, counts lcov.Profile) {
	for name, file := range counts {
		at := p.of(name)
		to.AddMoved(file, func(line int) (string, int) {
			found := at(line)
			return found.file, found.line
		})
	}
}
