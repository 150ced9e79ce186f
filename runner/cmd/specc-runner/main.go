// Command specc-runner runs the cells of any spec. A workflow hands it the
// plan, and a file in .specc/bin has one at its end.
package main

import (
	"os"

	"example.com/specc/runner"
)

func main() {
	os.Exit(runner.Main(nil))
}
