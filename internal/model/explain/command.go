package explain

import (
	"slices"
	"strings"

	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
)

// Frequency is how often something holds, among the cells and runs of a job.
type Frequency int

// They are in order, so min means "both" and max means "either".
const (
	Never Frequency = iota
	Sometimes
	Always
)

func (f Frequency) not() Frequency { return Always - f }

func whether(holds bool) Frequency {
	if holds {
		return Always
	}
	return Never
}

// show gives words as often as f says.
func (f Frequency) show(words ...string) string {
	text := join(words...)
	switch {
	case f == Never || text == "":
		return ""
	case f == Sometimes:
		return "[" + text + "]"
	}
	return text
}

// join leaves out the words that are empty.
func join(words ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "" }), " ")
}

// quoted shows a user's words, each behind a prefix.
func quoted(prefix string, words ...string) string {
	shown := make([]string, len(words))
	for i, word := range words {
		shown[i] = scalar(prefix+word, " \"'`\\;&|<>()[]*?#")
	}
	return strings.Join(shown, " ")
}

// option shows a flag with its value, if it has one.
func option(flag, value string) string {
	if value == "" {
		return ""
	}
	return join(flag, quoted("", value))
}

// open holds for a word of which nothing is known, and which may be none or several.
func open(word string) bool {
	_, whole := expr.Whole(word)
	return whole
}

// given is how often a value is not empty.
func given(value string) Frequency {
	if open(value) {
		return Sometimes
	}
	return whether(value != "")
}

// among is how often arguments pass a test, which an open word may or may not.
func among(args []string, test func([]string) bool) Frequency {
	known := slices.DeleteFunc(slices.Clone(args), open)
	if test(known) {
		return Always
	}
	return min(Sometimes, whether(len(known) < len(args)))
}

func strs(texts []plan.Text) []string {
	words := make([]string, len(texts))
	for i, text := range texts {
		words[i] = string(text)
	}
	return words
}
