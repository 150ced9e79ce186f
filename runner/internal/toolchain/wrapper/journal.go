package wrapper

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/workspace"
)

// Compile is one entry of the journal: an object, a link, a crate or a go
// command. Its paths are absolute.
type Compile struct {
	Run        string
	Language   facts.Language
	Compiler   string
	Toolchain  string `json:",omitempty"` // rustup's
	Dir        string
	Sources    []string `json:",omitempty"`
	Output     string   `json:",omitempty"`
	Modified   int64    `json:",omitempty"` // when Output was written
	Sanitizers []string `json:",omitempty"`
	// Aside marks code that is not under test: a build script, or code for another machine.
	Aside bool `json:",omitempty"`

	// Args is what a C compiler got, with response files read in.
	Args []string `json:",omitempty"`
	// Dropped lists the project's flags that were left out, since they would hide bugs.
	Dropped []string `json:",omitempty"`
	// Quieted says that the cell's flags caused a warning, which was kept from failing the build.
	Quieted bool `json:",omitempty"`
	// Spared is why it was built without the cell's flags, if it was.
	Spared Spared `json:",omitempty"`

	Links   bool `json:",omitempty"`
	Library bool `json:",omitempty"`
	// Concession is a flag that turns a check off, with which the link's objects had to be compiled again.
	Concession string `json:",omitempty"`
	// OwnOptions marks a program that defines a sanitizer's default options.
	OwnOptions bool     `json:",omitempty"`
	Inputs     []string `json:",omitempty"` // the objects and libraries of a link

	// Modest marks a link that succeeded only without the cell's LinkFlags and LinkedC.
	Modest bool `json:",omitempty"`
	// Recorder is what followed Args, to link the recorder of crashes.
	Recorder []string `json:",omitempty"`

	Remaps []string `json:",omitempty"` // rustc's --remap-path-prefix

	Command string `json:",omitempty"` // of go
	Tests   bool   `json:",omitempty"` // it is go test
}

// Spared is a reason for building without the cell's flags.
type Spared string

// The reasons.
const (
	Skipped      Spared = "skipped"      // sanitize.skip names it; it keeps the flags of coverage
	Freestanding Spared = "freestanding" // it has no C library
	Uncompilable Spared = "uncompilable" // it compiles only without them
)

// IsProgram holds for the link of a program that is under test.
func (c Compile) IsProgram() bool { return c.Links && !c.Library && !c.Aside }

// Intact reports whether the output is still as the compiler left it.
func (c Compile) Intact() bool {
	return c.Modified != 0 && disk.Modified(c.Output).UnixNano() == c.Modified
}

func journalPath(w workspace.Workspace) string { return w.Keep.Path("compiles.jsonl") }

// record appends in one write, which keeps the lines of parallel compiles apart.
func (v invocation) record(compile Compile) error {
	compile.Run, compile.Dir, compile.Modified = v.Run, v.dir, disk.Modified(compile.Output).UnixNano()
	line, err := json.Marshal(compile)
	if err != nil {
		return err
	}
	folder, name := owned.Beside(v.Journal)
	if compile.droppedCommon() {
		if err := folder.Append(commonMarker, nil); err != nil {
			return err
		}
	}
	return folder.Append(name, append(line, '\n'))
}

// Compiles lists this run's compiles, and those of earlier runs whose output
// an incremental build has kept.
func Compiles(w workspace.Workspace) ([]Compile, error) {
	run, err := runID(w)
	if err != nil {
		return nil, err
	}
	return readJournal(journalPath(w), run)
}

func readJournal(path, run string) ([]Compile, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var compiles []Compile
	for line := range bytes.Lines(data) {
		var compile Compile
		// A killed build may leave half a line. Its object then counts as unlogged.
		if json.Unmarshal(line, &compile) != nil {
			continue
		}
		// The fast shim writes paths as it got them.
		for i, source := range compile.Sources {
			compile.Sources[i] = disk.Abs(compile.Dir, source)
		}
		if compile.Output != "" {
			compile.Output = disk.Abs(compile.Dir, compile.Output)
		}
		if compile.Run == run || compile.Intact() {
			compiles = append(compiles, compile)
		}
	}
	return compiles, nil
}

func compactJournal(w workspace.Workspace) error {
	compiles, err := Compiles(w)
	if err != nil {
		return err
	}
	var journal bytes.Buffer
	encoder := json.NewEncoder(&journal)
	for _, compile := range compiles {
		if err := encoder.Encode(compile); err != nil {
			return err
		}
	}
	return w.Keep.WriteFile(journalPath(w), journal.Bytes())
}
