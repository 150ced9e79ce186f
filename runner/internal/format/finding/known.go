package finding

import (
	"strings"

	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/plan"
)

// Entry is the known finding that would accept a finding.
func Entry(found result.Finding) plan.Known {
	return plan.Known{Tool: found.Tool, Kind: found.Kind, File: found.File, Function: FunctionName(found.File, found.Function)}
}

// IsAcceptable is false for an entry that would accept unrelated bugs too, or a checker that gave up.
func IsAcceptable(entry plan.Known) bool {
	return entry.Kind != RuntimeFailure && (entry.File != "" || !isAnonymous(entry.Function))
}

// Covers reports whether a known finding, as the user's file has it, accepts an Entry.
func Covers(known, entry plan.Known) bool {
	return known.File == entry.File && known.Tool == entry.Tool && known.Kind == entry.Kind &&
		(known.Function == entry.Function || SameFunction(FunctionName(known.File, known.Function), entry.Function))
}

// Describe words a known finding.
func Describe(known plan.Known) string {
	text := known.Tool + "  " + known.Kind + "  " + known.File
	if known.Function != "" {
		return strings.TrimSpace(text) + "  in " + known.Function
	}
	return text
}
