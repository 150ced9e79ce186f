package compiler

import (
	"slices"
	"strconv"
	"strings"

	"example.com/specc/internal/matrix/pairwise"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/plan"
)

// row is one combination, with what include has added to it.
type row struct {
	values *tree.Node
	// segments is the row's part of the cell's id.
	segments []string
	// at is where an error about the row belongs.
	at     *tree.Node
	choice []int // nil for a row that include added
	notOn  []string
	shard  plan.Shard
	traits traits
}

func (r *row) id() string {
	segments := r.segments
	if r.shard.Count > 0 {
		segments = append(slices.Clone(segments), strconv.Itoa(r.shard.Index)+"of"+strconv.Itoa(r.shard.Count))
	}
	return strings.Join(segments, "/")
}

// rows expands the job's matrix. It returns none after an error that leaves no sense in going on.
func (j *jobCompiler) rows() []*row {
	m := j.readMatrix()
	j.plan.Axes = m.names()
	p := j.product(m)
	rows, ok := j.combine(p)
	if !ok {
		return nil
	}
	if rows = j.include(p, rows); len(rows) > maxCells {
		j.failf(j.node.Entry("matrix").Key, "too-many-cells", "with its include this matrix passes the %d cells that GitHub runs in a job", maxCells).
			Hint = "split the job"
		return nil
	}
	if len(m.axes)+len(m.include) == 0 {
		rows = []*row{{values: tree.NewMap(), at: j.id}}
	}
	rows = slices.DeleteFunc(rows, func(r *row) bool { return !j.resolveTraits(r) })
	j.checkEveryValueRuns(p, rows)
	j.checkIDs(rows)
	if len(rows) == 0 && !j.broken {
		j.failf(j.node.Entry("matrix").Key, "empty-matrix", "this matrix leaves no cell")
	}
	return j.shard(rows)
}

// combine picks the rows of the product that any of the spec's events runs.
func (j *jobCompiler) combine(p *product) ([]*row, bool) {
	pairwiseOn, always := j.pairwiseEvents()
	var chosen, choices [][]int
	fits := true
	if always || len(pairwiseOn) > 0 {
		j.plan.Product = p.size().String()
		if fits = pairwise.Pairs(p.sizes()) <= pairwise.MaxPairs; fits {
			chosen = p.pairs()
		}
		choices = chosen
	}
	if fits && !always {
		choices, fits = p.all()
	}
	if !fits || len(choices) > maxCells {
		problem := j.failf(j.node.Entry("matrix").Key, "too-many-cells",
			"this matrix has %s combinations, and GitHub runs at most %d cells in a job", p.size(), maxCells)
		problem.Hint = "set `combine: pairwise`, or split the job"
		if always {
			problem.Hint = "even pairwise they are too many; split the job"
		}
		return nil, false
	}

	rows := make([]*row, len(choices))
	for i, choice := range choices {
		values := p.rowOf(choice)
		rows[i] = &row{values: values, choice: choice, at: values.Pairs[0].Value, segments: segmentsOf(values, true)}
		if !slices.ContainsFunc(chosen, func(c []int) bool { return slices.Equal(c, choice) }) {
			rows[i].notOn = pairwiseOn
		}
	}
	return rows, true
}

// include follows GitHub: an entry extends each row of the product whose values
// it would not overwrite, and where there is none it becomes a row.
func (j *jobCompiler) include(p *product, rows []*row) []*row {
	for _, entry := range p.include {
		extended := false
		for _, r := range rows {
			if r.choice == nil || !p.extends(entry, r.choice) {
				continue
			}
			extended = true
			for _, pair := range entry.Pairs {
				if name := pair.Key.Text; p.axisIndex(name) < 0 {
					r.values.Set(name, pair.Value)
					if name == "id" {
						r.segments, r.at = idSegments(pair.Value), pair.Value
					} else if slices.Contains(p.open, name) {
						r.at = pair.Value
					}
				}
			}
		}
		if !extended {
			added := &row{values: entry.Without(), at: entry, segments: segmentsOf(entry, false)}
			if id := entry.Get("id"); id.Str() != "" && p.axisIndex("id") < 0 {
				added.segments, added.at = idSegments(id), id
			}
			if rows = append(rows, added); len(rows) > maxCells {
				break
			}
		}
	}
	return rows
}

// resolveTraits judges a finished row. The product has no conflicts left, so one found here was asked for.
func (j *jobCompiler) resolveTraits(r *row) bool {
	var ok bool
	if r.traits, ok = j.traits(r.values); !ok {
		j.broken = true
		return false
	}
	reason := r.traits.conflict()
	if reason != "" {
		j.failf(r.at, "impossible-cell", "this combination cannot work: %s", reason)
	}
	return reason == ""
}

// checkEveryValueRuns records what was dropped, and reports a value that is left with no cell.
func (j *jobCompiler) checkEveryValueRuns(p *product, rows []*row) {
	axes := p.everyAxis()
	if j.plan.Product != "" {
		axes = p.deciding
	}
	var dropped [][]int
	dropped, j.plan.Dropped = p.dropped(axes)
	// The sanitizer goes first: when it has no cell, the other axes are not to blame.
	for _, name := range slices.Concat(typedAxes, j.plan.Axes) {
		i := p.axisIndex(name)
		if i < 0 || j.broken {
			continue
		}
		for v, value := range p.axes[i].values {
			drop := slices.IndexFunc(dropped, func(choice []int) bool { return choice[i] == v })
			if drop >= 0 && !slices.ContainsFunc(rows, func(r *row) bool { return fits(name, r.values.Get(name), value) }) {
				j.failf(value, "value-without-cell", "%s is left with no cell: %s", segment(value), j.plan.Dropped[drop].Reason).
					Hint = "add a value that it can run with, or take it out"
			}
		}
	}
}

func (j *jobCompiler) checkIDs(rows []*row) {
	first := map[string]*row{}
	for _, r := range rows {
		earlier, taken := first[r.id()]
		if !taken {
			first[r.id()] = r
			continue
		}
		at := r.at
		for i := range min(len(r.choice), len(earlier.choice)) {
			if r.choice[i] != earlier.choice[i] && r.values.Get("id") == nil {
				at = r.values.Pairs[i].Value
			}
		}
		j.failf(at, "duplicate-cell", "two cells have the id %s", j.cellID(r)).
			Hint = "take one out, or give a row of include an `id`"
	}
}
