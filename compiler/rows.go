package compiler

import (
	"slices"
	"strconv"
	"strings"

	"example.com/specc/internal/matrix"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/plan"
	"example.com/specc/runner/stamp"
)

// row is one combination, with what include has added to it.
type row struct {
	values *tree.Node
	// segments is the row's part of the cell's id.
	segments []string
	// at is where an error about the row belongs.
	at     *tree.Node
	choice []int           // nil for a row that include added
	groups []*matrix.Group // the entries of include that extend it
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
	j.plan.Axes = matrixKeys(j.written.Matrix.Node)
	p := j.product(m)
	choices, notOn, ok := j.combine(p)
	if !ok {
		return nil
	}
	rows, ok := j.include(p, choices)
	if !ok {
		return nil
	}
	for i := range choices {
		rows[i].notOn = notOn[i]
	}
	if !j.rowsFit(rows) {
		return nil
	}
	if p.name(rows); len(m.Axes)+len(m.Include) == 0 {
		rows = []*row{{values: tree.NewMap(), at: j.id}}
	}
	rows = slices.DeleteFunc(rows, func(r *row) bool { return !j.resolveTraits(r) })
	j.checkEveryValueRuns(p, rows)
	j.checkIDs(j.checkRenames(p, rows))
	if len(rows) == 0 && !j.broken {
		j.failf(j.written.Matrix.Key, "empty-matrix", "this matrix leaves no cell")
	}
	shards := j.shard(rows)
	if !j.cellsFit(shards) {
		return nil
	}
	// What was refused may have read the matrix. In a workflow's file the whole job is refused.
	if !j.broken && !j.refused && !stamp.IsWorkflow(j.spec.Path) {
		reads := j.matrixReads(rows)
		j.checkUnread(p, rows, reads)
		j.checkSwitches(reads.switches, rows)
	}
	return shards
}

// combine picks the combinations that any of the spec's events runs, and for each the events that do not.
func (j *jobCompiler) combine(p *product) (choices [][]int, notOn [][]string, ok bool) {
	pairwiseOn, always := j.pairwiseEvents()
	var chosen [][]int
	ok = true
	if !always {
		choices, ok = p.all()
	}
	if ok && (always || len(pairwiseOn) > 0) {
		j.plan.Product = p.size().String()
		if chosen, ok = p.pairs(); always {
			choices = chosen
		}
	}
	if !ok {
		problem := j.failf(j.written.Matrix.Key, "too-many-cells",
			"this matrix has %s combinations, and GitHub runs at most %d cells in a job", p.size(), maxCells)
		problem.Hint = "set `combine: pairwise`, or split the job"
		if always {
			problem.Hint = "even pairwise they are too many; split the job"
		}
		return nil, nil, false
	}
	notOn = make([][]string, len(choices))
	for i, choice := range choices {
		if !slices.ContainsFunc(chosen, func(c []int) bool { return slices.Equal(c, choice) }) {
			notOn[i] = pairwiseOn
		}
	}
	return choices, notOn, true
}

// include finishes the combinations, and adds the rows of the entries that extend none.
func (j *jobCompiler) include(p *product, choices [][]int) ([]*row, bool) {
	expanded, ok := p.Rows(choices, maxAddedValues)
	if !ok {
		j.failf(j.written.Matrix.Key, "limit", "this matrix passes the limit of 1,000,000 values that include adds to its cells").Hint = tooManyValues
		return nil, false
	}
	if len(expanded) > maxCells {
		j.failf(j.written.Matrix.Key, "too-many-cells", "with its include this matrix passes the %d cells that GitHub runs in a job", maxCells).
			Hint = "split the job"
		return nil, false
	}
	rows := make([]*row, len(expanded))
	for i, e := range expanded {
		rows[i] = &row{values: e.Values, choice: e.Choice, groups: e.Groups, at: e.Entry}
	}
	return rows, true
}

// name gives each row its part of the cell's id, and the place of errors about it.
func (p *product) name(rows []*row) {
	causes := p.causes()
	for _, r := range rows {
		var id *tree.Node
		if p.AxisIndex("id") < 0 {
			id = r.values.Get("id")
		}
		switch {
		case r.choice == nil && id.Str() != "":
			r.segments, r.at = idSegments(id), id
		case r.choice == nil:
			r.segments = segmentsOf(r.values, false)
		case id != nil:
			r.segments, r.at = idSegments(id), lastCause(causes, r.groups, id)
		default:
			r.segments, r.at = segmentsOf(p.Values(r.choice), true), lastCause(causes, r.groups, r.values.Pairs[0].Value)
		}
	}
}

// cause is a value of include that names a cell or decides whether it can work.
type cause struct {
	value *tree.Node
	entry int
}

// causes finds the last that each group sets.
func (p *product) causes() map[*matrix.Group]cause {
	causes := map[*matrix.Group]cause{}
	for i, entry := range p.Include {
		for _, pair := range entry.Pairs {
			if name := pair.Key.Text; p.open[name] || name == "id" && p.AxisIndex(name) < 0 {
				causes[p.GroupOf(i)] = cause{pair.Value, i}
			}
		}
	}
	return causes
}

func lastCause(causes map[*matrix.Group]cause, groups []*matrix.Group, otherwise *tree.Node) *tree.Node {
	last := cause{otherwise, -1}
	for _, group := range groups {
		if c, ok := causes[group]; ok && c.entry > last.entry {
			last = c
		}
	}
	return last.value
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
	axes := p.EveryAxis()
	if j.plan.Product != "" {
		axes = p.deciding
	}
	var dropped [][]int
	dropped, j.plan.Dropped = p.dropped(axes)
	// The sanitizer goes first: when it has no cell, the other axes are not to blame.
	for _, name := range slices.Concat(typedAxes, j.plan.Axes) {
		i := p.AxisIndex(name)
		if i < 0 || j.broken || len(dropped) == 0 {
			continue
		}
		reasons := map[int]string{}
		for drop, choice := range slices.Backward(dropped) {
			reasons[choice[i]] = j.plan.Dropped[drop].Reason
		}
		for v, runs := range p.running(i, rows) {
			if value := p.Axes[i].Values[v]; !runs && reasons[v] != "" {
				j.failf(value, "value-without-cell", "%s is left with no cell: %s", segment(value), reasons[v]).
					Hint = "add a value that it can run with, or take it out"
			}
		}
	}
}

// running reports, for each value of an axis, whether a row has it.
func (p *product) running(axis int, rows []*row) []bool {
	inRows := matrix.Axis{Key: p.Axes[axis].Key}
	for _, r := range rows {
		if r.choice != nil {
			inRows.Values = append(inRows.Values, p.Axes[axis].Values[r.choice[axis]])
		} else {
			inRows.Values = append(inRows.Values, r.values.Get(inRows.Key.Text))
		}
	}
	return asWritten.Found(inRows, p.Axes[axis].Values)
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
		problem := j.failf(at, "duplicate-cell", "two cells have the id %s", j.cellID(r))
		problem.Hint = "take one out, or give a row of include an `id`"
		if id := r.values.Get("id"); id != nil && len(r.groups) > 0 && at == id && id == earlier.values.Get("id") {
			problem.Hint = "this row extends every cell that it matches, and gives each its id; name a value of every axis in it"
		}
	}
}
