package compiler

import (
	"fmt"
	"slices"
	"strings"

	"example.com/specc/internal/matrix"
	"example.com/specc/internal/model/catalog"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
)

const ignoreUnread = "`# specc: ignore unread-axis`"

// labelKeys are the keys of a row that say what it is called, and no more.
var labelKeys = []string{"id", "name", "label", "title", "description"}

// checkUnread warns of the keys that name cells and change nothing in them,
// since those cells pass for checks that never ran.
func (j *jobCompiler) checkUnread(p *product, rows []*row, reads *matrixReads) {
	if reads.used.all {
		return
	}
	reads.mendSpelling(j.plan.Axes)
	extends := map[*matrix.Group]bool{}
	for _, r := range rows {
		for _, group := range r.groups {
			extends[group] = true
		}
	}
	// An axis also takes effect by choosing the rows that set what is read.
	selects := map[string]bool{}
	for i, entry := range p.Include {
		if extends[p.GroupOf(i)] && slices.ContainsFunc(entry.Pairs, func(pair tree.Pair) bool {
			return p.AxisIndex(pair.Key.Text) < 0 && reads.used.has(pair.Key.Text)
		}) {
			for _, key := range keys(entry) {
				selects[key] = true
			}
		}
	}
	u := unread{jobCompiler: j, reads: reads, warned: map[string]bool{}}
	for _, axis := range p.Axes {
		if name := axis.Key.Text; !reads.used.has(name) && !selects[name] {
			u.warnOfAxis(axis)
		}
	}
	for i, entry := range p.Include {
		u.checkEntry(p, entry, !extends[p.GroupOf(i)])
	}
}

type unread struct {
	*jobCompiler
	reads  *matrixReads
	warned map[string]bool
}

func (u *unread) warnOfAxis(axis matrix.Axis) {
	name := axis.Key.Text
	problem := u.warn(axis.Key, "axis")
	problem.Hint = fmt.Sprintf("read it as ${{ matrix.%s }} or take it out; if it is there to repeat the cells, add %s", name, ignoreUnread)
	if typed := u.typedAxisFor(name, axis.Values); typed != "" {
		problem.Hint = useTypedAxis(typed, name)
	}
}

// checkEntry looks at the keys that only include sets. Such a key may just be a
// label for the row's other values, or be meant for other jobs of its template.
func (u *unread) checkEntry(p *product, entry *tree.Node, adds bool) {
	var effective []*tree.Node
	for _, pair := range entry.Pairs {
		if u.reads.used.has(pair.Key.Text) {
			effective = append(effective, pair.Value)
		}
	}
	namesCell := adds && entry.Get("id").Str() == ""
	for _, pair := range entry.Pairs {
		name := pair.Key.Text
		if u.warned[name] || p.AxisIndex(name) >= 0 || u.reads.used.has(name) || slices.Contains(labelKeys, name) {
			continue
		}
		typed := u.typedAxisFor(name, []*tree.Node{pair.Value})
		switch {
		case slices.Contains(cellKeys(), name) && u.isOwn(pair.Key.Pos):
			u.warn(pair.Key, "key").Hint = fmt.Sprintf("a row sets no key of the job; add `%s: ${{ matrix.%[1]s }}` to the job", name)
		case typed != "" && (entry.Get(typed) != nil || mentions(effective, pair.Value.Text, typed)):
		case typed != "" && (namesCell || u.isOwn(pair.Key.Pos)):
			u.warn(pair.Key, "key").Hint = useTypedAxis(typed, name)
		case namesCell && pair.Value.Str() != "" && (len(effective) == 0 || !u.reads.shown.has(name)):
			u.warn(pair.Key, "key").Hint = fmt.Sprintf("read it as ${{ matrix.%s }} or take it out; to name a row, give it an `id`, or add %s", name, ignoreUnread)
		}
	}
}

func (u *unread) warn(key *tree.Node, what string) *diag.Diagnostic {
	u.warned[key.Text] = true
	readers := "nothing"
	if u.reads.shown.has(key.Text) {
		readers = "nothing but a `name`"
	}
	return u.problems.Warnf(key.Pos, "unread-axis", "%s in the job %s reads the %s %q, so its values change nothing that runs", readers, u.id.Text, what, key.Text)
}

// mentions reports whether values that take effect already spell out a toolchain, sanitizer or target.
func mentions(values []*tree.Node, text, typed string) bool {
	parts := []string{text, strings.ToUpper(text)}
	if typed == sanitizerAxis {
		parts = append(parts, "sanitize", "SANITIZE")
	}
	return tree.NewList(values...).Search(parts...) != nil
}

func cCompilerOf(name string) string {
	return strings.Replace(strings.Replace(name, "clang++", "clang", 1), "g++", "gcc", 1)
}

func useTypedAxis(typed, name string) string {
	return fmt.Sprintf("specc picks a cell's %s by the key `%[1]s`; use that in place of %q", typed, name)
}

// typedAxisFor names the typed axis that would take most of the values, if there is one.
func (u *unread) typedAxisFor(name string, values []*tree.Node) string {
	values = values[:min(len(values), matrix.MostListed)]
	votes := map[string]int{}
	for _, value := range values {
		votes[u.typedAxisOf(name, value.Str())]++
	}
	for _, typed := range typedAxes {
		if votes[typed] > 0 && votes[typed] >= votes[""] {
			return typed
		}
	}
	return ""
}

func (u *unread) typedAxisOf(key, value string) string {
	if value == "" {
		return ""
	}
	known, word := catalog.Get(), strings.ToLower(value)
	isToolchain := func(name string) bool {
		_, ok := known.Toolchain(name)
		return ok
	}
	_, hosted := known.HostedLabel(word)
	sanitizers, _ := sanitizerNames(word)
	// Some sanitizers go by common words too, such as `memory`, which mean one only under a key that says so.
	if len(sanitizers) > 0 && (strings.Contains(word, sanitizers[0]) || strings.Contains(strings.ToLower(key), "san")) {
		return sanitizerAxis
	}
	switch {
	case u.definition(toolchainAxis, value) != nil, isToolchain(cCompilerOf(word)),
		isToolchain(strings.ToLower(key) + "-" + word):
		return toolchainAxis
	case u.definition(targetAxis, value) != nil, known.Targets[word] != nil, hosted:
		return targetAxis
	}
	return ""
}
