package cuetree

import (
	"fmt"
	"strings"

	"cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/token"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
)

// Breach is a value that CUE refuses, or a mapping that lacks a key.
type Breach struct {
	tree.Pair // for an item, the key is the list's
	Item      bool
	// Missing is the key that is lacking. Then there are no Errors.
	Missing string
	Errors  []errors.Error
	// Rules are the places in the CUE of the value and of those around it, the nearest first.
	Rules []token.Pos
}

// Diagnostic words a breach as an error. The subject names the CUE, as in "the policy".
func (b Breach) Diagnostic(code, subject string) *diag.Diagnostic {
	fault := &diag.Diagnostic{Pos: b.Key.Pos, Severity: diag.Error, Code: code}
	if b.Item {
		fault.Pos = b.Value.Pos
	}
	if b.Errors == nil {
		fault.Message = fmt.Sprintf("%s requires the key %q in %q", subject, b.Missing, b.Key.Text)
		return fault
	}
	format, args := b.Errors[0].Msg()
	switch {
	case strings.Contains(format, "_|_") || strings.Contains(format, "not allowed"):
		fault.Pos, fault.Message = b.Key.Pos, fmt.Sprintf("%s does not allow the key %q", subject, b.Key.Text)
	case b.Value.Kind == tree.Scalar:
		fault.Pos, fault.Message = b.Value.Pos, fmt.Sprintf("%s does not allow %.60q for %q", subject, b.Value.Text, b.Key.Text)
	case b.Item:
		fault.Message = fmt.Sprintf("%s does not allow this item of %q", subject, b.Key.Text)
	default:
		fault.Message = fmt.Sprintf("%s does not allow this %q", subject, b.Key.Text)
	}
	if format == "%s" { // from the CUE's own error("…")
		fault.Hint = fmt.Sprint(args...)
	}
	return fault
}
