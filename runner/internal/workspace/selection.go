package workspace

// Selection narrows a local run to some of its tests. The zero value takes all.
// With both fields, a test must meet both.
type Selection struct {
	// Pattern is a regular expression, in Go's syntax. It takes a test whose title it
	// matches, or whose name without the suite, package or program.
	Pattern string
	// Names lists the titles of tests, and the packages or programs that run whole.
	Names []string
}

// Partial reports whether it may leave tests out.
func (s Selection) Partial() bool { return s.Pattern != "" || len(s.Names) > 0 }
