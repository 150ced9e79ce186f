package finding

import (
	"slices"

	"example.com/specc/runner/internal/result"
)

// Most is the number of different findings that a cell keeps.
const Most = 100

const mostTests = 20

// Locate makes a finding at the report's first frame in the user's code.
// source gives the repository's path of a file that is the user's.
func (r Report) Locate(source func(path string) (string, bool)) result.Finding {
	found := result.Finding{Tool: r.Tool, Kind: r.Kind, Count: 1, Message: r.Message, Report: r.Text}
	for _, frame := range r.Frames {
		file, ours := "", false
		if frame.Line > 0 {
			file, ours = source(frame.File)
		}
		switch {
		case found.File == "" && ours:
			found.File, found.Line, found.Function = file, frame.Line, frame.Function
		case found.Function != "":
		case found.File == "", file == found.File && frame.Line == found.Line:
			// UBSan names the place first, and the function only in its stack.
			found.Function = frame.Function
		}
		if found.File != "" && found.Function != "" {
			break
		}
	}
	return found
}

// Merge adds a finding to a list, or its count to its like in the list. It
// leaves out a new one when the list is full.
func Merge(findings []result.Finding, found result.Finding) (merged []result.Finding, kept bool) {
	at := slices.IndexFunc(findings, func(other result.Finding) bool {
		return other.Tool == found.Tool && other.Kind == found.Kind && other.File == found.File && other.Line == found.Line &&
			(found.File != "" || other.Function == found.Function)
	})
	switch {
	case at >= 0:
		findings[at].Count += found.Count
		if len(findings[at].Tests) == 0 {
			findings[at].Again = found.Again
		}
		for _, test := range found.Tests {
			if tests := findings[at].Tests; len(tests) < mostTests && !slices.Contains(tests, test) {
				findings[at].Tests = append(slices.Clip(tests), test)
			}
		}
	case len(findings) < Most:
		found.Tests = found.Tests[:min(len(found.Tests), mostTests)]
		findings = append(findings, found)
	default:
		return findings, false
	}
	return findings, true
}
