package required

import (
	"regexp"
	"slices"
	"strings"

	"example.com/specc/internal/syntax/tree"
)

// triggers are the filters of each event.
type triggers map[string]*tree.Node

func triggersOf(on *tree.Node) triggers {
	events := triggers{}
	for _, event := range on.Each() {
		events[event.Str()] = tree.NewMap()
	}
	for _, pair := range on.Entries() {
		events[pair.Key.Text] = pair.Value
	}
	return events
}

// forPullRequests gives the filters of the events that put a check on the head of a pull request.
func (t triggers) forPullRequests(base string) (filters []*tree.Node) {
	for _, event := range []string{"pull_request", "pull_request_target"} {
		if filter := t[event]; filter != nil && takesBranch(filter, base) {
			filters = append(filters, filter)
		}
	}
	// A push counts only if it is not kept to some branches, since the head may be any.
	if push := t["push"]; push != nil && takesBranch(push, "any-branch") {
		forTags := push.Get("tags") != nil || push.Get("tags-ignore") != nil
		if !forTags || push.Get("branches") != nil || push.Get("branches-ignore") != nil {
			filters = append(filters, push)
		}
	}
	return filters
}

func takesBranch(filter *tree.Node, branch string) bool {
	if only := filter.Get("branches"); only != nil {
		return matchesLast(only, branch)
	}
	return !matchesLast(filter.Get("branches-ignore"), branch)
}

// matchesLast applies patterns in order: the last that matches decides, and ! negates.
func matchesLast(patterns *tree.Node, name string) (matched bool) {
	// In GitHub's patterns ?, + and [] mean what they do in a regular expression.
	translate := strings.NewReplacer("**", ".*", "*", "[^/]*", ".", `\.`, "(", `\(`, ")", `\)`, "|", `\|`, "$", `\$`, "{", `\{`)
	for _, item := range patterns.Each() {
		pattern, negated := strings.CutPrefix(item.Str(), "!")
		if ok, _ := regexp.MatchString("^(?:"+translate.Replace(pattern)+")$", name); ok {
			matched = !negated
		}
	}
	return matched
}

// coverAllPaths reports whether every change passes one of the filters. It knows
// the pair of workflows in which one ignores just the paths that the other takes.
func coverAllPaths(filters []*tree.Node) bool {
	for _, filter := range filters {
		only, ignored := texts(filter.Get("paths")), texts(filter.Get("paths-ignore"))
		if only == nil && ignored == nil || slices.Equal(only, []string{"**"}) {
			return true
		}
		if only != nil && slices.ContainsFunc(filters, func(other *tree.Node) bool { return slices.Equal(only, texts(other.Get("paths-ignore"))) }) {
			return true
		}
	}
	return false
}

func texts(list *tree.Node) (sorted []string) {
	for _, item := range list.Each() {
		sorted = append(sorted, item.Str())
	}
	slices.Sort(sorted)
	return sorted
}
