package pipeline

import (
	"path"
	"strings"

	"example.com/specc/internal/base/misnamed"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/runner/stamp"
)

// Select is ReadAll for a repository that is in memory: it picks the inputs from all its files.
func Select(files stamp.Files) (inputs stamp.Files, faults diag.List) {
	inputs = stamp.Files{}
	for file, content := range files {
		if stamp.IsInput(file) {
			inputs[file] = content[:min(len(content), stamp.MaxInput)]
		} else if meant := cleanPath(file); stamp.IsInput(meant) {
			faults.Errorf(diag.Pos{File: file}, "misnamed-file", "specc does not read %q, because of how its path is written", file).Hint = "write it as " + meant
		} else if err := checkName(file); err != nil {
			faults.Errorf(diag.Pos{File: file}, "misnamed-file", "%s", err)
		}
	}
	if faults == nil && isUnused(inputs, files) {
		faults.Errorf(diag.Pos{File: stamp.SpecDir}, "no-spec", "there is no spec in %s", stamp.SpecDir).Hint = "give each file's path from the repository's root"
	}
	return inputs, faults.Sorted()
}

func cleanPath(file string) string { return path.Clean("/" + strings.ReplaceAll(file, `\`, "/"))[1:] }

func checkName(file string) error {
	if path.Dir(file) == stamp.SpecDir {
		return misnamed.Check(file)
	}
	return misnamed.CheckConfig(file)
}
