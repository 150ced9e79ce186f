package buildfiles

import (
	"io/fs"
	"maps"
	"slices"
	"sync"
)

// Unknown is a define's value that only a run knows.
const Unknown = unknown

// mostTried bounds the surveys in the search for a cause.
const mostTried = 24

// Projects finds builds without a test among the projects of a repository. It
// assumes no system, and may be asked from several goroutines.
type Projects struct {
	files   fs.FS
	mutex   sync.Mutex
	readers map[[2]string]*reader
}

// NewProjects reads nothing yet.
func NewProjects(files fs.FS) *Projects {
	return &Projects{files: files, readers: map[[2]string]*reader{}}
}

// Cause is why a build has no test. It is empty if that is not seen.
type Cause struct {
	// Settings would bring tests.
	Settings []Setting
	// EnabledBelow is the place of an enable_testing() that the top folder lacks.
	EnabledBelow *Setting
}

func (p *Projects) reader(system, dir string, defines map[string]string) *reader {
	key := [2]string{system, dir}
	if p.readers[key] == nil {
		p.readers[key] = Project{Files: p.files, System: system, Dir: dir}.reader()
		p.readers[key].anySystem = true
	}
	p.readers[key].Defines = defines
	return p.readers[key]
}

// HasNoTest reports whether the build files reach no test of any kind that the top folder would run.
func (p *Projects) HasNoTest(system, dir string, defines map[string]string) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	// Most builds have tests, and differ only in what has no bearing on that. One survey then serves them all.
	bearing := maps.Clone(defines)
	maps.DeleteFunc(bearing, func(name, value string) bool {
		return !anyAmong(wordsOf(name), testWords+" "+developerWords) && (name != "CMAKE_BUILD_TYPE" || value == "Debug")
	})
	return !p.reader(system, dir, bearing).survey(nil).mayHaveTest() && !p.reader(system, dir, defines).survey(nil).mayHaveTest()
}

// WhyNoTest is for a build of which HasNoTest holds.
func (p *Projects) WhyNoTest(system, dir string, defines map[string]string) Cause {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	r := p.reader(system, dir, defines)
	first := r.survey(nil)
	if first.anyTests > 0 && first.enabledBelow != nil && !first.unread {
		return Cause{EnabledBelow: first.enabledBelow}
	}
	// Each option is tried alone, and then with those that it brings to light or that stand beside it.
	trials := r.oneMore(nil)
	for i := 0; i < min(len(trials), mostTried); i++ {
		if r.survey(trials[i]).mayHaveTest() {
			return Cause{Settings: trials[i]}
		}
		if len(trials[i]) < mostTogether {
			trials = append(trials, r.oneMore(trials[i])...)
		}
	}
	return Cause{}
}

// oneMore adds to some settings each option that is named after tests and keeps them off, the plainest first.
func (r *reader) oneMore(settings []Setting) (trials [][]Setting) {
	s := r.survey(settings)
	for _, wanted := range []rank{plain, developer} {
		for _, o := range s.options {
			// A module that was not read may declare a switch, and turn it on.
			_, given := r.Defines[o.name]
			if s.rank(o) == wanted && o.withholds() == yes && len(o.others) > 0 && (given || !o.assumed || !s.unread) {
				trials = append(trials, append(slices.Clone(settings), o.set(o.others[0])))
			}
		}
	}
	return trials
}

func (s *survey) mayHaveTest() bool {
	return s.steps >= stepsInASurvey || !s.notEnabled && (s.anyTests > 0 || s.blind)
}
