package generate

import (
	"bytes"

	"example.com/specc/internal/model/untracked"
	"example.com/specc/runner/stamp"
)

// surveyUntracked finds what is to be done about the files that git ignores. They are never drift, and so never guarded.
func (r *Result) surveyUntracked(have stamp.Files) {
	r.untracked = stamp.Files{}
	for file, content := range r.files {
		if untracked.Is(file) && !bytes.Equal(content, have[file]) {
			r.untracked[file] = content
		}
	}
	for file, content := range have {
		if untracked.Is(file) && r.files[file] == nil {
			if _, _, generated := stamp.Cut(file, content); generated {
				r.strays = append(r.strays, file)
			}
		}
	}
	r.SchemasWereTracked = bytes.Contains(have[stamp.ManifestPath], []byte(untracked.Schema))
}
