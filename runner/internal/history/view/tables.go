package view

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"example.com/specc/runner/internal/history"
	"example.com/specc/runner/internal/history/trend"
	"example.com/specc/runner/internal/result"
)

const sparkWidth = 24

// table is plain text that the terminal and the page both show. The rows that matter most come first.
type table struct {
	title, about string
	headings     []string
	rows         [][]string
}

func (v *View) tables() []table {
	all := []table{v.steps(), v.trends(), v.rawFigures(), v.coverageTable(), v.findings(), v.flakyTests()}
	return slices.DeleteFunc(all, func(t table) bool { return len(t.rows) == 0 })
}

func short(commit string) string { return fmt.Sprintf("%.7s", commit) }

func between(low, high float64) string { return trend.Percent(low) + " to " + trend.Percent(high) }

func dated(run *history.Run) string {
	return short(run.Commit) + " (" + run.Date.Format(time.DateOnly) + ")"
}

func (v *View) span() string {
	first, last := &v.Runs[0], &v.Runs[len(v.Runs)-1]
	if len(v.order) == 1 {
		return "1 push: " + dated(last)
	}
	return fmt.Sprintf("%d pushes, from %s to %s", len(v.order), dated(first), dated(last))
}

func (v *View) steps() table {
	t := table{title: "Steps", about: "newest first; + is worse", headings: []string{"change", "interval", "commits", "cell", "benchmark", "subject"}}
	for _, step := range slices.Backward(v.Changes) {
		interval := ""
		if step.Zero == "" {
			interval = between(step.Low, step.High)
		}
		t.rows = append(t.rows, []string{step.Text(), interval,
			short(step.After) + ".." + short(step.Commit), cellName(step.Cell, step.Call), step.Series.Label, runOfStep(step).Subject})
	}
	return t
}

func (v *View) trends() table {
	t := table{title: "Benchmarks", about: "the change counts real steps, and the range also what was too small to be one",
		headings: []string{"cell", "benchmark", "trend", "change", "range", "since", "last median", "breaks"}}
	for _, series := range v.series {
		if !series.Compared {
			continue
		}
		s, breaks := standingOf(series), ""
		if s.Breaks > 0 {
			breaks = strconv.Itoa(s.Breaks)
		}
		t.rows = append(t.rows, []string{cellName(s.Cell, s.Call), series.Label, series.Spark(s.Pushes, sparkWidth), trend.Percent(s.Change),
			between(s.Low, s.High), short(s.Since), result.Amount(series.Pushes[s.Pushes-1].Median, s.Unit), breaks})
	}
	return t
}

func byMachine(series *trend.Series) [][]trend.Push {
	return result.GroupBy(series.Pushes, func(push trend.Push) string { return push.Machine })
}

func medians(pushes []trend.Push) []float64 {
	values := make([]float64, len(pushes))
	for i, push := range pushes {
		values[i] = push.Median
	}
	return values
}

func (v *View) rawFigures() table {
	t := table{title: "Benchmarks without a baseline", about: "raw medians, by machine", headings: []string{"cell", "benchmark", "trend", "first", "last", "pushes", "machine"}}
	for _, series := range v.series {
		if series.Compared {
			continue
		}
		for _, pushes := range byMachine(series) {
			values := medians(pushes)
			t.rows = append(t.rows, []string{cellName(series.Cell, series.Call), series.Label, trend.Spark(values, sparkWidth, values[0]/20),
				result.Amount(values[0], series.Unit), result.Amount(values[len(values)-1], series.Unit), strconv.Itoa(len(values)), pushes[0].Machine})
		}
	}
	return t
}

func (v *View) coverageTable() table {
	t := table{title: "Coverage", about: "of lines", headings: []string{"cell", "trend", "first", "last", "largest drop"}}
	for _, c := range v.coverage {
		shares, largest, drop := c.shares(), 0.0005, ""
		for i := 1; i < len(shares); i++ {
			if lost := shares[i-1] - shares[i]; lost >= largest {
				largest, drop = lost, fmt.Sprintf("%.1f points in %s..%s", 100*lost, short(c.runs[i-1].Commit), short(c.runs[i].Commit))
			}
		}
		t.rows = append(t.rows, []string{c.cell, trend.Spark(shares, sparkWidth, 0.05), c.lines[0].Percent(), c.lines[len(c.lines)-1].Percent(), drop})
	}
	return t
}

func (v *View) findings() table {
	t := table{title: "Findings", headings: []string{"state", "tool", "kind", "file", "function", "first seen", "last seen", "pushes"}}
	for _, f := range v.Findings {
		t.rows = append(t.rows, []string{f.State, f.Tool, f.Kind, f.File, f.Function, short(f.First), short(f.Last), strconv.Itoa(f.Pushes)})
	}
	return t
}

func (v *View) flakyTests() table {
	t := table{title: "Flakiest tests", about: "they failed and then passed at one commit", headings: []string{"pushes", "test", "last", "cells"}}
	for _, f := range v.Flaky {
		cells := f.Cells[0]
		if len(f.Cells) > 1 {
			cells += fmt.Sprintf(" and %d more", len(f.Cells)-1)
		}
		t.rows = append(t.rows, []string{fmt.Sprintf("%d of %d", f.Pushes, len(v.order)), f.Name, short(f.Last), cells})
	}
	return t
}

// lines is the headings and the rows, without the columns that no row needs.
func (t table) lines() [][]string {
	lines := make([][]string, len(t.rows)+1)
	for column, heading := range t.headings {
		if slices.ContainsFunc(t.rows, func(row []string) bool { return row[column] != "" }) {
			lines[0] = append(lines[0], heading)
			for i, row := range t.rows {
				lines[i+1] = append(lines[i+1], row[column])
			}
		}
	}
	return lines
}
