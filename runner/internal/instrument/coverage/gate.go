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
	rounding        = 1e-6 // 0.1 has no exact float
)

// record is what it takes, beside the tracefiles, to judge a cell on another machine.
type record struct {
	// Suites names each suite's tracefile, the total's too.
	Suites map[string]string `json:"suites"`
	// Empty says why no file was measured, if none was.
	Empty string `json:"empty,omitempty"`
	// Ran says that an instrumented program wrote its counters.
	Ran bool `json:"ran"`
	gates
	// Changed holds the lines of each file that differ from the base, but for
	// test code. It is nil when there is no base.
	Changed map[string][]int `json:"changed"`
	// Base is set where max-drop has a commit to compare with.
	Base *base `json:"base,omitempty"`
	// Setup is the digest under which the history may keep the lines, if it may.
	Setup string `json:"setup,omitempty"`
}

// gates are nil where the spec has none.
type gates struct {
	Min       *float64 `json:"min,omitempty"`
	MinPatch  *float64 `json:"minPatch,omitempty"`
	MinBranch *float64 `json:"minBranch,omitempty"`
	MaxDrop   *float64 `json:"maxDrop,omitempty"`
}

func gatesOf(w workspace.Workspace) (all gates, err error) {
	read := func(key say.Own, text plan.Text) *float64 {
		percent, set, fault := w.Percent(string(key), text)
		if fault == nil && percent > 100 {
			fault = say.Errorf("%s must be at most 100, not %s", key, w.Text(text))
		}
		if err = cmp.Or(err, fault); !set {
			return nil
		}
		return &percent
	}
	keys := w.Cell.Coverage
	all = gates{read("min", keys.Min), read("min-patch", keys.MinPatch), read("min-branch", keys.MinBranch), read("max-drop", keys.MaxDrop)}
	return all, err
}

// JudgeShards merges the coverage that all shards of one cell left in their
// $SPECC_OUT folders into whole, and judges it as Finish does for a cell that
// has no shards. It does nothing when no shard measured coverage.
func JudgeShards(whole *result.Cell, outs []string) error {
	shards, suites, err := readShards(outs)
	if err != nil || len(suites) == 0 {
		return err
	}
	whole.Coverage = map[string]result.Coverage{}
	for name, profile := range suites {
		whole.Coverage[name] = profile.Summary()
	}
	merged := shards[0]
	for _, shard := range shards[1:] {
		merged.Ran, merged.Empty = merged.Ran || shard.Ran, cmp.Or(merged.Empty, shard.Empty)
		merged.Base = merged.Base.with(shard.Base)
		if shard.Changed != nil {
			maps.Copy(shard.Changed, merged.Changed)
			merged.Changed = shard.Changed
		}
	}
	return merged.judge(whole, suites[result.TotalSuite])
}

// readShards gives the records of those that measured coverage, and the sum of each suite.
func readShards(outs []string) (shards []record, suites map[string]lcov.Profile, err error) {
	suites = map[string]lcov.Profile{}
	for _, out := range outs {
		var shard record
		data, err := os.ReadFile(filepath.Join(out, folder, recordFile))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		err = errors.Join(err, json.Unmarshal(data, &shard))
		for name, file := range shard.Suites {
			if profile, fault := lcov.ReadFile(filepath.Join(out, folder, filepath.Base(file))); fault == nil {
				profile.Add(suites[name])
				suites[name] = profile
			} else {
				err = fault
			}
		}
		if err != nil {
			return nil, nil, say.Errorf("a shard's coverage cannot be read: %w", err)
		}
		shards = append(shards, shard)
	}
	return shards, suites, nil
}

// judge applies the gates, and adds to the cell what the base shows.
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
	cell.Problems = append(cell.Problems, uncovered(total, r.Changed, result.Gap)...)

	switch {
	case r.MinPatch == nil:
	case r.Changed == nil:
		cell.Warn("min-patch was not judged: this run has no base commit to compare with")
	case sum.Patch.Total == 0:
		cell.Note("min-patch had nothing to judge: no measured line changed")
	}
	if r.MinBranch != nil && sum.Branches.Total == 0 {
		cell.Warn("min-branch checked nothing: no branch was measured")
	}
	faults := slices.Concat(
		shortfall("line coverage", sum.Lines, r.Min),
		shortfall("branch coverage", sum.Branches, r.MinBranch),
		shortfall("coverage of the changed lines", sum.Patch, r.MinPatch),
		r.judgeDrop(cell, total),
	)
	if len(faults) > 0 {
		return say.Join(faults, "; ").Err()
	}
	return nil
}

func shortfall(what say.Own, lines result.Ratio, minimum *float64) []say.Text {
	if minimum == nil || 100*float64(lines.Covered)+rounding >= *minimum*float64(lines.Total) {
		return nil
	}
	return []say.Text{say.Sprintf("%s is %s (%d of %d), under the minimum of %g%%", what, say.Own(lines.Percent()), lines.Covered, lines.Total, *minimum)}
}

// uncovered has one problem for each run of the listed lines in which none ran.
func uncovered(total lcov.Profile, listed map[string][]int, problem func(file string, first, last int) result.Problem) (problems []result.Problem) {
	for _, path := range total.Paths() {
		open, previous := false, 0
		for _, line := range listed[path] {
			count, measured := total[path].Lines[line]
			open, previous = open && line == previous+1 && count == 0, line
			switch {
			case !measured || count > 0:
			case open:
				last := &problems[len(problems)-1]
				*last = problem(path, last.Line, line)
			case len(problems) == mostAnnotations:
				return problems
			default:
				problems = append(problems, problem(path, line, 0))
				open = true
			}
		}
	}
	return problems
}
