// Package spec reads a repository's YAML into validated specs with positions.
package spec

import "example.com/specc/internal/syntax/tree"

// Where a repository keeps what its maintainers write.
const (
	Dir        = ".github/specs"
	ConfigPath = ".github/specc.yaml"
)

// Set is all the specs of a repository.
type Set struct {
	Specs []*Spec // by name
	// Config is .github/specc.yaml, and nil without one.
	Config *tree.Node
	// Known is .github/specc-known.yaml, and nil without one.
	Known *tree.Node
}

// Spec is one file, which becomes one workflow. A value that the schema
// refused has been taken out, so that later stages can go on without tripping over it.
type Spec struct {
	Name string // the file's, without its extension
	Path string
	// Root is the file, with `extends` applied to its jobs and taken out, a
	// bare step such as `- build` made `build: {}`, and the configuration's
	// `toolchains` and `targets` beneath its own.
	Root *tree.Node
	Jobs []Job
}

// Job is an entry of Root's jobs.
type Job struct {
	ID      *tree.Node
	Node    *tree.Node
	Managed bool
	// Broken says that part of the job was refused, so what it lacks may be no fault of its own.
	Broken bool
}
