package pipeline

import (
	"maps"
	"path"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/specc/internal/base/configfile"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/runner/stamp"
)

// batchSize is how many workflows share a pass through the stages.
const batchSize = 16

// Lint gives the diagnostics of RenderAt, and spares the work of writing what it does not check.
func Lint(root string, inputs stamp.Files) diag.List {
	repos, all := repositories(root, inputs), batches(inputs)
	found := make([]diag.List, len(all))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, batch := range all {
		group.Go(func() error {
			found[i] = render(batch, repos, false).at(root).Diagnostics
			return nil
		})
	}
	_ = group.Wait() // faults are diagnostics
	// A generated workflow may be named too. Its spec is the place for warnings.
	return slices.DeleteFunc(slices.Concat(found...).Sorted(), func(d *diag.Diagnostic) bool {
		if d.Severity != diag.Warning || !stamp.IsWorkflow(d.Pos.File) {
			return false
		}
		_, _, generated := stamp.Cut(d.Pos.File, inputs[d.Pos.File])
		return generated
	})
}

// batches keeps the repository's own inputs together. Other files bear on nothing
// but themselves, so their trees can be dropped a few at a time, which keeps the heap small.
func batches(inputs stamp.Files) []stamp.Files {
	own, settings := stamp.Files{}, stamp.Files{}
	var others []string
	for _, file := range inputs.Paths() {
		switch {
		case configfile.Is(file) || file == stamp.LockPath:
			own[file], settings[file] = inputs[file], inputs[file]
		case stamp.IsInput(file) || path.Dir(file) == stamp.SpecDir || path.Dir(file) == ".github" || path.Ext(file) == ".cue":
			own[file] = inputs[file]
		default:
			others = append(others, file)
		}
	}
	all := []stamp.Files{own}
	for files := range slices.Chunk(others, batchSize) {
		batch := maps.Clone(settings)
		for _, file := range files {
			batch[file] = inputs[file]
		}
		all = append(all, batch)
	}
	return all
}
