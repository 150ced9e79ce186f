// Package diag describes what is wrong with a spec, and where.
package diag

import (
	"fmt"
	"slices"
)

// Pos is a place in a user's file. The zero Pos belongs to what specc wrote itself.
type Pos struct {
	File   string // from the repository root
	Line   int
	Column int
	Width  int // how many characters to underline
}

// Severity says whether a diagnostic stops the compilation.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Diagnostic is one fault.
type Diagnostic struct {
	Pos      Pos
	Severity Severity
	Code     string // stable, as in unknown-sanitizer
	Message  string
	Hint     string // what to do about it
	Notes    []Note
}

// Note points at another place that explains a diagnostic.
type Note struct {
	Pos     Pos
	Message string
}

// List collects diagnostics.
type List []*Diagnostic

// Errorf adds an error, and returns it so that a hint can be added.
func (l *List) Errorf(at Pos, code, format string, args ...any) *Diagnostic {
	return l.add(&Diagnostic{Pos: at, Severity: Error, Code: code, Message: fmt.Sprintf(format, args...)})
}

// Warnf adds a warning, and returns it so that a hint can be added.
func (l *List) Warnf(at Pos, code, format string, args ...any) *Diagnostic {
	return l.add(&Diagnostic{Pos: at, Severity: Warning, Code: code, Message: fmt.Sprintf(format, args...)})
}

func (l *List) add(d *Diagnostic) *Diagnostic {
	*l = append(*l, d)
	return d
}

// HasErrors reports whether any diagnostic is an error.
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(d *Diagnostic) bool { return d.Severity == Error })
}
