package buildfiles

import (
	"path"
	"slices"
	"strings"
)

// truth is in order, so min means "and" and max means "or".
type truth int

const (
	no truth = iota
	maybe
	yes
)

func (t truth) not() truth { return yes - t }

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

// option is something that a user can set.
type option struct {
	name, help string
	file       string
	line       int
	// on is how its present value reads as a switch.
	on truth
	// others are the values that it could take instead.
	others []string
	// nested says that a project inside this one declares it.
	nested bool
	// assumed says that it is read and never declared.
	assumed bool
}

// survey is what the build files came to, with one choice of settings.
type survey struct {
	project   string
	options   []option
	buildType string

	// tests were reached, and sure ones through no branch on something unknown.
	tests, sure int
	// anyTests also counts the unwanted ones, and those that ctest would not find.
	anyTests int
	// blind says that something was passed over which may add tests.
	blind bool
	// notEnabled says that CMake's top folder does not enable testing, and enabledBelow where another one does.
	notEnabled   bool
	enabledBelow *Setting
	// unread says that the project uses a module which is neither its own nor CMake's.
	unread bool
	// weight counts each test by how sure it is.
	weight int
	// unwanted counts fuzzers, benchmarks and their like.
	unwanted int
	// errors counts the places at which the project refuses to go on.
	errors int

	// toFirstTest ends the survey as soon as there may be a test.
	toFirstTest bool
	// doubt is the number of unknown conditions that the present place depends on.
	doubt        int
	steps, depth int
}

// step reports whether there is time for another command.
func (s *survey) step() bool {
	s.steps++
	return s.steps < stepsInASurvey && s.depth < deepestCall && (!s.toFirstTest || !s.mayHaveTest())
}

func (s *survey) declare(o option) {
	if isWord(o.name) && !slices.ContainsFunc(s.options, func(known option) bool { return known.name == o.name }) {
		o.file, o.others = inFiles(o.file), slices.DeleteFunc(slices.Clone(o.others), func(value string) bool { return !isWord(value) })
		s.options = append(s.options, o)
	}
}

// addTest takes a test's name, and its folder below the project's.
func (s *survey) addTest(name, folder string) {
	s.anyTests++
	if s.addTarget(folder + "/" + name) {
		s.tests++
		s.weight += 64 >> min(s.doubt, 6)
		if s.doubt == 0 {
			s.sure++
		}
	}
}

// addTarget reports whether something that is built or run is wanted.
func (s *survey) addTarget(name string) bool {
	if s.mentions(name, isOtherWork) {
		s.unwanted++
		return false
	}
	return true
}

// addUnread stands for a folder that cannot be read, such as a submodule that is not checked out.
func (s *survey) addUnread(folder string) {
	s.blind = true
	if anyAmong(wordsOf(path.Base(folder)), testWords) {
		s.doubt++
		s.addTest("", path.Base(folder))
		s.doubt--
	}
}

func (s *survey) refuse() {
	if s.doubt == 0 {
		s.errors++
	}
}

// isWord holds for what a spec can say without quotes.
func isWord(text string) bool {
	return text != "" && text != "null" && text[0] != '-' && !strings.ContainsFunc(text, func(r rune) bool {
		return r > 127 || !isNameByte(byte(r)) && r != '-' && r != '.'
	})
}

func isNameByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

// flow is how a list of commands was left.
type flow int

const (
	onward flow = iota
	nextTurn
	endLoop
	endFile
)

// branch plays a branch that may not be taken. If that leaves the file or the loop, the rest is in doubt.
func (s *survey) branch(play func() flow) {
	before := s.doubt
	s.doubt++
	left := play()
	if s.doubt--; left != onward {
		s.doubt = max(s.doubt, before+1)
	}
}

// frame plays a file, a function or a loop's turn, with whose end its doubts end.
func (s *survey) frame(play func() flow) flow {
	defer func(doubt int) { s.doubt, s.depth = doubt, s.depth-1 }(s.doubt)
	s.depth++
	return play()
}
