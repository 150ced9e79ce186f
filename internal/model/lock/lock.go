// Package lock reads and writes .specc/lock.yaml, which pins actions to commits.
package lock

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/mod/semver"

	"example.com/specc/internal/model/licence"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/stamp"
)

const format = 1

// Pin is a commit, and the tag or branch that led to it.
type Pin struct{ Ref, Commit string }

// Lock holds the pins by Key.
type Lock map[string]Pin

// builtin pins the actions of specc's own steps, until a lock says otherwise.
var builtin = Lock{
	"actions/cache":             {"v5.0.5", "27d5ce7f107fe9357f9df03efb73ab90386fccae"},
	"actions/checkout":          {"v7.0.1", "3d3c42e5aac5ba805825da76410c181273ba90b1"},
	"actions/download-artifact": {"v8.0.1", "3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c"},
	"actions/setup-go":          {"v7.0.0", "b7ad1dad31e06c5925ef5d2fc7ad053ef454303e"},
	"actions/upload-artifact":   {"v7.0.1", "043fb46d1a93c77aae656e7c1c64a875d1fc6a0a"},
}

// Repository is the OWNER/NAME of an action, which may be in a subfolder.
func Repository(action string) string {
	parts := strings.SplitN(action, "/", 3)
	return strings.Join(parts[:min(2, len(parts))], "/")
}

// Key names the pin of a `uses` value: OWNER/NAME@REF for a spec's, and
// OWNER/NAME for specc's own, which have no ref.
func Key(uses string) string {
	action, ref, ok := strings.Cut(uses, "@")
	if !ok {
		return Repository(action)
	}
	return Repository(action) + "@" + ref
}

// Builtin reports whether a key is that of one of specc's own actions.
func Builtin(key string) bool { return builtin[key] != Pin{} }

// IsCommit reports whether a ref is a full commit id.
func IsCommit(ref string) bool {
	return len(ref) == 40 && strings.Trim(ref, "0123456789abcdef") == ""
}

var refPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w./+-]+$`) })

// IsRef reports whether text can be a pin's ref.
func IsRef(text string) bool { return refPattern().MatchString(text) }

// Later reports whether a pin's tag is a higher version than another's.
func (p Pin) Later(other Pin) bool { return semver.Compare(p.version(), other.version()) > 0 }

func (p Pin) version() string {
	return "v" + cmp.Or(ReleaseOf(p, RunnerTag), ReleaseOf(p, ToolTag), strings.TrimPrefix(p.Ref, "v"))
}

// Read returns a repository's pins, and the text that its lock should have.
// That is the present text, unless it is absent, incomplete or in conflict.
func Read(files stamp.Files) (Lock, []byte, diag.List) {
	content, present := files[stamp.LockPath]
	pins := Lock{}
	var faults diag.List
	if present {
		for _, side := range sides(diag.Text(content)) {
			pins.parse(side, &faults)
		}
	}
	whole := present && !stamp.Conflicted(diag.Text(content))
	for key, pin := range builtin {
		if _, ok := pins[key]; !ok {
			pins[key], whole = pin, false
		}
	}
	if !whole {
		content = pins.Marshal()
	}
	return pins, content, faults
}

// sides gives both texts of a merge conflict, or the text alone. Lines that
// are not a side's are blank, so that positions hold.
func sides(text string) []string {
	if !stamp.Conflicted(text) {
		return []string{text}
	}
	var ours, theirs strings.Builder
	keep := func(side *strings.Builder, line string, kept bool) {
		if !kept {
			line = "\n"
		}
		side.WriteString(line)
	}
	inOurs, inTheirs := true, true
	markers := map[string][2]bool{"<<<<<<<": {true, false}, "|||||||": {}, "=======": {false, true}, ">>>>>>>": {true, true}}
	for line := range strings.Lines(text) {
		if next, ok := markers[line[:min(7, len(line))]]; ok {
			inOurs, inTheirs, line = next[0], next[1], "\n"
		}
		keep(&ours, line, inOurs)
		keep(&theirs, line, inTheirs)
	}
	return []string{ours.String(), theirs.String()}
}

// parse adds a text's pins. Of two for one key it keeps the later.
func (l Lock) parse(text string, faults *diag.List) {
	const remedy = "restore the file from git; or delete it, and run `specc generate` and `specc pin`"
	root, syntax := tree.Parse(stamp.LockPath, []byte(text))
	for _, fault := range syntax {
		fault.Hint = remedy
	}
	if *faults = append(*faults, syntax...); root == nil {
		return
	}
	switch number, _ := strconv.Atoi(root.Get("version").Str()); {
	case number > format:
		faults.Errorf(root.Get("version").Pos, "newer-lock", "a newer specc wrote this lock: its version is %d, and this specc reads %d", number, format).Hint = "upgrade specc"
		return
	case number != format:
		faults.Errorf(root.Pos, "bad-lock", "the lock lacks `version: %d`", format).Hint = remedy
		return
	}
	actions := root.Get("actions")
	if !actions.IsNull() && !actions.IsMap() {
		faults.Errorf(actions.Pos, "bad-lock", "`actions` must map each action to its pin").Hint = remedy
	}
	for _, entry := range actions.Entries() {
		pin := Pin{entry.Value.Get("ref").Str(), entry.Value.Get("commit").Str()}
		if !IsRef(pin.Ref) || !IsCommit(pin.Commit) {
			faults.Errorf(entry.Key.Pos, "bad-lock", "the pin of %s needs a `ref` and a `commit` of 40 hex digits", entry.Key.Text).Hint = "delete the line, and run `specc pin`"
		} else if old, ok := l[entry.Key.Text]; !ok || pin.Later(old) {
			l[entry.Key.Text] = pin
		}
	}
}

// Marshal writes one pin a line, so that a merge keeps each pin whole.
func (l Lock) Marshal() []byte {
	actions := tree.NewMap()
	for _, key := range slices.Sorted(maps.Keys(l)) {
		pin := tree.NewMap().Set("ref", tree.String(l[key].Ref)).Set("commit", tree.String(l[key].Commit))
		pin.Flow = true
		actions.Set(key, pin)
	}
	root := tree.NewMap().Set("version", tree.Literal(strconv.Itoa(format))).Set("actions", actions)
	root.Pairs[0].Key.Comment = "The commits that actions are pinned to. `specc pin` changes them.\nA name without @ pins specc's own steps."
	return append([]byte(licence.Tags("# ")+"\n"), tree.Marshal(root)...)
}
