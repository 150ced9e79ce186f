// Package near finds the names that a mistyped one may have meant.
package near

import (
	"cmp"
	"slices"
	"strings"
)

// Names returns up to three names that hold the word, or nearly do, the likeliest first.
func Names(word string, names []string) []string {
	const most, longest = 3, 200
	word = strings.ToLower(word[:min(len(word), longest)])
	slips, best := map[string]int{}, min(max(1, len(word)/3), 4, len(word)-1)
	for _, name := range names {
		slips[name] = distance(word, strings.ToLower(name))
		best = min(best, slips[name])
	}
	found := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slips[name] > best })
	excess := func(name string) int { return max(len(name)-len(word), len(word)-len(name)) }
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(excess(a)-excess(b), strings.Compare(a, b)) })
	found = slices.Compact(found)
	return found[:min(len(found), most)]
}

// distance counts the insertions, deletions, changes and swaps that make word a part of text.
func distance(word, text string) int {
	row, above, twoAbove := make([]int, len(text)+1), make([]int, len(text)+1), make([]int, len(text)+1)
	for i := range len(word) {
		row, above, twoAbove = twoAbove, row, above
		row[0] = i + 1
		for j := range len(text) {
			row[j+1] = 1 + min(above[j+1], row[j], above[j])
			if word[i] == text[j] {
				row[j+1] = above[j]
			} else if i > 0 && j > 0 && word[i] == text[j-1] && word[i-1] == text[j] {
				row[j+1] = min(row[j+1], 1+twoAbove[j-1])
			}
		}
	}
	return slices.Min(row)
}
