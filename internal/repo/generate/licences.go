package generate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"example.com/specc/internal/base/archive"
	"example.com/specc/internal/model/licence"
	"example.com/specc/internal/repo/drift"
	"example.com/specc/internal/repo/reuse"
	"example.com/specc/runner/stamp"
)

const (
	licenceText    = reuse.TextDir + "/" + licence.ID + ".txt"
	archiveSidecar = archive.Path + reuse.Sidecar
)

// Licences is what a repository that follows REUSE needs beside the generated files.
// That depends on more than the inputs, so it is no part of the rendering, and never drift.
type Licences struct {
	// Files are those to write, or with no content, to remove.
	Files stamp.Files
	// NotWritten says that the licence's text is due, and cannot be added.
	NotWritten error
}

// AddsLicenceText reports whether generating will write outside .github and .specc.
func AddsLicenceText(repo fs.FS) bool {
	return reuse.IsFollowed(repo) && lacksText(repo) && checkFree(repo, licenceText) == nil
}

// lacksText is false where specc's tags are passed over, since REUSE refuses a text that no file uses.
func lacksText(repo fs.FS) bool {
	overridden := reuse.IsOverridden(repo, stamp.ManifestPath) && reuse.IsOverridden(repo, stamp.CheckWorkflow)
	return !reuse.HasText(repo, licence.ID) && !overridden
}

func (r *Result) surveyLicences(repo fs.FS) {
	files, tags := stamp.Files{}, licence.Tags("")
	r.Licences.Files = files
	packed := r.files[archive.Path] != nil
	if !packed && !slices.ContainsFunc(r.Kept, func(c drift.Change) bool { return c.File == archive.Path }) && holds(repo, archiveSidecar, tags) {
		files[archiveSidecar] = nil
	}
	if !reuse.IsFollowed(repo) {
		return
	}
	if packed && checkFree(repo, archiveSidecar) == nil {
		files[archiveSidecar] = []byte(tags)
	}
	if lacksText(repo) {
		if err := checkFree(repo, licenceText); err != nil {
			r.Licences.NotWritten = fmt.Errorf("did not write %s, which REUSE needs for the generated files: %w", licenceText, err)
		} else {
			files[licenceText] = []byte(stamp.Text([]byte(licence.Text)))
		}
	}
}

// addTo adds the files to write to texts, and gives those to remove.
func (l Licences) addTo(texts stamp.Files) (removals []string) {
	for file, content := range l.Files {
		if content == nil {
			removals = append(removals, file)
		} else {
			texts[file] = content
		}
	}
	return removals
}

// checkFree asks the file system, which may not tell MIT.txt from mit.txt.
func checkFree(repo fs.FS, file string) error {
	if _, err := fs.Lstat(repo, path.Dir(file)); err == nil {
		if info, err := fs.Stat(repo, path.Dir(file)); err != nil || !info.IsDir() {
			return fmt.Errorf("%s is not a folder inside the repository", path.Dir(file))
		}
	}
	if _, err := fs.Lstat(repo, file); !errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(err, errors.New("something else has that name"))
	}
	return nil
}

func holds(repo fs.FS, file, text string) bool {
	if info, err := fs.Lstat(repo, file); err != nil || !info.Mode().IsRegular() {
		return false
	}
	content, _ := fs.ReadFile(repo, file) // one that cannot be read is left alone
	return stamp.Text(content) == text
}
