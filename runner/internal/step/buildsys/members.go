package buildsys

import (
	"slices"
	"strings"

	"example.com/specc/runner/internal/say"
)

// testsChoose reports whether a test step of the cell names its packages. The
// build then adds no members of a workspace: those left out may not compile here.
func (p *project) testsChoose(chooses func(args []string) bool) bool {
	for _, action := range p.w.Cell.Actions {
		if action.Test != nil && chooses(p.w.Words(action.Test.Args)) {
			return true
		}
	}
	return false
}

// noteUntested names the members of a workspace that no test step has taken
// so far. A later step may take them, and so replaces the note.
func (p *project) noteUntested(members, taken []string, cause say.Own) error {
	const record, start = "tested-members", "members of the workspace that are not tested"
	var tested []string
	if _, err := p.w.Load(record, &tested); err != nil {
		return err
	}
	tested = append(tested, taken...)
	notes := &p.w.Result.Notes
	*notes = slices.DeleteFunc(*notes, func(note say.Text) bool { return strings.HasPrefix(note.String(), start) })
	if left := slices.DeleteFunc(slices.Clone(members), func(name string) bool { return slices.Contains(tested, name) }); len(left) > 0 {
		slices.Sort(left)
		p.w.Note("%s, because of %s: %s", say.Own(start), cause, strings.Join(left, ", "))
	}
	return p.w.Save(record, tested)
}
