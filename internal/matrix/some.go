package matrix

import (
	"fmt"
	"strings"
)

// Each of thousands of entries may have a fault, so what one message costs is bounded.
const (
	// MostListed is how many keys or values a message names.
	MostListed = 30
	// MostSuggested is how many faults of one matrix are searched for a near miss.
	MostSuggested = 100
)

// Some lists a matrix's keys or values for a message.
func Some(names []string) string {
	if len(names) <= MostListed {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:MostListed], ", "), len(names)-MostListed)
}
