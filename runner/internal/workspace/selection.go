package workspace

// Selection narrows a local run to some of its tests. The zero value takes all.
type Selection struct {
	// Pattern is a regular expression for the tests' names.
	Pattern string
}

// Partial reports whether it may leave tests out.
func (s Selection) Partial() bool { return s.Pattern != "" }
