package finding

import (
	"slices"
	"strings"

	"example.com/specc/runner/internal/result"
)

// Most is the number of different findings that a cell keeps.
const Most = 100

const mostTests = 20

// Locate makes a finding at the report's first frame in the user's code.
// source gives the repository's path of a file that is the user's.
func (r Report) Locate(source func(path string) (string, bool)) result.Finding {
	found := result.Finding{Tool: r.Tool, Kind: r.Kind, Count: 1, Message: r.Message, Report: r.Text}
	for i, frame := range r.Frames {
		file, ours := "", false
		if frame.Line > 0 || strings.HasPrefix(frame.File, "/") {
			file, ours = source(frame.File)
		}
		switch {
		case found.File == "" && ours:
			found.File, found.Line, found.Function = file, frame.Line, functionAt(r.Frames[i:])
		case found.File == "" && isAnonymous(found.Function) && !isAnonymous(frame.Function):
			found.Function = frame.Function // the caller of malloc says more
		case found.Function != "":
		case found.File == "", file == found.File && frame.Line == found.Line:
			// UBSan names the place first, and the function only in its stack.
			found.Function = functionAt(r.Frames[i:])
		}
		if found.File != "" && found.Function != "" {
			break
		}
	}
	// UBSan's stack starts in that function, also where it has no lines, as in the part that gcc sets aside as cold.
	if r.Tool == "ubsan" && found.Function == "" && len(r.Frames) > 1 && r.Frames[0].Line == found.Line && !isAnonymous(r.Frames[1].Function) {
		found.Function = functionAt(r.Frames[1:])
	}
	return found
}

// Alike reports whether two findings are of one kind at one place. A macro can put two functions on one line.
func Alike(a, b result.Finding) bool {
	return a.Line == b.Line && a.File == b.File && a.Tool == b.Tool && a.Kind == b.Kind && (a.Function == b.Function ||
		a.File != "" && (a.Function == "" || b.Function == "" || SameFunction(FunctionName(a.File, a.Function), FunctionName(b.File, b.Function))))
}

// Absorb adds a finding's count and tests to its like.
func Absorb(into *result.Finding, found result.Finding) {
	if into.Count += found.Count; len(into.Tests) == 0 {
		into.Again = found.Again
	}
	for _, test := range found.Tests {
		if len(into.Tests) < mostTests && !slices.Contains(into.Tests, test) {
			into.Tests = append(slices.Clip(into.Tests), test)
		}
	}
}

// Merge adds a finding to a list, or its count to its like in the list. It
// leaves out a new one when the list is full.
func Merge(findings []result.Finding, found result.Finding) (merged []result.Finding, kept bool) {
	switch at := slices.IndexFunc(findings, func(other result.Finding) bool { return Alike(other, found) }); {
	case at >= 0:
		Absorb(&findings[at], found)
	case len(findings) < Most:
		found.Tests = found.Tests[:min(len(found.Tests), mostTests)]
		findings = append(findings, found)
	default:
		return findings, false
	}
	return findings, true
}
