package workspace

import (
	"runtime"

	"example.com/specc/internal/base/facts"
)

// ForWindows holds where another system builds the cell's programs for Windows.
func (s Settings) ForWindows() bool {
	cross := s.Cell.Target.Cross
	return cross != nil && facts.TripleOS(cross.Triple) == "windows" && runtime.GOOS != "windows"
}
