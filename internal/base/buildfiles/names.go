package buildfiles

import (
	"slices"
	"strings"
	"unicode"
)

// rank is how willingly an option is changed, by its name and its help.
type rank int

const (
	plain     rank = iota // FOO_BUILD_TESTS
	developer             // FOO_DEVELOPER_MODE
	special               // FOO_SLOW_TESTS
	neutral               // FOO_STATIC
	shunned               // FOO_NETWORK_TESTS
)

const (
	testWords      = "test tests testing unittest unittests unittesting testsuite testsuites selftest selftests utest utests ctest check checks buildtests"
	negatingWords  = "disable no without skip omit"
	verbs          = "build enable enabled with use compile make include add run do want " + negatingWords
	developerWords = "dev devel develop developer development maintainer"
	// needWords name what a test may need and a machine may lack.
	needWords = "net server servers remote cloud docker container containers database hardware root sudo privileged gpu cuda download downloads"
	// toolWords name checks that a cell makes itself, or that need another program.
	toolWords = "coverage cov gcov lcov codecov valgrind memcheck asan ubsan tsan msan lsan tidy cppcheck iwyu lint werror vcpkg conan"
)

// wordsOf splits at punctuation and at the humps of CamelCase, into lower case.
func wordsOf(text string) []string {
	var spaced strings.Builder
	last := ' '
	for _, r := range text {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// isOtherWork holds for the words of fuzzers, benchmarks and tests that need a network.
func isOtherWork(word string) bool {
	return strings.Contains(word, "fuzz") || strings.Contains(word, "bench") || strings.HasPrefix(word, "network") ||
		among(word, "afl perf perftest perftests performance speed online internet live")
}

func isNeed(word string) bool { return isOtherWork(word) || among(word, needWords) }

func isShunned(word string) bool {
	return isNeed(word) || among(word, toolWords) || strings.HasPrefix(word, "saniti")
}

// NamesTests holds for a make target that is likely the ordinary tests, such as run-tests or smoke.
func NamesTests(target string) bool {
	words := wordsOf(target)
	return anyAmong(words, testWords+" smoke unit runtest runtests") && !slices.ContainsFunc(words, isShunned) &&
		!anyAmong(words, "clean install format style dist update")
}

// mentions passes over the project's own name, which may be "rapidfuzz".
func (s *survey) mentions(text string, kind func(word string) bool) bool {
	return slices.ContainsFunc(wordsOf(text), func(word string) bool { return kind(word) && !s.isOwnName(word) })
}

func (s *survey) isOwnName(word string) bool {
	own := wordsOf(s.project)
	return slices.Contains(own, word) || strings.TrimPrefix(strings.Join(own, ""), "lib") == strings.TrimPrefix(word, "lib")
}

// ownWords is an option's name without the project's prefix.
func (s *survey) ownWords(name string) []string {
	words := wordsOf(name)
	if len(words) > 1 && !isShunned(words[0]) && !among(words[0], testWords+" "+verbs+" "+developerWords) {
		sharing := 0
		for _, o := range s.options {
			if strings.HasPrefix(strings.ToLower(o.name), words[0]) {
				sharing++
			}
		}
		if among(words[1], verbs) || sharing > 1 && 2*sharing >= len(s.options) {
			words = words[1:]
		}
	}
	for len(words) > 1 && s.isOwnName(words[0]) && !among(words[0], testWords) {
		words = words[1:]
	}
	// A project may be named after one of the words that matter here, as in FOO_NET_BUILD_TESTS.
	return slices.DeleteFunc(words, func(word string) bool { return s.isOwnName(word) && !among(word, testWords) })
}

func (s *survey) rank(o option) rank {
	words := s.ownWords(o.name)
	only := func(list string) bool {
		return !o.nested && anyAmong(words, list) && !slices.ContainsFunc(words, func(word string) bool {
			return !among(word, list) && !among(word, verbs) && !among(word, "unit self suite mode programs regression opt option")
		})
	}
	switch {
	case only(testWords):
		return plain
	case only(developerWords):
		return developer
	case slices.ContainsFunc(words, isShunned) || s.mentions(o.help, isNeed):
		return shunned
	case anyAmong(words, testWords) || anyAmong(wordsOf(o.help), testWords):
		return special
	}
	return neutral
}

// withholds is whether an option that is named after tests keeps them off.
func (o option) withholds() truth {
	if anyAmong(wordsOf(o.name), negatingWords) {
		return o.on
	}
	return o.on.not()
}

// isSwitchName holds for a variable that is likely the user's to set, though nothing declares it.
func isSwitchName(name string) bool {
	words := wordsOf(name)
	last := at(words, len(words)-1)
	if among(last, "mode build enable enabled") {
		last = at(words, len(words)-2)
	}
	return !strings.HasPrefix(name, "CMAKE_") && !anyAmong(words, "have has") && (among(last, testWords) || among(last, developerWords))
}

// isVendored holds for a path with a folder of other people's code.
func isVendored(folder string) bool {
	return anyAmong(strings.Split(strings.ToLower(folder), "/"),
		"3rdparty 3rd_party deps dependencies extern external externals submodules subprojects third-party third_party thirdparty vendor vendored")
}
