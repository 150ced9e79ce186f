// Package request names what specc's own commands ask of the runner beyond
// running and listing cells. It is internal, so that none of it is promised to other modules.
package request

// Request is one of the types below.
type Request any

// Try runs the cells in a temporary copy of the repository, which it removes with all results.
type Try struct{}

// Shell builds the one cell that is selected, and runs a command in its environment with this process's standard input.
type Shell struct {
	// Dir is the caller's folder.
	Dir string
	// Command is empty for the user's shell.
	Command []string
}

// Debug is as Shell, but runs a test's program under a debugger. A command, if there is one, stands in the test's place.
type Debug struct {
	Shell
	Test string
}

// History shows the runs that the repository's origin has kept.
type History struct {
	// Page is a file for the charts, if one is wanted.
	Page string
	// Last is how many pushes to show, and 0 for all.
	Last int
}

// Acceptance asks how `accept` would change the known findings, by the last results of the selected cells.
// Known is the plan's type for one, which this package may not import.
type Acceptance[Known any] struct {
	// Prune also asks for those that no cell saw.
	Prune bool
	// Add and Drop are the answer.
	Add, Drop []Known
}

// KnownTests asks for the tests that earlier runs of the selected cells have seen.
type KnownTests struct {
	// Names is the answer.
	Names []string
}

// MatchedSpecs asks which specs have a cell that the patterns match, on any event.
type MatchedSpecs struct {
	// Names is the answer.
	Names []string
}
