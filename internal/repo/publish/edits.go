package publish

import (
	"maps"
	"strings"

	"example.com/specc/internal/base/configfile"
	"example.com/specc/internal/model/lock"
	"example.com/specc/internal/model/version"
	"example.com/specc/internal/repo/scaffold"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/stamp"
)

// Edits are the configuration and the lock of a repository that uses what was published.
// A file that cannot be read is left as it is, for compiling to report.
func Edits(inputs stamp.Files, repository string, runner, tool lock.Pin) (stamp.Files, error) {
	edits, file := stamp.Files{}, configfile.Among(inputs)
	content := inputs[file]
	root, faults := tree.Parse(file, content)
	switch from := root.Get("runner", "from").Str(); {
	case len(content) == 0:
		edits[file] = scaffold.PublishedConfig(repository)
	case strings.EqualFold(from, repository):
		repository = from
	case !faults.HasErrors() || faults[0].Code == "empty-file": // comments alone are a configuration too
		edited, err := setRunner(file, content, root, repository)
		if err != nil {
			return nil, err
		}
		edits[file] = edited
	}
	before, _, faults := lock.Read(inputs)
	after := maps.Clone(before)
	if lock.SetPublished(after, repository, runner, tool); !faults.HasErrors() && !maps.Equal(before, after) {
		edits[stamp.LockPath] = after.Marshal()
	}
	return edits, nil
}

// Rehearse gives a repository's inputs as publishing will leave them, but for the
// commit, so that what is wrong with them shows before anything is pushed.
func Rehearse(inputs stamp.Files, repository string) (stamp.Files, error) {
	edits, err := Edits(inputs, repository, lock.Pin{Ref: lock.RunnerTag + version.Release, Commit: strings.Repeat("f", 40)}, lock.Pin{})
	edited := maps.Clone(inputs)
	maps.Copy(edited, edits)
	return edited, err
}
