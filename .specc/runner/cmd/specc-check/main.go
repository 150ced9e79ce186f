// Command specc-check verifies the stamps of a repository's generated files.
// It needs no specc: a spec that was changed and not generated again, and a
// generated file that was changed by hand, both show in the digests.
package main

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"

	"example.com/specc/runner/base/annotation"
	"example.com/specc/runner/stamp"
)

func main() {
	// It is started in the runner's module.
	os.Exit(run(os.DirFS("../.."), os.Stdout))
}

func run(repo fs.FS, log io.Writer) int {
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
