package report

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/specc/internal/base/annotation"
	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/result"
)

// artifact is a cell's $SPECC_OUT, downloaded.
type artifact struct {
	result.Cell
	dir string
}

// readArtifacts returns the results by cell id. One that is damaged is left
// out, which makes its cell one that has no result.
func readArtifacts(dir string, log io.Writer) (map[string]artifact, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var folders []string
	for _, entry := range entries {
		if entry.Name() == result.File {
			// A single artifact is unpacked in place, and its folders are the user's.
			folders = []string{dir}
			break
		}
		folders = append(folders, filepath.Join(dir, entry.Name()))
	}
	artifacts := map[string]artifact{}
	for _, folder := range folders {
		found := artifact{dir: folder}
		data, err := os.ReadFile(filepath.Join(folder, result.File))
		if err == nil {
			err = json.Unmarshal(data, &found.Cell)
		}
		if err != nil {
			actions.Remark(log, annotation.Warning, "The artifact "+filepath.Base(folder)+" holds no result: "+err.Error())
			continue
		}
		artifacts[found.ID] = found
	}
	return artifacts, nil
}
