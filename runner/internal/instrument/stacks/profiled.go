package stacks

import (
	"context"
	"debug/elf"
	"runtime"
	"slices"

	"example.com/specc/runner/internal/workspace"
)

// isProfiled holds in a job with a profile step, and in one whose gate would be explained by a profile.
// Debug information makes files larger, so it is kept from what may measure or ship them.
func isProfiled(w workspace.Workspace) bool {
	var profiles, gated bool
	var formats []string
	for _, action := range w.Cell.Actions {
		profiles = profiles || action.Profile != nil
		if b := action.Bench; b != nil {
			gated = gated || b.GateEach+b.GateGeomean != "" || len(b.GateByName) > 0
			formats = append(formats, w.Text(b.Format))
		}
	}
	if slices.Contains(formats, "size") {
		if profiles {
			w.Note("the build gets no debug information for its profiles, since the job also measures sizes")
		}
		return false
	}
	return runtime.GOOS == "linux" && (profiles || gated && !w.Scripted && len(w.Cell.Artifacts) == 0 && !slices.Contains(formats, "json"))
}

// Functions names the code at some offsets of a file: first what was inlined there, from the innermost,
// and last the function that holds it. It finds nothing in a file without debug information.
func Functions(ctx context.Context, w workspace.Workspace, path string, offsets []uint64) map[uint64][]string {
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	watch := &Watch{w: w}
	if file.Section(".debug_line") == nil || watch.symbolizer() == nil {
		return nil
	}
	addresses := make([]uint64, len(offsets))
	for i, offset := range offsets {
		for _, segment := range file.Progs {
			if segment.Type == elf.PT_LOAD && offset-segment.Off < segment.Filesz {
				addresses[i] = offset - segment.Off + segment.Vaddr
			}
		}
	}
	found := names{}
	for address, frames := range watch.lookUpLines(ctx, path, addresses) {
		found[place{address: address}] = frames
	}
	watch.demangle(ctx, found)
	functions := map[uint64][]string{}
	for i, offset := range offsets {
		for _, frame := range found[place{address: addresses[i]}] {
			functions[offset] = append(functions[offset], frame.Function)
		}
	}
	return functions
}
