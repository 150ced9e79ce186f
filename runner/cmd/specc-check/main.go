// Command specc-check verifies the stamps of the generated files in the
// workspace. It is the runner's `check` alone, which is quicker to build.
package main

import (
	"cmp"
	"os"

	"example.com/specc/runner/internal/driver/digests"
)

func main() {
	os.Exit(digests.Run(os.DirFS(cmp.Or(os.Getenv("GITHUB_WORKSPACE"), ".")), os.Stdout))
}
