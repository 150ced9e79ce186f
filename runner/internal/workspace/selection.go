package workspace

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
)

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

// Digest is a key for work that a later run may skip. It covers Inputs, the step's variables, and more plain data.
func (s Settings) Digest(more ...any) string {
	env := s.Env.Copy()
	// These differ between two calls from one shell.
	for _, name := range []string{"_", "PWD", "OLDPWD", "SHLVL"} {
		delete(env, name)
	}
	data, _ := json.Marshal([]any{s.Inputs, env, more}) // plain data
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

// MayReuse holds in a run of some tests, which has to be quick. A whole run does all anew.
func (s Settings) MayReuse() bool { return s.Only.Partial() && s.Inputs != "" }
