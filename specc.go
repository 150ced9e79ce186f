// Package specc compiles specs into GitHub workflows, for programs that have a
// repository's files in memory.
package specc

import (
	"bytes"
	"fmt"

	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/internal/syntax/diag"
)

// Generate returns the files that `specc generate --no-build` writes, and what
// `specc lint` says. Both maps go from a path to its content. A path starts at
// the repository's root and has forward slashes, as in .github/specs/ci.yaml.
//
// It reads the specs, the policies, the configuration, the known findings and the lock,
// and passes over other files, so it can be given a whole repository. Without a lock, the
// actions of specc's own steps have their built-in pins. When any diagnostic is
// an error, there are no files.
//
// Generate touches neither the disk nor the network, changes nothing that it is
// given, and may be called from several goroutines at once.
func Generate(files map[string][]byte) (map[string][]byte, []Diagnostic) {
	inputs, faults := pipeline.Select(files)
	if faults.HasErrors() {
		return nil, diagnostics(faults)
	}
	rendering := pipeline.Render(inputs)
	if rendering.Diagnostics.HasErrors() {
		return nil, diagnostics(rendering.Diagnostics)
	}
	generated := rendering.Files()
	for path, content := range generated {
		generated[path] = bytes.Clone(content) // the lock may be the caller's own
	}
	return generated, diagnostics(rendering.Diagnostics)
}

// Diagnostic is one fault in the files. Its fields, and its JSON, are those of
// `specc lint --format json`.
type Diagnostic struct {
	File     string `json:"file"`
	Line     int    `json:"line"`     // from 1; 0 when no line is at fault
	Column   int    `json:"column"`   // in characters, from 1
	Severity string `json:"severity"` // "error" or "warning"
	Code     string `json:"code"`     // stable, as in unknown-sanitizer
	Message  string `json:"message"`  // with the remedy, where one is known
}

// String is the diagnostic on one line, as compilers print one.
func (d Diagnostic) String() string {
	return fmt.Sprintf("%s: %s: %s [%s]", diag.Pos{File: d.File, Line: d.Line, Column: d.Column}, d.Severity, d.Message, d.Code)
}

func diagnostics(faults diag.List) (list []Diagnostic) {
	for _, e := range diag.Entries(faults) {
		list = append(list, Diagnostic{e.File, e.Line, e.Column, string(e.Severity), e.Code, e.Message})
	}
	return list
}
