package drift

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/specc/internal/model/lock"
	"example.com/specc/runner/stamp"
)

// refs describes how the action refs of a workflow differ from the wanted ones.
type refs struct {
	bumped  []string // changed in the workflow, and nowhere else yet
	pending []string // changed in the spec or the lock, and not yet in the workflow
}

// refChanges compares the refs of the actions that both texts use.
// The workflow's stamp has shown which actions were bumped in it.
func refChanges(bumped []string, have, want string) (changed refs) {
	haveUses, wantUses := stamp.ByAction(stamp.Uses(have)), stamp.ByAction(stamp.Uses(want))
	for _, action := range slices.Sorted(maps.Keys(haveUses)) {
		for _, pair := range pairRefs(haveUses[action], wantUses[action]) {
			had, wanted := pair[0], pair[1]
			if slices.Contains(bumped, action) && had.Ref != wanted.Ref {
				changed.bumped = appendNew(changed.bumped, fmt.Sprintf("%s: %s → %s, in the workflow alone", action, DescribeRef(wanted), DescribeRef(had)))
			} else {
				changed.pending = appendNew(changed.pending, fmt.Sprintf("%s: %s → %s, in the spec or the lock", action, DescribeRef(had), DescribeRef(wanted)))
			}
		}
	}
	return changed
}

// pairRefs pairs each use of one action with the other that stands for it, where the two differ.
func pairRefs(uses, others []stamp.Use) (pairs [][2]stamp.Use) {
	for i, use := range uses {
		if other, ok := Counterpart(i, uses, others); ok && other != use {
			pairs = append(pairs, [2]stamp.Use{use, other})
		}
	}
	return pairs
}

// Counterpart finds what stands for uses[i] among one action's uses in another
// version of a workflow. Steps may have come or gone between the two.
func Counterpart(i int, uses, others []stamp.Use) (stamp.Use, bool) {
	if len(uses) == len(others) {
		return others[i], true
	}
	use := uses[i]
	for _, matches := range []func(stamp.Use) bool{
		func(other stamp.Use) bool { return other.Ref == use.Ref },
		func(other stamp.Use) bool { return lock.IsCommit(other.Ref) == lock.IsCommit(use.Ref) },
		func(stamp.Use) bool { return true },
	} {
		if found := slices.IndexFunc(others, matches); found >= 0 {
			return others[found], true
		}
	}
	return stamp.Use{}, false
}

// droppedRefs names the refs of a text in conflict that repairing it does not keep.
func droppedRefs(have, want string) (details []string) {
	wanted := stamp.ByAction(stamp.Uses(want))
	for _, use := range stamp.Uses(withoutMarkers(have)) {
		if others := wanted[use.Action]; others != nil && !slices.ContainsFunc(others, func(other stamp.Use) bool { return other.Ref == use.Ref }) {
			details = appendNew(details, fmt.Sprintf("%s: %s gives way to %s", use.Action, DescribeRef(use), DescribeRef(others[0])))
		}
	}
	return details
}

func withoutMarkers(text string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if !strings.ContainsAny(line[:1], "<=>|") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// DescribeRef gives a ref as people know it: a commit by its tag and its first digits.
func DescribeRef(use stamp.Use) string {
	switch {
	case !lock.IsCommit(use.Ref):
		return use.Ref
	case use.Comment == "":
		return use.Ref[:7]
	}
	return fmt.Sprintf("%s (%s)", use.Comment, use.Ref[:7])
}

func appendNew(list []string, text string) []string {
	if slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}
