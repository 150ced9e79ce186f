package cell

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/files/glob"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// expandPaths expands a list of paths, where ~/ is the home folder, as in GitHub's own actions.
func expandPaths(w workspace.Workspace, written []plan.Text) []string {
	paths := w.Words(written)
	for i, path := range paths {
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			paths[i] = filepath.Join(cmp.Or(w.Env.Get("HOME"), w.Env.Get("USERPROFILE")), rest)
		}
	}
	return paths
}

// files maps the places that the globs select to the files. The two differ for
// a file in the build's folder, which holds the copy that an in-tree build works in.
func files(w workspace.Workspace, globs []plan.Text) map[string]string {
	found, patterns := map[string]string{}, expandPaths(w, globs)
	selects := func(pattern string) bool { return !strings.HasPrefix(pattern, "!") }
	for i, pattern := range patterns {
		if selects(pattern) {
			findFiles(w, found, pattern, slices.DeleteFunc(slices.Clone(patterns[i:]), selects))
		}
	}
	return found
}

func findFiles(w workspace.Workspace, found map[string]string, pattern string, negated []string) {
	selection := append([]string{pattern}, negated...)
	inCheckout := slices.DeleteFunc(glob.Files(w.Root, selection), func(file string) bool {
		// ** would otherwise reach into the folders of the runner and of other cells.
		return strings.HasPrefix(file, filepath.Join(w.Root, ".specc")+string(filepath.Separator)) && !strings.Contains(pattern, ".specc")
	})
	for _, file := range inCheckout {
		found[file] = file
	}
	inBuild := len(inCheckout) == 0 || strings.HasPrefix(pattern, "**") || w.System().InTree
	if filepath.IsAbs(pattern) || !inBuild {
		return
	}
	for _, file := range glob.Files(w.Build.Path(), append(selection, "!.specc", "!**/.git")) {
		// What the user once built by hand is older than the cell's own.
		if place := w.Root + strings.TrimPrefix(file, w.Build.Path()); !disk.Modified(file).Before(disk.Modified(found[place])) {
			found[place] = file
		}
	}
}
