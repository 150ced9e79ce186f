package report

import (
	"cmp"
	"path"
	"slices"

	"example.com/specc/runner/internal/instrument/coverage"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

// wholeID is a cell's id without its shard.
func wholeID(planned plan.Cell) string {
	if planned.Shard.Count > 0 {
		return path.Dir(planned.ID)
	}
	return planned.ID
}

// merge makes one cell of its shards. A cell without shards is its only shard.
func (j jobJudge) merge(shards []plan.Cell) *cell {
	whole := &cell{id: wholeID(shards[0]), matrix: shards[0].Matrix}
	whole.Tests.BuildOnly = true
	var outs []string
	for _, planned := range shards {
		outcome, verdict := j.shard(planned)
		whole.add(outcome, verdict)
		if found, exists := j.artifacts[planned.ID]; exists {
			outs = append(outs, found.dir)
		}
	}
	if shards[0].Shard.Count > 0 {
		whole.Coverage = nil // one shard's figures say nothing
		if len(outs) == len(shards) {
			j.judgeCoverage(whole, shards[0], outs)
		}
	}
	if len(whole.again) == 0 {
		whole.again = []string{again(whole.id)}
	}
	return whole
}

func (j jobJudge) judgeCoverage(whole *cell, planned plan.Cell, outs []string) {
	known := len(whole.Problems)
	err := coverage.JudgeShards(&whole.Cell, outs)
	whole.merged = whole.Problems[known:]
	if err != nil && whole.state < tolerated {
		whole.state, whole.Reason, whole.again = j.unlessTolerated(planned, failed), say.Of(err), nil
	}
}

func (c *cell) add(shard result.Cell, verdict state) {
	if verdict > c.state {
		c.state, c.Reason, c.again = verdict, say.Text{}, nil
	}
	if verdict == c.state {
		c.Reason = cmp.Or(c.Reason, shard.Reason)
		if verdict >= tolerated || shard.ID == c.id {
			c.again = append(c.again, shard.Again)
		}
	}
	c.Seconds = max(c.Seconds, shard.Seconds)
	c.Notes = appendNew(c.Notes, shard.Notes...)
	c.Problems = appendNew(c.Problems, shard.Problems...)
	c.Findings = append(c.Findings, shard.Findings...)
	c.Bench = append(c.Bench, shard.Bench...)
	c.Profiles = append(c.Profiles, shard.Profiles...)
	c.Coverage = shard.Coverage
	addTests(&c.Tests, shard.Tests)
}

func addTests(sum *result.Tests, more result.Tests) {
	sum.Passed += more.Passed
	sum.Failed += more.Failed
	sum.Skipped += more.Skipped
	sum.Flaky += more.Flaky
	sum.Unknown = sum.Unknown || more.Unknown
	sum.BuildOnly = sum.BuildOnly && more.BuildOnly
	sum.Failures = append(sum.Failures, more.Failures...)
	sum.FlakyNames = append(sum.FlakyNames, more.FlakyNames...)
}

func appendNew[T comparable](list []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
