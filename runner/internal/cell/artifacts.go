package cell

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/instrument/stacks"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/launch"
	"example.com/specc/runner/internal/workspace"
)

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
