package stacks

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/binary"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/format/finding"
	"example.com/specc/runner/internal/instrument/incident"
)

// windowsSource is the recorder of a program for Windows. It prints, so a crash belongs to the test in whose output it stands.
//
//go:embed assets/windows.c.in
var windowsSource string

const printedCrash = "specc: crash "

// Printed reads the last crash that a program for Windows has printed, or why Wine could not start it.
func (w *Watch) Printed(ctx context.Context, output string) (crash incident.Incident, found bool) {
	at := strings.LastIndex(output, printedCrash)
	if at < 0 || !w.w.ForWindows() {
		_, rest, _ := strings.Cut(output, "err:module:import_dll Library ")
		crash.Kind, crash.Function, crash.Report = "missing DLL", "the loader", "a program did not start; add its DLL's folder to WINEPATH"
		crash.Message, _, found = strings.Cut(rest, " (which")
		return crash, found
	}
	lines := strings.Split(strings.ReplaceAll(output[at+len(printedCrash):], "\r", ""), "\n")
	kinds := map[string]string{"0": "abort", "c0000005": "access violation", "c00000fd": "stack overflow", "c000001d": "illegal instruction", "c0000094": "division by zero"}
	var t thread
	var offsets []uint64
	var modules []string
	for _, line := range lines[1:] {
		_, rest, _ := strings.Cut(line, "specc: at ")
		digits, module, _ := strings.Cut(rest, " ")
		if offset, err := strconv.ParseUint(digits, 16, 32); err == nil {
			offsets, modules = append(offsets, offset), append(modules, strings.TrimPrefix(strings.ReplaceAll(module, `\`, "/"), "Z:"))
		}
	}
	known := map[string][]finding.Frame{}
	for i, module := range modules {
		where := fmt.Sprintf("%s+%#x", path.Base(module), offsets[i])
		if base := imageBase(module); known[where] == nil && base > 0 {
			known[where] = w.lookUpLines(ctx, module, []uint64{base + offsets[i]})[base+offsets[i]]
		}
		if known[where] == nil {
			known[where] = []finding.Frame{{File: where}}
		}
		if t.frames = append(t.frames, known[where]...); strings.HasSuffix(module, ".exe") {
			t.program = module
		}
	}
	// The first frame of an abort is the recorder's.
	if lines[0] == "0" && len(t.frames) > 0 {
		t.frames = slices.Delete(t.frames, 0, 1)
	}
	t.program = cmp.Or(t.program, "a thread")
	return event{kind: cmp.Or(kinds[lines[0]], "exception 0x"+lines[0]), threads: []thread{t}}.incident(w.sources), true
}

// imageBase is the address for which a module was linked, or 0 if it cannot be read.
func imageBase(module string) uint64 {
	head := disk.Head(module, 1024)
	if len(head) < 1024 {
		return 0
	}
	return binary.LittleEndian.Uint64(head[min(binary.LittleEndian.Uint32(head[60:]), 900)+48:])
}
