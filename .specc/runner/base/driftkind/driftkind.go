// Package driftkind names the causes of drift, for `specc drift` and for the
// check that runs without specc.
package driftkind

// Kind is why a repository is not as its specs say.
type Kind string

// The kinds. The last two are found only on GitHub.
const (
	Stale         Kind = "stale"    // the inputs, or specc, changed
	Edited        Kind = "edited"   // the output was changed by hand
	Missing       Kind = "missing"  // it should be there
	Orphaned      Kind = "orphaned" // nothing generates it
	Pin           Kind = "pin"      // action refs alone differ
	Disabled      Kind = "disabled"
	RequiredCheck Kind = "required-check"
)

// Fails is false for a kind that is only a warning. A bot that bumps a ref
// cannot generate, and its pull request must be able to pass.
func (k Kind) Fails() bool { return k != Pin }
