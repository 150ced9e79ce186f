package bench

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/specc/internal/base/scalar"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step/experiment"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// gate holds the changes that fail a step, as fractions.
type gate struct {
	each, geomean *float64
	// byName starts with the most specific pattern.
	byName []*limit
	strict bool
}

type limit struct {
	pattern string
	change  *float64
	matched bool
}

func (l *limit) matches(name string) bool {
	// A name is no path, so * also stands for slashes.
	flat := strings.NewReplacer("/", "\x00").Replace
	// Brackets after a blank hold a metric, as in the table.
	matched, _ := path.Match(flat(strings.ReplaceAll(l.pattern, " [", ` \[`)), flat(name)) // a malformed pattern matches only itself
	return matched || name == l.pattern
}

func readGate(w workspace.Workspace, step plan.Bench) (gate, error) {
	var errs []error
	fraction := func(key string, text plan.Text) *float64 {
		percent, set, err := w.Percent(key, text)
		if errs = append(errs, err); !set {
			return nil
		}
		return new(percent / 100)
	}
	g := gate{each: fraction("gate", step.GateEach), geomean: fraction("gate.geomean", step.GateGeomean), strict: scalar.Switch(w.Text(step.GateStrict))}
	for _, named := range step.GateByName {
		if change := fraction("gate.by-name", named.Value); change != nil {
			g.byName = append(g.byName, &limit{pattern: named.Name, change: change})
		}
	}
	fixed := func(l *limit) int { return 2*len(l.pattern) - 3*strings.Count(l.pattern, "*") }
	slices.SortStableFunc(g.byName, func(a, b *limit) int { return fixed(b) - fixed(a) })
	return g, errors.Join(errs...)
}

func (g gate) set() bool { return g.each != nil || g.geomean != nil || len(g.byName) > 0 || g.strict }

// of finds the limit of a benchmark that goes by any of some names.
func (g gate) of(names ...string) (change *float64) {
	for _, l := range g.byName {
		if slices.ContainsFunc(names, l.matches) {
			l.matched, change = true, cmp.Or(change, l.change)
		}
	}
	return cmp.Or(change, g.each)
}

// doubts tells what a step could not check. Each is a warning under a gate, and fails a strict one.
type doubts struct {
	w     workspace.Workspace
	gate  gate
	first say.Text
}

func (d *doubts) add(doubt say.Text) {
	if d.first.IsZero() {
		d.first = doubt
	}
	if d.gate.set() {
		d.w.Result.Warn("%s", doubt)
	} else {
		d.w.Note("%s", doubt)
	}
}

// review says what the rows leave open.
func (d *doubts) review(name string, rows []row, e *experiment.Experiment) {
	list := func(tell func(say.Text), what say.Own, wanted func(row) bool) {
		if found := having(rows, wanted); len(found) > 0 {
			tell(say.Sprintf("%s: %s", what, firstFew(found)))
		}
	}
	note := func(text say.Text) { d.w.Note("%s", text) }
	list(note, "new benchmarks, which the baseline lacks", func(r row) bool { return r.New })
	list(d.add, "benchmarks that are gone since the baseline", func(r row) bool { return r.Gone })
	list(note, "the tail has grown under an unchanged median", row.tailGrew)
	for _, gated := range []bool{true, false} {
		tell, warn := note, func(text say.Text) { d.w.Result.Warn("%s", text) }
		if gated {
			tell, warn = d.add, d.add
		}
		open := func(r row) bool { return r.Verdict == result.Inconclusive && (r.Gate != nil) == gated }
		list(warn, "inconclusive, as the figure fell and specc cannot tell whether that is better; add `better: higher` or `better: lower`",
			func(r row) bool { return open(r) && r.comparison.Undirected })
		list(tell, "inconclusive, for too much noise or a change close to the gate; a larger budget may settle",
			func(r row) bool { return open(r) && r.comparison.Bounded && !r.comparison.Undirected })
		list(tell, say.Own(fmt.Sprintf("inconclusive, as the budget ended before the %d pairs that a verdict needs", e.PairsNeeded())),
			func(r row) bool { return open(r) && !r.comparison.Bounded })
	}
	switch {
	case !d.gate.set():
	case !e.Baseline:
		d.add(say.Sprintf("the gate of %s checked nothing: there was no baseline to compare with", name))
	case len(having(rows, func(r row) bool { return r.Gate != nil })) == 0:
		d.add(say.Sprintf("the gate of %s checked nothing: no benchmark that it covers is on both sides", name))
	}
	for _, l := range d.gate.byName {
		if !l.matched {
			d.add(say.Sprintf("the pattern %q of the gate matches no benchmark", l.pattern))
		}
	}
}

// verdict fails with the worst slowdown, or else with what a strict gate could not check.
func (d *doubts) verdict(rows []row) error {
	slower := broken(rows)
	if len(slower) == 0 {
		if d.gate.strict && !d.first.IsZero() {
			return say.Errorf("the gate is strict: %s", d.first)
		}
		return nil
	}
	worst, by := slower[0], say.Own(" by")
	if worst.Change == nil {
		by = ","
	}
	reason := say.Sprintf("%s is %s than the baseline%s %s, beyond the gate of %.4g%%", worst.Label(), say.Own(worst.Word()), by, worst.changeText(), 100**worst.Gate)
	if len(slower) > 1 {
		reason = say.Sprintf("%s; also %s: %s", reason, say.Own(slower[1].Word()), firstFew(slower[1:]))
	}
	return reason.Err()
}

// changeText quotes the harness's unit when it has no percentage to give.
func (r row) changeText() say.Text {
	if text := r.ChangeText(); strings.HasPrefix(text, "from") {
		return say.Foreign(text)
	}
	return say.Plain(say.Own(r.ChangeText()))
}

// broken lists the rows that fail the gate, the worst first.
func broken(rows []row) []row {
	slower := having(rows, func(r row) bool { return r.Gate != nil && r.Verdict == result.Slower })
	slices.SortStableFunc(slower, func(a, b row) int { return cmp.Compare(b.comparison.Median, a.comparison.Median) })
	return slower
}

func having(rows []row, wanted func(row) bool) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !wanted(r) })
}

func firstFew(rows []row) string {
	const few = 4
	var labels []string
	for _, row := range rows[:min(len(rows), few)] {
		labels = append(labels, row.Label())
	}
	if len(rows) > few {
		labels = append(labels, fmt.Sprintf("and %d more", len(rows)-few))
	}
	return strings.Join(labels, ", ")
}
