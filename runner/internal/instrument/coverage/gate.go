package coverage

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"example.com/specc/runner/internal/format/lcov"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

const (
	folder     = "coverage" // in $SPECC_OUT
	recordFile = "gates.json"
	// GitHub shows few annotations, and the HTML view has every line.
	mostAnnotations = 50
)

// record is what it takes, beside the tracefiles, to judge a cell on another machine.
type record struct {
	// Suites names each suite's tracefile, the total's too.
	Suites map[string]string `json:"suites"`
	// Empty says why no file was measured, if none was.
	Empty string `json:"empty,omitempty"`
	// Ran says that an instrumented program wrote its counters.
	Ran      bool     `json:"ran"`
	Min      *float64 `json:"min,omitempty"`
	MinPatch *float64 `json:"minPatch,omitempty"`
	// Changed holds the lines of each file that differ from the base. It is
	// nil when there is no base.
	Changed map[string][]int `json:"changed"`
}

func gate(w workspace.Workspace, key string, text plan.Text) (*float64, error) {
	percent, set, err := w.Percent(key, text)
	if err != nil || !set {
		return nil, err
	}
	if percent <= 100 {
		return &percent, nil
	}
	return nil, say.Errorf("%s must be at most 100, not %s", key, w.Text(text))
}

// JudgeShards merges the coverage that all shards of one cell left in their
// $SPECC_OUT folders into whole, and judges it as Finish does for a cell that
// has no shards. It does nothing when no shard measured coverage.
func JudgeShards(whole *result.Cell, outs []string) error {
	var merged record
	suites := map[string]lcov.Profile{}
	for _, out := range outs {
		if err := merged.addShard(filepath.Join(out, folder), suites); err != nil {
			return say.Errorf("a shard's coverage cannot be read: %w", err)
		}
	}
	if len(suites) == 0 {
		return nil
	}
	whole.Coverage = map[string]result.Coverage{}
	for name, profile := range suites {
		whole.Coverage[name] = profile.Summary()
	}
	return merged.judge(whole, suites[result.TotalSuite])
}

func (r *record) addShard(dir string, suites map[string]lcov.Profile) error {
	data, err := os.ReadFile(filepath.Join(dir, recordFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var shard record
	if err := errors.Join(err, json.Unmarshal(data, &shard)); err != nil {
		return err
	}
	r.Ran, r.Min, r.MinPatch = r.Ran || shard.Ran, shard.Min, shard.MinPatch
	r.Empty = cmp.Or(r.Empty, shard.Empty)
	if shard.Changed != nil {
		maps.Copy(shard.Changed, r.Changed)
		r.Changed = shard.Changed
	}
	for name, file := range shard.Suites {
		profile, err := lcov.ReadFile(filepath.Join(dir, filepath.Base(file)))
		if err != nil {
			return err
		}
		profile.Add(suites[name])
		suites[name] = profile
	}
	return nil
}

// judge applies the gates, and adds the patch's coverage to the cell.
func (r *record) judge(cell *result.Cell, total lcov.Profile) error {
	if len(total) == 0 {
		return say.Errorf("coverage is empty: %s", r.Empty)
	}
	if !r.Ran {
		return say.Error("coverage is empty: no instrumented program wrote its counters; " +
			"the tests must run what this cell built, and a program that crashes or is killed writes none")
	}
	sum := total.Summary()
	for _, path := range total.Paths() {
		for _, line := range r.Changed[path] {
			if count, measured := total[path].Lines[line]; measured {
				sum.Patch.Count(count > 0)
			}
		}
	}
	cell.Coverage[result.TotalSuite] = sum
	cell.Problems = append(cell.Problems, uncovered(total, r.Changed)...)

	switch {
	case r.MinPatch == nil:
	case r.Changed == nil:
		cell.Note("min-patch was not judged: this run has no base commit to compare with")
	case sum.Patch.Total == 0:
		cell.Note("min-patch had nothing to judge: no measured line changed")
	}
	faults := slices.Concat(shortfall("line coverage", sum.Lines, r.Min), shortfall("coverage of the changed lines", sum.Patch, r.MinPatch))
	if len(faults) > 0 {
		return say.Join(faults, "; ").Err()
	}
	return nil
}

func shortfall(what say.Own, lines result.Ratio, minimum *float64) []say.Text {
	const rounding = 1e-6 // 0.1 has no exact float
	if minimum == nil || 100*float64(lines.Covered)+rounding >= *minimum*float64(lines.Total) {
		return nil
	}
	return []say.Text{say.Sprintf("%s is %s (%d of %d), under the minimum of %g%%", what, say.Own(lines.Percent()), lines.Covered, lines.Total, *minimum)}
}

// uncovered has one problem for each run of changed lines in which none ran.
func uncovered(total lcov.Profile, changed map[string][]int) (problems []result.Problem) {
	for _, path := range total.Paths() {
		open, previous := false, 0
		for _, line := range changed[path] {
			count, measured := total[path].Lines[line]
			open, previous = open && line == previous+1 && count == 0, line
			switch {
			case !measured || count > 0:
			case open:
				last := &problems[len(problems)-1]
				*last = result.Gap(path, last.Line, line)
			case len(problems) == mostAnnotations:
				return problems
			default:
				problems = append(problems, result.Gap(path, line, 0))
				open = true
			}
		}
	}
	return problems
}
