// Package generate brings a checkout's generated files up to date, and loses nothing.
//
// Every file is written beside the others in .specc/tmp and then renamed, so a
// killed run leaves each one whole. No symbolic link is followed out of the
// repository.
package generate

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"

	"example.com/specc/internal/base/owned"
	"example.com/specc/internal/repo/drift"
	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/runner/stamp"
)

// Options change what Run does.
type Options struct {
	NoBuild bool
	// Force overwrites and removes what would otherwise be guarded.
	Force bool
	// Replace forces these files alone.
	Replace []string
	// Edits are new contents for input files. They are written with the files
	// that they generate, or not at all.
	Edits stamp.Files
}

// Result is what Run did. With errors in the rendering, or with Blocked, it did nothing.
type Result struct {
	Rendering *pipeline.Rendering
	// Blocked are the changes that need Force, and Kept those that were passed over for lack of it.
	Blocked, Kept []drift.Change
	Done          []drift.Change
	Built         []string
	Licences      Licences
	// NotBuilt says that binaries are due, and that there is no Go to build them.
	NotBuilt error
	// SchemasWereTracked says that the last release had the editors' schemas committed.
	SchemasWereTracked bool

	files     stamp.Files
	untracked stamp.Files // those to write
	edits     stamp.Files
	homes     map[string]string
	runners   []runner // those to build
	strays    []string // binaries and plans of specs that are gone
}

func (r *Result) stopped() bool { return r.Rendering.Diagnostics.HasErrors() || r.Blocked != nil }

func (r *Result) idle() bool {
	return len(r.Done)+len(r.edits)+len(r.untracked)+len(r.runners)+len(r.strays)+len(r.Licences.Files) == 0
}

// Run generates the files of the repository at a folder. It says on progress when it starts to build.
func Run(ctx context.Context, folder string, options Options, progress io.Writer) (*Result, error) {
	root := owned.At(folder)
	// The first look takes no lock, because that would make a file.
	result, err := survey(root, options, nil)
	if err != nil || result.stopped() || result.idle() {
		return result, err
	}
	stage, err := openStage(root)
	if err != nil {
		return nil, err
	}
	defer stage.close()
	if result, err = survey(root, options, result); err != nil || result.stopped() {
		return result, err
	}
	if err := result.write(stage); err != nil {
		return nil, err
	}
	return result, result.build(ctx, stage, progress)
}

// survey decides what to do. It compiles again only if the inputs have changed since an earlier one.
func survey(root owned.Folder, options Options, earlier *Result) (*Result, error) {
	inputs, have, err := pipeline.ReadAll(root.Path(), options.Edits)
	if err != nil {
		return nil, err
	}
	r := &Result{edits: options.Edits, homes: pipeline.Homes(root.Path(), inputs)}
	for _, file := range inputs.Paths() {
		if home := r.homes[file]; home != file && stamp.IsSpec(file) && stamp.IsWorkflow(home) {
			if _, isGenerated := inputs[stamp.SpecDir+"/"+path.Base(home)]; isGenerated {
				return nil, fmt.Errorf("%s is a symbolic link to %s, which generating would replace; make the spec a file of its own", file, home)
			}
		}
	}
	if earlier != nil && maps.EqualFunc(inputs, earlier.Rendering.Inputs, bytes.Equal) {
		r.Rendering, r.files = earlier.Rendering, earlier.files
	} else if r.Rendering = pipeline.RenderAt(root.Path(), inputs); r.stopped() {
		return r, nil
	} else {
		r.files = r.Rendering.Files()
	}
	for _, change := range drift.Changes(have, r.files) {
		switch {
		case !change.Guarded() || options.Force || slices.Contains(options.Replace, change.File):
			r.Done = append(r.Done, change)
		case change.Foreign:
			r.Kept = append(r.Kept, change)
		default:
			r.Blocked = append(r.Blocked, change)
		}
	}
	return r, root.View(func(repo fs.FS) error {
		r.surveyBinaries(repo, !options.NoBuild)
		r.surveyUntracked(have)
		r.surveyLicences(repo)
		return nil
	})
}

func (r *Result) write(stage *stage) error {
	texts := maps.Clone(r.untracked)
	maps.Copy(texts, r.edits)
	removals := slices.Concat(r.strays, r.Licences.addTo(texts))
	for _, change := range r.Done {
		if change.Want == nil {
			removals = append(removals, change.File)
		} else {
			texts[change.File] = change.Want
		}
	}
	for _, file := range slices.SortedFunc(maps.Keys(texts), inWritingOrder) {
		add := stage.add
		if stamp.IsInput(file) {
			add = stage.addInput
		}
		if err := add(cmp.Or(r.homes[file], file), texts[file], 0o666); err != nil {
			return fmt.Errorf("%w; no file was changed", err)
		}
	}
	return stage.commit(removals)
}

// inWritingOrder lets a run be killed at any point. The inputs come first,
// since a workflow may hold the only record of a bot's bump until they have it.
// The manifest comes last: until then it vouches for the files that are still old.
func inWritingOrder(a, b string) int {
	rank := func(file string) int {
		switch {
		case stamp.IsInput(file):
			return 0
		case file == stamp.ManifestPath:
			return 2
		}
		return 1
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
}
