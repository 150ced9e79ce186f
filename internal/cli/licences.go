package cli

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"

	"example.com/specc/internal/base/owned"
	"example.com/specc/internal/model/licence"
	"example.com/specc/internal/repo/generate"
	"example.com/specc/internal/repo/reuse"
	"example.com/specc/runner/stamp"
)

// foldersToCommit is asked before generating, while the licence's text is still missing.
func foldersToCommit(root string) []string {
	folders := []string{".github", stamp.Dir}
	_ = owned.At(root).View(func(repo fs.FS) error { // generating reports a root that cannot be read
		if generate.AddsLicenceText(repo) {
			folders = append(folders, reuse.TextDir)
		}
		return nil
	})
	return folders
}

func (a *app) printLicences(licences generate.Licences) {
	for _, file := range licences.Files.Paths() {
		if licences.Files[file] == nil {
			fmt.Fprintln(a.stdout, "removed", file)
		} else {
			fmt.Fprintf(a.stdout, "wrote %s, since this repository follows REUSE\n", file)
		}
	}
	if licences.NotWritten != nil {
		fmt.Fprintln(a.stderr, "specc:", licences.NotWritten)
	}
}

// labelled gives the text of each workflow's spec, and the workflows whose licence REUSE needs and specc cannot tell.
func labelled(root string, workflows stamp.Files) (texts stamp.Files, unknown map[string]bool) {
	texts, unknown = maps.Clone(workflows), map[string]bool{}
	_ = owned.At(root).View(func(repo fs.FS) error { // the root has just been read
		if reuse.IsFollowed(repo) {
			for file, content := range workflows {
				text, complete := reuse.Label(repo, file, specOf(file), content)
				texts[file], unknown[file] = text, !complete
			}
		}
		return nil
	})
	return texts, unknown
}

func (a *app) printLabels(workflows, texts stamp.Files, unknown map[string]bool) {
	for _, file := range workflows.Paths() {
		if !bytes.Equal(texts[file], workflows[file]) {
			fmt.Fprintf(a.stdout, "gave %s a header with the licence that this repository states for %s\n", specOf(file), file)
		}
		if unknown[file] {
			fmt.Fprintf(a.stderr, "specc: for REUSE, start %s with `# %s HOLDER` and `# %s LICENCE`, and run `specc generate`\n",
				specOf(file), licence.CopyrightTag, licence.IDTag)
		}
	}
}
