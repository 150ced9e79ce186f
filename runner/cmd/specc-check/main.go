// Command specc-check verifies the stamps of a repository's generated files.
// It is the runner's `check` alone, which is quicker to build.
package main

import (
	"os"

	"example.com/specc/runner/internal/driver/digests"
)

func main() {
	repository := "../.." // from .specc/runner
	if len(os.Args) > 1 {
		repository = os.Args[1]
	}
	os.Exit(digests.Run(os.DirFS(repository), os.Stdout))
}
