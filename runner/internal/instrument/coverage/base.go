package coverage

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/format/lcov"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
)

// base is the coverage of the commit that a change is compared with, or one shard's part of it.
type base struct {
	Commit string `json:"commit,omitempty"`
	// Stored says that it came from the history, and so is that of all shards.
	Stored bool `json:"stored,omitempty"`
	// Missing says why there are no figures, and Doubt why they may be too low.
	Missing say.Text `json:"missing,omitzero"`
	Doubt   say.Text `json:"doubt,omitzero"`
	Suites  snapshot `json:"suites,omitempty"`
	// Edits has the measured files that differ, and Deleted those of the base that are gone.
	Edits   map[string]edit `json:"edits,omitempty"`
	Deleted []string        `json:"deleted,omitempty"`
	// Unbuilt has the files that ran in the base and have not changed, but which this cell or shard does not measure.
	Unbuilt []string `json:"unbuilt,omitempty"`
}

const cellFailed = "the base is not measured for a cell that has failed"

// Repeated is what became of a cell's steps in its base.
type Repeated struct {
	Workspace workspace.Workspace
	// Failure is the first failure of a step that is no build.
	Failure say.Text
}

// findBase fails only when the cell is cancelled: a change must be able to mend a broken base.
func findBase(ctx context.Context, w workspace.Workspace, end Ending, setup string, total lcov.Profile, edits map[string]edit) (*base, error) {
	b := &base{Edits: edits}
	if git.IsTop(end.Base) {
		b.Commit = git.Repository{Dir: end.Base, Env: w.Env.Copy()}.Ask(ctx, "rev-parse", "HEAD")
	}
	if b.Suites = recall(w, setup); b.Suites != nil {
		b.Stored = true
	} else if end.Repeat == nil {
		b.Missing = say.Plain(cellFailed)
	} else if err := b.measure(ctx, end); err != nil {
		b.Missing = say.Of(err)
	}
	if w.Secrets {
		b.Missing, b.Doubt = b.Missing.Withheld(), b.Doubt.Withheld()
	}
	before := b.Suites[result.TotalSuite]
	for _, path := range slices.Sorted(maps.Keys(before)) {
		if !disk.Exists(w.Root, path) {
			b.Deleted = append(b.Deleted, path)
		} else if total[path] == nil && before[path].lines().Covered > 0 && slices.Equal(sourceLines(w.Root, path), sourceLines(end.Base, path)) {
			b.Unbuilt = append(b.Unbuilt, path)
		}
	}
	return b, context.Cause(ctx)
}

func (b *base) measure(ctx context.Context, end Ending) error {
	repeated, err := end.Repeat(ctx)
	if err != nil {
		return err
	}
	_, suites, err := counted(ctx, repeated.Workspace)
	if err != nil {
		return say.Errorf("the base's coverage cannot be read: %w", err)
	}
	b.Suites, b.Doubt = snapshotOf(suites), repeated.Failure
	return nil
}

// with adds another shard's part. Without every part, lines that ran would count as missed.
func (b *base) with(other *base) *base {
	switch {
	case b == nil && other == nil:
		return nil
	case b == nil || other == nil:
		return cmp.Or(b, other).with(&base{Missing: say.Plain("a shard has no checkout of the base")})
	case other.Stored:
		b, other = other, b
	}
	if !b.Stored {
		b.Missing, b.Doubt, b.Suites = cmp.Or(b.Missing, other.Missing), cmp.Or(b.Doubt, other.Doubt), b.Suites.with(other.Suites)
	}
	edits := map[string]edit{}
	maps.Copy(edits, b.Edits)
	maps.Copy(edits, other.Edits)
	b.Edits, b.Deleted, b.Unbuilt = edits, append(b.Deleted, other.Deleted...), result.AppendNew(b.Unbuilt, other.Unbuilt...)
	return b
}

