package baseline

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/workspace"
)

// Move finds the baseline's counterpart of a path in the head's checkout, build
// or results. Any other path is shared, and stays as it is.
func Move(path string, head, base workspace.Paths) string {
	own := filepath.Join(head.Root, ".specc")
	for _, folder := range [][2]string{{head.Build.Path(), base.Build.Path()}, {head.Out.Path(), base.Out.Path()}, {own, own}, {head.Root, base.Root}} {
		if relative, err := filepath.Rel(folder[0], path); err == nil && filepath.IsLocal(relative) {
			return filepath.Join(folder[1], relative)
		}
	}
	return path
}

// Environ aims the head's variables at the baseline's folders. Otherwise a
// PATH or an LD_LIBRARY_PATH would have the head compared with itself.
//
// What a `run` step put in the checkout, such as a toolchain, exists only in
// the head's. So a search path keeps the head's folder as a second choice, and
// any other variable moves only if the baseline has that file.
func Environ(env proc.Env, head workspace.Workspace, base workspace.Paths) proc.Env {
	moved := env.With()
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if !strings.Contains(env[name], head.Root) {
			continue
		}
		var paths []string
		for _, path := range filepath.SplitList(env[name]) {
			switch there := Move(path, head.Paths, base); {
			case there == path, strings.HasPrefix(path, head.Build.Path()), !disk.Exists(path):
				paths = append(paths, there)
			case strings.HasSuffix(name, "PATH"):
				paths = append(paths, there, path)
			case disk.Exists(there):
				paths = append(paths, there)
			default:
				paths = append(paths, path)
				head.Note("the baseline shares %s with the code under test, since it has no such file of its own", name)
			}
		}
		moved[name] = strings.Join(paths, string(os.PathListSeparator))
	}
	return moved
}
