package facts

import "strings"

// NeedsHistory reports whether a ref may be one that cannot be fetched by its
// name: a short commit id, or one with an operator, such as main~2.
func NeedsHistory(ref string) bool {
	const shortestID, fullID = 4, 40
	return strings.ContainsAny(ref, "~^:") || len(ref) >= shortestID && len(ref) < fullID && strings.Trim(strings.ToLower(ref), "0123456789abcdef") == ""
}
