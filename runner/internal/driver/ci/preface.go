package ci

import "strings"

// withoutPreface cuts off the lines in which the workflow shows a step's settings.
// They are no comments to cmd, and would move the line numbers in any shell's errors.
func withoutPreface(script string, lines int) string {
	// A workflow that was edited by hand may have fewer.
	for ; lines > 0 && strings.HasPrefix(script, "#"); lines-- {
		_, script, _ = strings.Cut(script, "\n")
	}
	return script
}
