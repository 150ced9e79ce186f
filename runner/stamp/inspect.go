package stamp

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/specc/internal/base/archive"
	"example.com/specc/internal/base/configfile"
)

// State is what a file's stamp, or its line in the manifest, proves about it.
type State struct {
	// Stamp is the manifest's for a file that the manifest lists.
	Stamp
	Missing    bool // the manifest lists it, and it is not there
	Edited     bool // more than its action refs has changed since it was written
	Conflicted bool // the edit is git's: it holds conflict markers
	// Bumped names the actions whose refs have changed since it was written.
	Bumped []string
}

// Manifest lists files that carry no stamp, with their digests.
func Manifest(files Files) []byte {
	var text []byte
	for _, file := range files.Paths() {
		text = fmt.Appendf(text, "%s  %s\n", digest(essence(file, files[file])), file)
	}
	return text
}

// essence is what a file says, however its lines end or it was compressed.
func essence(file string, content []byte) string {
	if file == archive.Path {
		return archive.Listing(content)
	}
	return Text(content)
}

// Inspect gives the state of each file that claims to be generated. Any other file is a person's.
func (f Files) Inspect() map[string]State {
	states := map[string]State{}
	manifest, listed := f.manifest()
	for file, digests := range listed {
		content, present := f[file]
		text := essence(file, content)
		edited := present && !slices.Contains(digests, digest(text))
		states[file] = State{Stamp: manifest, Missing: !present, Edited: edited, Conflicted: edited && Conflicted(text)}
	}
	for file, content := range f {
		if listed[file] != nil || !IsOutput(file) {
			continue
		}
		if s, rest, ok := Cut(file, content); ok {
			states[file] = s.verify(file, rest)
		}
	}
	return states
}

// manifest reads the digests by path. After a merge conflict a path has two.
func (f Files) manifest() (Stamp, map[string][]string) {
	s, rest, ok := Cut(ManifestPath, f[ManifestPath])
	if !ok {
		return s, nil
	}
	listed := map[string][]string{}
	for line := range strings.Lines(rest) {
		sum, file, _ := strings.Cut(strings.TrimSpace(line), "  ")
		if IsOutput(file) && !IsWorkflow(file) && !strings.Contains(file, "..") {
			listed[file] = append(listed[file], sum)
		}
	}
	return s, listed
}

func (s Stamp) verify(file, rest string) State {
	body, _ := digestBody(file, rest)
	state := State{Stamp: s, Edited: body != s.Body}
	state.Conflicted = state.Edited && Conflicted(rest)
	if IsWorkflow(file) {
		refs := ByAction(Uses(rest))
		for _, action := range slices.Sorted(maps.Keys(refs)) {
			if !slices.Contains(s.pins, digestPin(refs[action])) {
				state.Bumped = append(state.Bumped, action)
			}
		}
	}
	return state
}

// Conflicted reports whether git left the markers of a merge conflict in a text.
func Conflicted(text string) bool {
	return strings.Contains("\n"+text, "\n<<<<<<< ") && strings.Contains(text, "\n>>>>>>> ")
}

// Copied reports whether a workflow's header belongs to a workflow of another name.
func (s Stamp) Copied(file string) bool {
	if configfile.Is(s.Source) {
		return file != CheckWorkflow
	}
	return IsWorkflow(file) && WorkflowOf(s.Source) != file
}
