package digests

import (
	"maps"
	"slices"
	"strings"

	"example.com/specc/internal/base/configfile"
	"example.com/specc/internal/base/driftkind"
	"example.com/specc/runner/stamp"
)

const regenerate = "; run `specc generate` and commit the result"

type finding struct {
	file string
	kind driftkind.Kind
	text string
}

type checker struct {
	files    stamp.Files
	states   map[string]stamp.State
	findings []finding
}

func (c *checker) add(file string, kind driftkind.Kind, text string) {
	c.findings = append(c.findings, finding{file, kind, text})
}

func check(files stamp.Files) []finding {
	c := &checker{files: files, states: files.Inspect()}
	for _, file := range slices.Sorted(maps.Keys(c.states)) {
		c.checkText(file, c.states[file])
		if stamp.IsWorkflow(file) {
			c.checkSource(file, c.states[file])
		}
	}
	c.require(stamp.ManifestPath)
	if _, ok := files[stamp.LockPath]; !ok {
		c.add(stamp.LockPath, driftkind.Missing, "it is not there"+regenerate)
	}
	for _, file := range files.Paths() {
		switch {
		case stamp.IsSpec(file):
			c.require(stamp.WorkflowOf(file))
		case file == stamp.LockPath && stamp.Conflicted(stamp.Text(files[file])):
			c.add(file, driftkind.Edited, "it holds a merge conflict"+regenerate)
		case strings.HasPrefix(file, stamp.RunnerDir+"/") && c.isForeign(file):
			c.add(file, driftkind.Orphaned, "specc did not write it; delete it")
		}
	}
	return c.findings
}

// require reports a file that should be there with a stamp.
func (c *checker) require(file string) {
	if _, ok := c.files[file]; !ok {
		c.add(file, driftkind.Missing, "it is not there"+regenerate)
	} else if _, ok := c.states[file]; !ok {
		c.add(file, driftkind.Edited, "it has no header of specc's; `specc generate --force` replaces it")
	}
}

func (c *checker) checkText(file string, state stamp.State) {
	switch {
	case state.Format > stamp.Format:
		c.add(file, driftkind.Stale, "it comes from specc "+state.Version+", which is newer than this check"+regenerate)
	case state.Missing:
		c.add(file, driftkind.Missing, "it is not there"+regenerate)
	case state.Conflicted:
		c.add(file, driftkind.Edited, "it holds a merge conflict"+regenerate)
	case state.Edited:
		c.add(file, driftkind.Edited, "it was changed by hand; move the change into the spec, then run `specc generate --force`")
	case len(state.Bumped) > 0:
		c.add(file, driftkind.Pin, "the ref of "+strings.Join(state.Bumped, ", ")+" was changed here; `specc pin --adopt` keeps the change")
	}
}

func (c *checker) checkSource(file string, state stamp.State) {
	_, hasSource := c.files[state.Source]
	inputs := c.files.InputsOf(state.Source)
	switch {
	case state.Copied(file):
		c.add(file, driftkind.Orphaned, "its header belongs to another workflow; delete the file, or its header")
		return
	case !hasSource && !configfile.Is(state.Source):
		c.add(file, driftkind.Orphaned, state.Source+" is gone"+regenerate)
	case inputs.Text != state.Inputs.Text:
		c.add(file, driftkind.Stale, state.Source+", the configuration, a policy or the list of known findings has changed since it was generated"+regenerate)
	case inputs.Refs != state.Inputs.Refs:
		c.add(file, driftkind.Pin, "an action's ref was changed in its inputs"+regenerate)
	}
}

// isForeign finds what would be built into the runner and should not be.
func (c *checker) isForeign(file string) bool {
	_, generated := c.states[file]
	_, hasManifest := c.states[stamp.ManifestPath]
	return !generated && hasManifest
}
