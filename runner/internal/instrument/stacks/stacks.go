// Package stacks gives each crash and each hang its stacks.
//
// Configure has a recorder linked into the cell's programs, which writes down
// a dying thread's registers and stack. A Watch follows a step's commands, and
// looks at each thread of a test just before a driver or the step's end kills it.
// Both give memory to one unwinder. Addresses become names and lines only
// when somebody asks, since most crashes in a passing suite are meant.
package stacks

import (
	"bytes"
	"context"
	"crypto/sha256"
	"debug/elf"
	_ "embed"
	"fmt"
	"os"
	"runtime"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/base/owned"
	"example.com/specc/internal/base/scalar"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/instrument/incident"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

//go:embed assets/recorder.c.in
var recorderSource string

// switchName is the variable that turns all of this off.
const switchName = "SPECC_STACKS"

func isOff(w workspace.Workspace) bool {
	value := w.Env.Get(switchName)
	return value != "" && !scalar.Switch(value)
}

// folder exists while programs are to record.
func folder(w workspace.Workspace) owned.Folder { return w.Scratch.Sub("stacks") }

// whyNoRecorder is empty where the cell's programs get the recorder.
func whyNoRecorder(w workspace.Workspace) string {
	cross := w.Cell.Target.Cross
	if w.ForWindows() && (cross.GoArch != "amd64" || w.Uses(facts.Go) || w.Uses(facts.Rust)) {
		return "of the programs for Windows, specc takes the stacks of C and C++ for x64"
	}
	if runtime.GOOS != "linux" || cross != nil && !strings.Contains(cross.Triple, "linux") && !w.ForWindows() {
		return "specc takes stacks only on Linux"
	}
	if cross != nil && !strings.Contains(" amd64 arm64 386 ", " "+cross.GoArch+" ") {
		return "specc takes stacks only on x86 and arm64"
	}
	tests := false
	for _, action := range w.Cell.Actions {
		tests = tests || action.Test != nil
		if action.Bench != nil || action.Profile != nil {
			return "a job that has a bench or profile step is built without the recorder of crashes"
		}
	}
	if len(w.Cell.Artifacts) > 0 && !tests {
		return "a job that has artifacts and no test step is built without the recorder of crashes"
	}
	return ""
}

// Configure returns the recorder, which also asks the compilers for lines. A job with profiles gets the lines alone.
func Configure(_ context.Context, w workspace.Workspace) (added workspace.Additions, err error) {
	if isOff(w) || whyNoRecorder(w) != "" {
		added.Symbols = !isOff(w) && isProfiled(w)
		return added, nil
	}
	shared := wrapper.Define("FOLDER", folder(w).Path()+"/") + wrapper.Define("KEPT", keptSuffix) + wrapper.Define("UNDER_GO", underGo) +
		wrapper.Define("CRASHED", crashed) + wrapper.Define("FORKED", forked) + wrapper.Define("PANICKED", panicked) + wrapper.Define("ASKED", asked) +
		fmt.Sprintf("enum { FACTS = %d, PROGRAM = %d, MAPS = %d, LAST = %d, QUESTION = %d };\n", factsPiece, programPiece, mapsPiece, lastPiece, question) +
		wrapper.KernelCalls + incident.OriginSource(w)
	source := []byte(strings.Replace(recorderSource, "SHARED_CODE", shared, 1))
	if w.ForWindows() {
		source = []byte(windowsSource)
	}
	added.Recorder = w.Keep.Path(fmt.Sprintf("recorder-%.8x.c", sha256.Sum256(source)))
	if disk.Exists(added.Recorder) {
		return added, nil
	}
	return added, w.Keep.WriteFile(added.Recorder, source)
}

// HasRecorder holds for a program that was linked in this cell with the recorder.
func HasRecorder(w workspace.Workspace, path string) bool {
	if w.ForWindows() && string(disk.Head(path, 2)) == "MZ" {
		program, _ := os.ReadFile(path) // staging it reports that
		return bytes.Contains(program, []byte(printedCrash))
	}
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var constants []byte
	if section := file.Section(".rodata"); section != nil {
		constants, _ = section.Data() // a damaged program is not specc's to judge
	}
	return bytes.Contains(constants, []byte(folder(w).Path()))
}
