package workspace

import (
	"io"

	"example.com/specc/runner/internal/result"
)

// Recorder takes what a step prints and finds.
type Recorder struct {
	// Result is the cell's result so far.
	Result *result.Cell
	// Log takes the output of builds and tests, which GitHub is kept from
	// reading as commands.
	Log io.Writer
	// Watcher is the one that an instrument has added. Log already passes all to it.
	Watcher io.Writer
	// Progress shows a few words on what is happening now.
	Progress func(status string)
}

// Note adds a line to the result, once. The format must be a literal.
func (r Recorder) Note(format string, args ...any) { r.Result.Note(format, args...) }
