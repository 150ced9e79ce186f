package pin

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/stamp"
)

// A rewrite replaces one `uses` value in a file that a user wrote.
type rewrite struct {
	old string
	new stamp.Use
}

func (a *adoption) rewrite(written *tree.Node, use stamp.Use) {
	at := written.Find(written.Text)
	at.File = a.namesOf(at.File)[0]
	if earlier, ok := a.rewrites[at]; !ok || pinOf(use).Later(pinOf(earlier.new)) {
		a.rewrites[at] = rewrite{written.Text, use}
	}
}

// namesOf lists the inputs that are one file with this one, in order.
func (a *adoption) namesOf(file string) []string {
	names := []string{file}
	for other, home := range a.homes {
		if other != file && home == a.homes[file] {
			names = append(names, other)
		}
	}
	slices.Sort(names)
	return names
}

// rewriteSpecs changes the values in place, and no other byte.
func (a *adoption) rewriteSpecs(inputs stamp.Files) {
	// From the right, so that a change does not move the next one on its line.
	places := slices.SortedFunc(maps.Keys(a.rewrites), func(p, q diag.Pos) int {
		return cmp.Or(cmp.Compare(p.File, q.File), cmp.Compare(p.Line, q.Line), cmp.Compare(q.Column, p.Column))
	})
	for _, at := range places {
		content, edited := a.Edits[at.File]
		if !edited {
			content = inputs[at.File]
		}
		change := a.rewrites[at]
		if content, ok := change.apply(string(content), at); ok {
			for _, file := range a.namesOf(at.File) {
				a.Edits[file] = []byte(content)
			}
			a.Changes = append(a.Changes, fmt.Sprintf("%s:%d: %s → %s", at.File, at.Line, change.old, change.new))
		} else {
			a.Faults.Errorf(at, "cannot-adopt", "specc cannot change this value in place").Hint = fmt.Sprintf("write %s here, or save the file as UTF-8", change.new)
		}
	}
}

func (r rewrite) apply(text string, at diag.Pos) (string, bool) {
	lines := strings.SplitAfter(text, "\n")
	if at.Line < 1 || at.Line > len(lines) || at.Column > len(lines[at.Line-1]) {
		return "", false
	}
	// A column counts characters, so the value starts at that byte or after it.
	line := lines[at.Line-1]
	before, after, found := strings.Cut(line[at.Column-1:], r.old)
	if !found {
		return "", false
	}
	rest := strings.TrimLeft(after, `"'`)
	if tail := strings.TrimSpace(rest); r.new.Comment != "" && (tail == "" || tail[0] == '#') {
		quote, lineEnd := after[:len(after)-len(rest)], rest[len(strings.TrimRight(rest, "\r\n")):]
		after = quote + " # " + r.new.Comment + lineEnd
	}
	lines[at.Line-1] = line[:at.Column-1] + before + r.new.Action + "@" + r.new.Ref + after
	return strings.Join(lines, ""), true
}