// judgeDrop applies max-drop, and says so where that checks less than it seems to.
func (r *record) judgeDrop(cell *result.Cell, total lcov.Profile) []say.Text {
	b := r.Base
	switch {
	case r.MaxDrop == nil:
		return nil
	case b == nil:
		cell.Warn("max-drop checked nothing: this run has no base commit to compare with")
		return nil
	case b.Missing.String() == cellFailed:
		cell.Note("max-drop was not judged: %s", b.Missing)
		return nil
	case !b.Missing.IsZero():
		cell.Warn("max-drop checked nothing: %s", b.Missing)
		return nil
	case len(b.Suites[result.TotalSuite]) == 0:
		cell.Warn("max-drop checked nothing: the base has no measured line%s", b.afterFailure())
		return nil
	}
	for name, suite := range cell.Coverage {
		suite.Base.Lines = b.Suites.lines(name, "")
		cell.Coverage[name] = suite
	}
	b.compare(cell, total)
	now, before := cell.Coverage[result.TotalSuite].Lines, b.Suites.lines(result.TotalSuite, "")
	// Taking away the only test that compiles a file takes the file out of the total, and not its code out of the project.
	var counting say.Text
	for _, path := range b.Unbuilt {
		if total[path] == nil {
			now.Total += b.Suites[result.TotalSuite][path].lines().Total
			counting = cmp.Or(counting, say.Sprintf("; a file that is no longer compiled, such as %s, counts as not covered until it is deleted or excluded", say.Own(path)))
		}
	}
	switch {
	case -now.Since(before) > *r.MaxDrop+rounding:
		return []say.Text{say.Sprintf("line coverage fell by %s points, from %s (%d of %d) to %s (%d of %d), and max-drop allows %g%s",
			say.Own(strings.TrimPrefix(now.Change(before), "-")), say.Own(before.Percent()), before.Covered, before.Total,
			say.Own(now.Percent()), now.Covered, now.Total, *r.MaxDrop, counting)}
	case before.Covered == 0:
		cell.Warn("max-drop checked nothing: the base's tests ran no measured line%s", b.afterFailure())
	case !b.Doubt.IsZero():
		cell.Warn("max-drop may have missed a drop, since a step failed in the base: %s", b.Doubt)
	}
	return nil
}

func (b *base) afterFailure() say.Text {
	if b.Doubt.IsZero() {
		return b.Doubt
	}
	return say.Sprintf(", and a step failed there: %s", b.Doubt)
}

// compare adds the change of each file to the cell, and the lines that lost their test.
func (b *base) compare(cell *result.Cell, total lcov.Profile) {
	const mostFiles = 500
	all := &result.Comparison{Commit: b.Commit, Stored: b.Stored, Files: []result.FileChange{}}
	before, lost := maps.Clone(b.Suites[result.TotalSuite]), b.lost(total)
	for _, path := range total.Paths() {
		from := b.editOf(path).From
		change := result.FileChange{File: path, Base: before[from].lines(), Lines: total[path].Summary().Lines, Lost: len(lost[path])}
		if delete(before, from); from != path {
			change.From = from
		}
		if all.Lost += change.Lost; change.Base != change.Lines || change.Lost > 0 {
			all.Files = append(all.Files, change)
		}
	}
	var unmeasured []string
	for _, path := range slices.Sorted(maps.Keys(before)) {
		change := result.FileChange{File: path, Base: before[path].lines(), Deleted: slices.Contains(b.Deleted, path)}
		if all.Files = append(all.Files, change); !change.Deleted && change.Base.Covered > 0 {
			unmeasured = append(unmeasured, path)
		}
	}
	if len(unmeasured) > 0 {
		cell.Warn("coverage no longer counts %s that the base's tests ran, such as %s", say.Own(result.Count(len(unmeasured), "file")), say.Own(unmeasured[0]))
	}
	worse := func(f result.FileChange) int { return f.Lines.Missed() - f.Base.Missed() }
	slices.SortStableFunc(all.Files, func(a, b result.FileChange) int { return cmp.Or(b.Lost-a.Lost, worse(b)-worse(a)) })
	all.Files = all.Files[:min(len(all.Files), mostFiles)]
	cell.Comparison, cell.Problems = all, append(cell.Problems, uncovered(total, bridged(total, lost), result.Loss)...)
}

func (b *base) editOf(path string) edit {
	if found, differs := b.Edits[path]; differs {
		return found
	}
	return edit{From: path}
}

// lost lists the lines that have not changed, ran in the base, and no longer run.
func (b *base) lost(total lcov.Profile) map[string][]int {
	lost := map[string][]int{}
	if b == nil {
		return lost
	}
	for path, file := range total {
		edit := b.editOf(path)
		before := b.Suites[result.TotalSuite][edit.From]
		for _, line := range slices.Sorted(maps.Keys(file.Lines)) {
			if file.Lines[line] == 0 && before.at(edit.origin(line)) == lineRan {
				lost[path] = append(lost[path], line)
			}
		}
	}
	return lost
}

// bridged adds the unmeasured lines between two listed ones, so that a function is one run of lines.
func bridged(total lcov.Profile, listed map[string][]int) map[string][]int {
	all := map[string][]int{}
	for path, lines := range listed {
		for i, line := range lines {
			all[path] = append(all[path], line)
			for next := line + 1; i+1 < len(lines); next++ {
				if _, measured := total[path].Lines[next]; measured {
					break
				}
				all[path] = append(all[path], next)
			}
		}
	}
	return all
}
