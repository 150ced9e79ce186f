package matrix

import (
	"fmt"
	"strings"
)

// Some lists a matrix's keys or values for a message, which each of many entries may repeat.
func Some(names []string) string {
	const most = 30
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
