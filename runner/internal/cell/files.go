package cell

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/files/glob"
	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/instrument/stacks"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/launch"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// Of a long log, the end is what explains a failure.
const logTail = 256 << 10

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

// printLogs shows the files that the spec names under `logs`.
func printLogs(w workspace.Workspace) {
	for _, path := range slices.Sorted(maps.Values(files(w, w.Cell.Logs))) {
		fmt.Fprintf(w.Log, "\n==> %s <==\n", path)
		if err := copyTail(w.Log, path); err != nil {
			fmt.Fprintln(w.Log, err)
		}
	}
}

func copyTail(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Seek(-logTail, io.SeekEnd); err == nil {
		fmt.Fprintln(to, "[only the end is shown]")
	}
	_, err = io.CopyN(to, file, logTail)
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// stageArtifacts gathers each artifact's files in a folder, and in CI tells the
// upload steps where. GitHub's own globs would not expand $SPECC_BUILD.
func (s *session) stageArtifacts(w workspace.Workspace) error {
	var problems []error
	for _, artifact := range s.Cell.Artifacts {
		found := files(w, artifact.Globs)
		if len(found) == 0 {
			w.Note("no file matches the artifact %s", say.Own(artifact.Name))
			continue
		}
		number := strconv.Itoa(slices.Index(s.Job.ArtifactNames(), artifact.Name))
		folder := Folder(w.Root, s.Cell).Sub("artifacts", number)
		problems = append(problems, folder.Discard())
		places := slices.Sorted(maps.Keys(found))
		base := commonFolder(places)
		if at := slices.IndexFunc(places, func(place string) bool { return stacks.HasRecorder(w, found[place]) }); at >= 0 {
			w.Note("%s in the artifact %s has specc's recorder of crashes linked in: to ship it, set SPECC_STACKS: 0 in the job's `env`", strings.TrimPrefix(places[at], base), artifact.Name)
		}
		for _, place := range places {
			problems = append(problems, copyFile(folder, folder.Path(uploadable(strings.TrimPrefix(place, base))), found[place]))
		}
		if s.CI {
			problems = append(problems, actions.Set(w.Env.Get("GITHUB_OUTPUT"), "artifact-"+number, folder.Path()))
		} else {
			w.Note("the artifact %s is in %s", artifact.Name, strings.TrimPrefix(folder.Path(), w.Root+string(filepath.Separator)))
		}
	}
	if s.CI {
		problems = append(problems, makeUploadable(w.Out))
	}
	return errors.Join(problems...)
}

// uploadable replaces the characters for which GitHub refuses a whole artifact.
func uploadable(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("\":<>|*?\r\n", r) {
			return '_'
		}
		return r
	}, name)
}

// makeUploadable renames what steps have left in a folder under such a name.
func makeUploadable(folder owned.Folder) error {
	entries, err := os.ReadDir(folder.Path())
	for _, entry := range entries {
		name := uploadable(entry.Name())
		if entry.IsDir() {
			err = errors.Join(err, makeUploadable(folder.Sub(entry.Name())))
		}
		if name != entry.Name() {
			for disk.Exists(folder.Path(name)) {
				name = "_" + name
			}
			err = errors.Join(err, folder.Rename(entry.Name(), name))
		}
	}
	return err
}

func commonFolder(files []string) string {
	folder := filepath.Dir(files[0])
	for _, file := range files {
		for !strings.HasPrefix(file, folder+string(filepath.Separator)) && folder != filepath.Dir(folder) {
			folder = filepath.Dir(folder)
		}
	}
	return folder
}

func copyFile(folder owned.Folder, to, from string) error {
	// A link to a folder, or a socket, is nothing to upload.
	if info, err := os.Stat(from); err != nil || !info.Mode().IsRegular() {
		return err
	}
	return errors.Join(folder.CopyIn(from, to, 0o666), launch.Unmark(to))
}
