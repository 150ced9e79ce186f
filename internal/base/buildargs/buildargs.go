// Package buildargs reads a spec's build type and arguments as each build system
// does. The runner makes its commands from that, and the workflow shows them.
package buildargs

import (
	"slices"
	"strings"
)

// Mentions reports whether any word starts with one of the prefixes.
func Mentions(list []string, prefixes ...string) bool {
	return slices.ContainsFunc(list, func(word string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
	})
}

// NamesGoal reports whether make's arguments hold a target.
func NamesGoal(args []string) bool { return len(WithoutGoals(args)) < len(args) }

// WithoutGoals is make's options and variables.
func WithoutGoals(args []string) (kept []string) {
	for i, arg := range args {
		isValue := i > 0 && (slices.Contains([]string{"-C", "-f", "-I", "-o", "-W"}, args[i-1]) || strings.Trim(arg, "0123456789") == "")
		if isValue || strings.HasPrefix(arg, "-") || strings.Contains(arg, "=") {
			kept = append(kept, arg)
		}
	}
	return kept
}

// MakeOverrides are the NAME=VALUE and -j N among make's arguments.
func MakeOverrides(args []string) (kept []string) {
	for _, arg := range args {
		if strings.HasPrefix(arg, "-j") || strings.Trim(arg, "0123456789") == "" || !strings.HasPrefix(arg, "-") && strings.Contains(arg, "=") {
			kept = append(kept, arg)
		}
	}
	return kept
}

// WithoutTestNames drops the filters after cargo test's "--", which would add to the tests that are named exactly.
func WithoutTestNames(args []string) []string {
	start := slices.Index(args, "--") + 1
	if start == 0 {
		return args
	}
	kept := slices.Clone(args[:start])
	for i, arg := range args[start:] {
		takesValue := slices.Contains([]string{"--skip", "--test-threads", "--color", "--format", "--logfile", "--shuffle-seed", "-Z"}, args[start+i-1])
		if takesValue || strings.HasPrefix(arg, "-") && arg != "--exact" {
			kept = append(kept, arg)
		}
	}
	return kept
}

// NamesProfile reports whether cargo's arguments choose a profile.
func NamesProfile(args []string) bool {
	return Mentions(args, "--release", "--profile") || slices.Contains(args, "-r")
}
