package buildargs

import (
	"slices"
	"strings"
)

// ForCTest sorts a step's arguments. ctest gets neither --preset, with which it
// would test the preset's own folder, nor -Q, which hides the verdicts that are counted.
func ForCTest(args []string) (kept []string, preset string) {
	for i := 0; i < len(args); i++ {
		switch name, joined := strings.CutPrefix(args[i], "--preset="); {
		case joined:
			preset = name
		case name == "--preset" && i+1 < len(args):
			i++
			preset = args[i]
		case name != "-Q" && name != "--quiet":
			kept = append(kept, name)
		}
	}
	return kept, preset
}

// ForMesonTest drops --quiet, which hides the tests that pass.
func ForMesonTest(args []string) []string {
	var kept []string
	for i, arg := range args {
		if arg != "-q" && arg != "--quiet" || i > 0 && slices.Contains([]string{"--test-args", "--wrapper"}, args[i-1]) {
			kept = append(kept, arg)
		}
	}
	return kept
}
