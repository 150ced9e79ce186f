// Package digests is the pull request check that needs no specc. A spec that was changed
// and not generated again, and a generated file that was changed by hand, both show in the stamps.
package digests

import (
	"fmt"
	"io"
	"io/fs"
	"maps"

	"example.com/specc/internal/base/annotation"
	"example.com/specc/runner/stamp"
)

// Run verifies a repository's generated files, and returns the exit status.
func Run(repo fs.FS, log io.Writer) int {
	files, err := stamp.ReadInputs(repo)
	if err == nil {
		var outputs stamp.Files
		outputs, err = stamp.ReadOutputs(repo)
		maps.Copy(files, outputs)
	}
	if err != nil {
		fmt.Fprintln(log, "specc-check:", err)
		return 2
	}
	status := 0
	for _, found := range check(files) {
		level, kind := annotation.Warning, string(found.kind)
		if found.kind.Fails() {
			level, status = annotation.Error, 1
		}
		fmt.Fprint(log, annotation.Command(level, found.file+": "+kind+": "+found.text, annotation.File(found.file), annotation.Title(kind)))
	}
	if status == 0 {
		fmt.Fprintln(log, "The generated files match their specs.")
	}
	return status
}
