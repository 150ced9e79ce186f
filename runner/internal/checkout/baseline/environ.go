package baseline

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"regexp"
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

// MoveText moves the paths inside a script or among flags, unless only the head has the file.
func MoveText(text string, head, base workspace.Paths) string {
	return MoveChosen(text, head, base, func(path string) bool { return belongsToSide(path, head) || disk.Exists(Move(path, head, base)) })
}

// MoveChosen moves those of a text's paths that the caller chooses.
func MoveChosen(text string, head, base workspace.Paths, chosen func(path string) bool) string {
	paths := regexp.MustCompile(regexp.QuoteMeta(head.Root) + `[^\s"',:;)]*`)
	return paths.ReplaceAllStringFunc(text, func(path string) string {
		if there := Move(path, head, base); there != filepath.Clean(path) && chosen(path) {
			return there + path[len(strings.TrimRight(path, `/\`)):]
		}
		return path
	})
}

// belongsToSide is false for what a `run` step may have put in the checkout, such as a toolchain.
func belongsToSide(path string, head workspace.Paths) bool {
	return strings.HasPrefix(path, head.Build.Path()) || !disk.Exists(path)
}

// destinations are the variables that say where a build writes.
var destinations = []string{"PREFIX", "DESTDIR", "CMAKE_INSTALL_PREFIX", "GOBIN", "CARGO_INSTALL_ROOT", "CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"}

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
			case there == path, strings.Count(path, head.Root) > 1:
				paths = append(paths, MoveText(path, head.Paths, base))
			case belongsToSide(path, head.Paths), slices.Contains(destinations, name):
				paths = append(paths, there)
			case strings.HasSuffix(name, "PATH") && repository{head, head.Root}.ask(context.Background(), "ls-files", "--", ":(literal)"+path) == "":
				paths = append(paths, there, path)
			case strings.HasSuffix(name, "PATH"), disk.Exists(there), name == "GOWORK":
				paths = append(paths, there)
			default:
				paths = append(paths, path)
				head.Note("the baseline shares %s with the code under test, since it has no such file of its own", name)
			}
		}
		moved[name] = strings.Join(paths, string(os.PathListSeparator))
	}
	// The baseline finds a go.work of its own, or the copy that MoveOut has made.
	if work := moved["GOWORK"]; filepath.IsAbs(work) && (work == env["GOWORK"] || !disk.Exists(work)) {
		delete(moved, "GOWORK")
	}
	// In one folder, cargo takes one side's programs for the other's.
	target := cmp.Or(env["CARGO_TARGET_DIR"], env["CARGO_BUILD_TARGET_DIR"])
	if target == "" && sharesCargoTarget(head) || filepath.IsAbs(target) && Move(target, head.Paths, base) == target {
		moved["CARGO_TARGET_DIR"] = base.Build.Path("target")
	}
	return moved
}
