package workspace

import "example.com/specc/runner/internal/proc"

// Variables is an environment that can only be read.
type Variables struct{ env proc.Env }

// Freeze makes Variables of a copy of env.
func Freeze(env proc.Env) Variables { return Variables{env.With()} }

// Get is a variable's value, or "".
func (v Variables) Get(name string) string { return v.env[name] }

// LookPath finds a program on PATH.
func (v Variables) LookPath(program string) (string, error) { return v.env.LookPath(program) }

// Has reports whether LookPath finds the program.
func (v Variables) Has(program string) bool { return v.env.Has(program) }

// Copy is the caller's own, to change at will.
func (v Variables) Copy() proc.Env { return v.env.With() }

// With is Copy, with the given names and values, which alternate.
func (v Variables) With(namesAndValues ...string) proc.Env { return v.env.With(namesAndValues...) }
