package pin

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/specc/emit"
	"example.com/specc/internal/model/lock"
	"example.com/specc/internal/model/version"
	"example.com/specc/internal/repo/drift"
	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/stamp"
)

// An adoption collects the bumps of all workflows.
type adoption struct {
	Outcome
	pins     lock.Lock
	moved    map[string]bool // the keys of the pins that a bump has set
	rewrites map[diag.Pos]rewrite
	homes    map[string]string
}

// Adopt takes the refs that were changed in generated workflows into the lock
// and the specs. Where two workflows disagree, the higher version wins. Homes
// is pipeline.Homes: specs that are links to one file change together.
func Adopt(rendering *pipeline.Rendering, have stamp.Files, homes map[string]string) *Outcome {
	a := &adoption{pins: maps.Clone(rendering.Pins), moved: map[string]bool{}, rewrites: map[diag.Pos]rewrite{}, homes: homes}
	states := have.Inspect()
	for _, workflow := range rendering.Workflows {
		state := states[workflow.Path]
		if state.Bumped == nil || state.Conflicted || state.Format > stamp.Format {
			continue
		}
		present := stamp.ByAction(stamp.Uses(stamp.Text(have[workflow.Path])))
		moved := movedSince(have[workflow.Path], workflow)
		for _, action := range state.Bumped {
			a.adoptAction(workflow, action, present[action], slices.Contains(moved, action))
		}
		if !state.Edited && !version.Newer(state.Version) {
			a.Adopted = append(a.Adopted, workflow.Path)
		}
	}
	a.setLock(rendering.Pins, a.pins)
	a.rewriteSpecs(rendering.Inputs)
	return &a.Outcome
}

// movedSince names the actions whose refs the specs or the lock have changed
// since a file was generated: those that its stamp would call bumped in its successor.
func movedSince(old []byte, successor *emit.Workflow) []string {
	_, unstamped, _ := stamp.Cut(successor.Path, successor.Text)
	var header strings.Builder
	for line := range strings.Lines(stamp.Text(old)) {
		if _, _, isStamp := stamp.Cut(successor.Path, []byte(line)); isStamp {
			header.WriteString(line)
		}
	}
	return stamp.Files{successor.Path: []byte(header.String() + unstamped)}.Inspect()[successor.Path].Bumped
}

func (a *adoption) adoptAction(workflow *emit.Workflow, action string, present []stamp.Use, moved bool) {
	var (
		written []*tree.Node
		wanted  []stamp.Use
	)
	for _, use := range workflow.Uses {
		if pinned, ok := stamp.ParseUse(use.Pinned.Text); ok && pinned.Action == action {
			pinned.Comment = use.Pinned.Comment
			written, wanted = append(written, use.Written), append(wanted, pinned)
		}
	}
	for i := range wanted {
		bump, ok := drift.Counterpart(i, wanted, present)
		// Someone, or an adoption that was killed halfway, may have gone further than this bump.
		if overtaken := moved && pinOf(wanted[i]).Later(pinOf(bump)); ok && bump.Ref != wanted[i].Ref && !overtaken {
			a.adoptUse(workflow.Path, written[i], bump)
		}
	}
}

func (a *adoption) adoptUse(workflow string, written *tree.Node, bump stamp.Use) {
	_, ref, inSpec := strings.Cut(written.Text, "@")
	pin, key := pinOf(bump), lock.Key(written.Text)
	_, locked := a.pins[key]
	switch {
	case !inSpec && pin.Commit == "":
		a.Faults.Errorf(diag.Pos{File: workflow}, "unpinned-bump", "%s is one of specc's own steps, which run only at a commit", bump).
			Hint = "write @COMMIT # TAG there; or discard the change with `specc generate --force`"
	case lock.IsPublished(key):
		a.adoptPublished(workflow, key, bump)
	case !inSpec:
		a.move(key, pin)
	case pin.Commit == "" || lock.IsCommit(ref):
		a.rewrite(written, bump)
	case pin.Ref == ref || strings.HasPrefix(pin.Ref, ref+"."):
		a.move(key, pin)
	case pin.Ref == pin.Commit && locked:
		a.move(key, lock.Pin{Ref: ref, Commit: pin.Commit})
	case pin.Ref == pin.Commit:
		a.rewrite(written, bump)
	default:
		// The spec goes on naming the version that runs.
		tagged := stamp.Use{Action: bump.Action, Ref: pin.Ref}
		a.rewrite(written, tagged)
		a.move(lock.Key(tagged.String()), pin)
	}
}

func (a *adoption) move(key string, pin lock.Pin) {
	if !a.moved[key] || pin.Later(a.pins[key]) {
		a.pins[key], a.moved[key] = pin, true
	}
}

// pinOf reads a use as a pin. Its Commit is empty for a tag, and its Ref is the commit when no tag is given.
func pinOf(use stamp.Use) lock.Pin {
	if !lock.IsCommit(use.Ref) {
		return lock.Pin{Ref: use.Ref}
	}
	tag, _, _ := strings.Cut(strings.TrimPrefix(use.Comment, "tag="), " ")
	if !lock.IsRef(tag) {
		tag = ""
	}
	return lock.Pin{Ref: cmp.Or(tag, use.Ref), Commit: use.Ref}
}
