package wrapper

import (
	"slices"
	"strings"
)

// linkerWord is a word that a compiler hands to the linker, and the arguments that it came in.
type linkerWord struct {
	text        string
	first, last int
}

func linkerWords(args []string) []linkerWord {
	var words []linkerWord
	for i := 0; i < len(args); i++ {
		list, isList := strings.CutPrefix(args[i], "-Wl,")
		switch {
		case isList:
			for text := range strings.SplitSeq(list, ",") {
				words = append(words, linkerWord{text, i, i})
			}
		case i+1 == len(args):
		case args[i] == "-Xlinker":
			words = append(words, linkerWord{args[i+1], i, i + 1})
			i++
		case args[i] == "-z":
			words = append(words, linkerWord{"-z" + args[i+1], i, i + 1})
			i++
		}
	}
	return words
}

// withoutLinkerOptions takes the linker's options out of a compiler's arguments, however they
// are spelt. Each is named with one dash, as in -zdefs. One that ends in = has a value.
func withoutLinkerOptions(args []string, options ...string) (kept, dropped []string) {
	words := linkerWords(args)
	lists, touched := map[int][]string{}, map[int]bool{}
	for len(words) > 0 {
		length, text := matchLinkerOption(words, options)
		if length == 0 {
			lists[words[0].first] = append(lists[words[0].first], words[0].text)
			words = words[1:]
			continue
		}
		for _, word := range words[:length] {
			touched[word.first], touched[word.last] = true, true
		}
		dropped, words = append(dropped, text), words[length:]
	}
	for i, arg := range args {
		if !touched[i] {
			kept = append(kept, arg)
		} else if rest := lists[i]; rest != nil {
			kept = append(kept, "-Wl,"+strings.Join(rest, ","))
		}
	}
	return kept, dropped
}

// matchLinkerOption counts the words at the start that make one of the options, and writes them as one.
func matchLinkerOption(words []linkerWord, options []string) (length int, text string) {
	text = words[0].text
	name, _, joined := strings.Cut(text, "=")
	if strings.HasPrefix(name, "--") {
		name = name[1:]
	}
	switch {
	case slices.Contains(options, name), joined && slices.Contains(options, name+"="):
		return 1, text
	case len(words) == 1:
	case slices.Contains(options, name+"="):
		return 2, text + "=" + words[1].text
	case name == "-z" && slices.Contains(options, name+words[1].text):
		return 2, text + words[1].text
	}
	return 0, ""
}
