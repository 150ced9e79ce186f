package buildfiles

import (
	"fmt"
	"io/fs"
	"slices"
	"sync"
)

// Unknown is a define's value that only a run knows.
const Unknown = unknown

// Projects finds builds without a test among the projects of a repository. It
// assumes no system, and may be asked from several goroutines.
type Projects struct {
	files   fs.FS
	mutex   sync.Mutex
	readers map[[2]string]*reader
	causes  map[string]Cause
}

// NewProjects reads nothing yet.
func NewProjects(files fs.FS) *Projects {
	return &Projects{files: files, readers: map[[2]string]*reader{}, causes: map[string]Cause{}}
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
	r := p.readers[key]
	r.Defines, r.steps = defines, 0
	return r
}

// HasNoTest reports whether the build files reach no test of any kind that the top folder would run.
func (p *Projects) HasNoTest(system, dir string, defines map[string]string) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	s := p.reader(system, dir, defines).survey(nil)
	return !s.mayHaveTest()
}

// WhyNoTest is for a build of which HasNoTest holds.
func (p *Projects) WhyNoTest(system, dir string, defines map[string]string) Cause {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	key := fmt.Sprint(system, dir, defines)
	if _, asked := p.causes[key]; !asked {
		p.causes[key] = p.reader(system, dir, defines).whyNoTest()
	}
	return p.causes[key]
}

func (r *reader) whyNoTest() Cause {
	first := r.survey(nil)
	if first.anyTests > 0 && first.enabledBelow != nil && !first.unread {
		return Cause{EnabledBelow: first.enabledBelow}
	}
	settings := r.testSettings()
	// A module that was not read may declare a switch, and turn it on.
	undeclared := func(setting Setting) bool {
		_, given := r.Defines[setting.Name]
		return !given && first.unread && slices.ContainsFunc(first.options, func(o option) bool { return o.name == setting.Name && o.assumed })
	}
	if settings == nil || !r.survey(settings).mayHaveTest() || slices.ContainsFunc(settings, undeclared) {
		return Cause{}
	}
	// The search wants tests that it can see, and may have taken an option for that alone.
	for len(settings) > 1 && r.survey(settings[:len(settings)-1]).mayHaveTest() {
		settings = settings[:len(settings)-1]
	}
	return Cause{Settings: settings}
}

func (s *survey) mayHaveTest() bool {
	return s.steps >= stepsInASurvey || !s.notEnabled && (s.anyTests > 0 || s.blind)
}
