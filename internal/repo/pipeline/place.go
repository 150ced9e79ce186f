package pipeline

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/check/lint"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/runner/stamp"
)

// RenderAt is Render for inputs that were read from a folder. It adds what is wrong with their place.
func RenderAt(root string, inputs stamp.Files) *Rendering {
	return render(inputs, repositories(root, inputs), true).at(root)
}

// repositories gives each spec or workflow the files beside its .github. One that was named on the command line may lie anywhere.
func repositories(root string, inputs stamp.Files) map[string]*lint.Repository {
	byFile, byHome := map[string]*lint.Repository{}, map[string]*lint.Repository{}
	for file := range inputs {
		if folder := path.Dir(path.Dir(file)); path.Base(folder) == ".github" {
			home := path.Dir(folder)
			if byHome[home] == nil {
				byHome[home] = lint.NewRepository(root, home)
			}
			byFile[file] = byHome[home]
		}
	}
	return byFile
}

func (r *Rendering) at(root string) *Rendering {
	r.Diagnostics = slices.Concat(r.Diagnostics, r.Misplaced(root)).Sorted()
	return r
}

// Misplaced warns of the specs whose workflows GitHub never reads, because
// they lie below the top of their git repository. Root is where they were read.
func (r *Rendering) Misplaced(root string) diag.List {
	var faults diag.List
	for _, s := range r.Specs.Specs {
		// A spec that was named on the command line can lie deeper than the root's own.
		home, isSpec := strings.CutSuffix("/"+path.Dir(s.Path), "/"+stamp.SpecDir)
		if !isSpec || !filepath.IsLocal(s.Path) {
			continue
		}
		folder := belowTop(filepath.Join(root, home))
		if folder == "" {
			continue
		}
		at := start(s)
		if s.Root.Get("on") != nil {
			at = s.Root.Entry("on").Key.Pos
		}
		faults.Warnf(at, "specs-in-subfolder", "this workflow will never run: it goes to %s, and GitHub looks only in %s at the top of the git repository",
			path.Join(folder, stamp.WorkflowDir), stamp.WorkflowDir).
			Hint = "move " + folder + "/.github to the top, and give each job's `project` the key `dir: " + folder + "`"
	}
	return lint.Silence(faults, r.Inputs)
}

// belowTop is a folder's path from the top of its git repository. It is empty at a top, and outside any.
func belowTop(folder string) string {
	for top, previous := folder, ""; top != previous; top, previous = filepath.Dir(top), top {
		if isTop(top) {
			return strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(folder, top)), "/")
		}
	}
	return ""
}

// isTop allows for a submodule and a linked worktree, whose .git is a file.
func isTop(folder string) bool {
	info, err := os.Stat(filepath.Join(folder, ".git"))
	if err == nil && info.IsDir() {
		_, err = os.Lstat(filepath.Join(folder, ".git", "HEAD"))
	}
	return err == nil
}
