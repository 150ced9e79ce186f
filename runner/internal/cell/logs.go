package cell

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"example.com/specc/runner/internal/workspace"
)

// Of a long log, the end is what explains a failure.
const logTail = 256 << 10

// printLogs shows the files that the spec names under `logs`.
func printLogs(w workspace.Workspace) {
	for _, path := range slices.Sorted(maps.Values(files(w, w.Cell.Logs))) {
		fmt.Fprintf(w.Log, "\n==> %s <==\n", path)
		if err := copyTail(w.Log, path); err != nil {
			fmt.Fprintln(w.Log, err)
		}
	}
}

func copyTail(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Seek(-logTail, io.SeekEnd); err == nil {
		fmt.Fprintln(to, "[only the end is shown]")
	}
	_, err = io.CopyN(to, file, logTail)
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
