// Package incident describes what went wrong in one process, so that it can be
// traced to the user's code and to the test that started the process.
package incident

import (
	"cmp"

	"example.com/specc/runner/internal/format/finding"
	"example.com/specc/runner/internal/result"
)

// Incident is one report of a checker, one crash or one hang.
type Incident struct {
	// Finding has its kind, place and text. Only a checker's report has a Tool.
	result.Finding
	// Process is 0, and Program empty, where the checker does not tell.
	Process int
	Program string
	Frames  []finding.Frame
	Excuse  Excuse
	// Survived says that the program is known to have gone on.
	Survived bool
	// Caught says that a handler of the program's got the signal.
	Caught bool
	// MaybeMeant marks what passing tests do too: a signal that is caught, a forked child's crash, or Rust's panic.
	MaybeMeant bool
}

// Hang is the kind of a test that ran out of time.
const Hang = "hang"

// Excuse is why a report is no finding.
type Excuse string

// The excuses.
const (
	Expected Excuse = "expected"
	Known    Excuse = "known"
)

// Headline is the kind and the place.
func (i Incident) Headline() string {
	switch {
	case i.File == "":
		return i.Kind + " in " + cmp.Or(i.Function, i.Program, "an unknown place")
	case i.Function == "":
		return i.Kind + " at " + i.Place()
	}
	return i.Kind + " at " + i.Place() + " in " + i.Function
}
