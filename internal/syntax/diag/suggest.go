package diag

import (
	"fmt"
	"strings"
)

// Bounds that keep a file of many wrong names quick to refuse.
const (
	maxCandidates = 200
	maxWord       = 63
)

// Suggest sets the hint to the candidate that word is a near miss of, if there is one.
func (d *Diagnostic) Suggest(word string, candidates []string) *Diagnostic {
	if nearest, ok := Nearest(word, candidates); ok {
		d.Hint = DidYouMean(nearest)
	}
	return d
}

// DidYouMean is the hint for a near miss of a name.
func DidYouMean(name string) string { return fmt.Sprintf("did you mean %q?", name) }

// Nearest finds the candidate that word is most likely a misspelling of.
func Nearest(word string, candidates []string) (nearest string, ok bool) {
	word = strings.ToLower(word)
	best := min(max(1, len(word)/4), 3) + 1
	for _, candidate := range candidates[:min(len(candidates), maxCandidates)] {
		lower := strings.ToLower(candidate)
		if lower == word+"es" && best > 1 {
			best, nearest, ok = 1, candidate, true // a plural is one slip
		}
		if len(word) > maxWord || max(len(word)-len(lower), len(lower)-len(word)) >= best {
			continue
		}
		if d := distance(word, lower); d < best {
			best, nearest, ok = d, candidate, true
		}
	}
	return nearest, ok
}

// distance counts insertions, deletions, changes and swaps of neighbours.
func distance(a, b string) int {
	var rows [3][maxWord + 4]int // a candidate is at most 3 longer than the word
	for i := range len(a) + 1 {
		row, above, twoAbove := &rows[i%3], &rows[(i+2)%3], &rows[(i+1)%3]
		for j := range len(b) + 1 {
			switch {
			case i == 0 || j == 0:
				row[j] = i + j
			case a[i-1] == b[j-1]:
				row[j] = above[j-1]
			default:
				row[j] = 1 + min(above[j], row[j-1], above[j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					row[j] = min(row[j], 1+twoAbove[j-2])
				}
			}
		}
	}
	return rows[len(a)%3][len(b)]
}
