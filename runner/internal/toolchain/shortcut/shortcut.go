// Package shortcut lets a shim repeat a compile without starting the rest of its program.
//
// A shim is a link to specc or the runner, whose libraries take as long to start
// as a small file takes to compile. But most compiles differ from an earlier one
// only in their files. So the wrapper writes down what it made of each kind of
// command, and this package does the same to the next of that kind, from its init.
// It decides nothing: a command of a new kind, or one that fails, goes the long way.
//
// Go starts a package once its imports have started, so this one imports little more than os does.
package shortcut

import (
	"path"
	"slices"
	"strconv"
)

// Folder lies among the shims, and has a file for each kind of command.
const Folder = "shortcuts"

// Call is a command that compiles one source to one object.
type Call struct {
	// Kind names the file with the shortcut for all calls like it.
	Kind           string
	Source, Output string
}

// Parse is false for any other command, and for one whose file names may matter to the wrapper.
func Parse(program, dir string, args []string) (call Call, ok bool) {
	kind := mixed(mixed(14695981039346656037, program), dir)
	compiles, previous := false, ""
	for _, arg := range args {
		switch {
		case arg == "" || arg[0] == '@' || !isPlain(arg):
			return call, false
		case previous == "-o":
			call.Output = arg
		case previous == "-MF" || previous == "-MT" || previous == "-MQ":
		case len(arg) > 2 && (arg[:2] == "-I" || arg[:2] == "-D") && !contains(arg, "_FORTIFY_SOURCE"):
		case arg[0] != '-' && call.Source == "" && slices.Contains([]string{".c", ".cc", ".cpp", ".cxx"}, path.Ext(arg)):
			call.Source, kind = arg, mixed(kind, path.Ext(arg))
		default:
			kind = mixed(kind, arg)
		}
		compiles, previous = compiles || arg == "-c", arg
	}
	call.Kind = strconv.FormatUint(kind, 16)
	return call, compiles && call.Source != "" && path.Ext(call.Output) == ".o" && isPlain(dir)
}

// isPlain is false for what may mark a configure probe, and for characters that the journal would have to escape.
func isPlain(text string) bool {
	return !contains(text, "conftest") && !contains(text, "meson-private") && !slices.ContainsFunc([]byte(text), func(b byte) bool { return b < ' ' })
}

// mixed is a step of FNV-1a, whose package would start too late.
func mixed(hash uint64, text string) uint64 {
	for _, b := range []byte(text + "\x00") {
		hash = (hash ^ uint64(b)) * 1099511628211
	}
	return hash
}

// Shortcut is what the wrapper made of a call.
type Shortcut struct {
	// The command is Program, Before, the call's own arguments, and After.
	Program, Before, After []string
	// Given holds the variables on which the rest depends, as NAME=VALUE, and Unwrapped
	// what the compiler gets for them. One that is not set stands without its =.
	Given, Unwrapped []string
	// Entry is the call's line in the Journal.
	Journal, Entry string
}

const endOfWord, endOfList = 0, 1

// Bytes is the content of a shortcut's file.
func (s Shortcut) Bytes() []byte {
	var text []byte
	for _, list := range [][]string{s.Program, s.Before, s.After, s.Given, s.Unwrapped, {s.Journal, s.Entry}} {
		for _, word := range list {
			text = append(append(text, word...), endOfWord)
		}
		text = append(text, endOfList)
	}
	return text
}

func decode(data []byte) (s Shortcut, ok bool) {
	var lists [][]string
	for _, list := range split(string(data), endOfList) {
		words := split(list, endOfWord)
		lists = append(lists, words[:len(words)-1])
	}
	if len(lists) != 7 || len(lists[0]) == 0 || len(lists[5]) != 2 || lists[5][1] == "" {
		return s, false
	}
	return Shortcut{lists[0], lists[1], lists[2], lists[3], lists[4], lists[5][0], lists[5][1]}, true
}

// Variable writes one as Given and Unwrapped have it.
func Variable(name string, lookup func(string) (string, bool)) string {
	if value, set := lookup(name); set {
		return name + "=" + value
	}
	return name
}
